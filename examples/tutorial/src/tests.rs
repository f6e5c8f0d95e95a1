//! The `Lab` runs a server and its clients in one thread, over a simulated network, as fast as it can.

use graftwork::net::{Lab, Link, Mine};
use graftwork::prelude::*;
use graftwork::render::{Key, Keyboard};

use crate::score::Score;

fn lab() -> graftwork::Result<Lab> {
    Lab::new(&crate::game()?, Link::default().rtt_ms(150).loss_percent(5.0).seed(1))
}

#[test]
fn a_key_moves_the_player_before_the_server_has_heard_of_it() -> graftwork::Result<()> {
    let mut lab = lab()?;
    let ada = lab.join("Ada")?;
    lab.run(90)?;
    let z = |app: &App| app.world().view::<(&Transform, &Mine)>().iter().map(|(it, _)| it.position.z).sum::<f32>();
    let before = z(lab.client(ada));

    lab.client_mut(ada).world_mut().resource_mut::<Keyboard>()?.press(Key::W);
    lab.run(3)?;
    assert!(z(lab.client(ada)) < before - 0.05);
    Ok(())
}

#[test]
fn a_bot_takes_the_coin_and_another_player_sees_its_score() -> graftwork::Result<()> {
    let mut lab = lab()?;
    lab.join_bot("bot")?;
    let ada = lab.join("Ada")?;
    lab.run(420)?;
    assert!(lab.client(ada).world().view::<&Score>().iter().any(|score| score.0 > 0));
    Ok(())
}

#[test]
fn once_all_is_still_each_client_has_what_the_server_has() -> graftwork::Result<()> {
    let mut lab = lab()?;
    let ada = lab.join("Ada")?;
    lab.client_mut(ada).world_mut().resource_mut::<Keyboard>()?.press(Key::W);
    lab.run(60)?;
    lab.client_mut(ada).world_mut().resource_mut::<Keyboard>()?.release(Key::W);
    let late = lab.join("Bo")?;
    lab.run(300)?;
    // A failure names each entity and type that differs.
    assert_eq!([lab.differences(ada), lab.differences(late)], [[], []]);
    Ok(())
}
