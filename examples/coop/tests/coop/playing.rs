use coop::bolts::Bolt;
use coop::enemies::{Enemy, Sentry};
use coop::exits::Won;
use coop::health::Health;
use coop::heroes::Hero;
use graftwork::prelude::*;
use graftwork::render::{Anchor, Hud};

use crate::{SECOND, all, bad_link, lab};

#[test]
fn two_clients_play_both_levels_through_on_a_bad_link() {
    let mut lab = lab(bad_link());
    let clients = ["ada", "bob"].map(|name| lab.join_bot(name).unwrap());
    // The yard has one sentry, and the hall two.
    let mut sentries = vec![];
    let has_won = (0..120 * SECOND).any(|_| {
        lab.run(1).unwrap();
        sentries.push(all::<Sentry>(lab.server()).len());
        !all::<Won>(lab.server()).is_empty()
    });
    sentries.dedup();
    assert!(has_won && sentries == [1, 0, 2, 1, 0], "{sentries:?}");

    lab.run(2 * SECOND).unwrap();
    let health = |app: &App| app.world().view::<&Health>().iter().map(Health::points).sum::<u8>();
    let on_server = health(lab.server());
    for client in clients {
        let app = lab.client_mut(client);
        assert_eq!((all::<Hero>(app).len(), health(app)), (2, on_server));
        assert_eq!((all::<Enemy>(app), all::<Bolt>(app)), (vec![], vec![]));
        app.draw(0.0).unwrap();
        let lines = app.world().resource::<Hud>().unwrap().lines();
        assert!(lines.iter().any(|line| (line.anchor(), line.text()) == (Anchor::Banner, "You made it!")));
    }
}
