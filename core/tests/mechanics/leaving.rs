//! A player who leaves is heard of while the body is still there, and one who drops can come back.

use std::time::Duration;

use graftwork::net::{Connection, Game, Left, Mine, Player};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls;

#[derive(Resource, Clone, Default)]
struct Farewells(Vec<(String, Vec3)>);

#[listener]
impl Farewells {
    #[on]
    fn note(&mut self, left: &Left, cx: &mut Context) -> graftwork::Result<()> {
        self.0.push((
            cx.get::<Connection>(left.connection)?.name().to_owned(),
            cx.get::<Transform>(left.player)?.position.round(),
        ));
        Ok(())
    }
}

#[test]
fn left_is_heard_while_the_body_is_there_and_the_body_then_goes() {
    let game =
        game::<Controls>(module_path!(), yard("", ""), |app| app.world_mut().insert_resource(Farewells::default()));
    let (mut lab, ann, _) = with_ann(&game, link());
    let bob = join_at(&mut lab, "bob", 7.0);
    lab.leave(bob);
    lab.run(60).unwrap();
    assert_eq!(log::<Farewells>(lab.server()).0, [("bob".to_owned(), Vec3::new(0.0, 1.0, 7.0))]);
    assert_eq!([lab.server(), lab.client(ann)].map(|app| app.world().view::<&Player>().iter().count()), [1, 1]);
}

fn patient() -> Game {
    game::<Controls>(module_path!(), yard("", ""), |app| app.world_mut().insert_resource(Farewells::default()))
        .reconnect_within(Duration::from_secs(20))
}

fn players(app: &App) -> Vec<Entity> {
    app.world().view::<(Entity, &Player)>().iter().map(|it| it.0).collect()
}

fn away(app: &App) -> usize {
    app.world().view::<&Connection>().iter().filter(|it| it.is_away()).count()
}

#[test]
fn one_who_drops_has_the_same_body_back_whether_or_not_the_server_had_noticed() {
    for (absence, noticed) in [(30, 0), (900, 1)] {
        let (mut lab, ann, _) = with_ann(&patient(), link());
        let bob = join_at(&mut lab, "bob", 7.0);
        let bodies = players(lab.server());
        lab.kill(bob);
        lab.run(absence).unwrap();
        assert_eq!(away(lab.server()), noticed);

        let bob = lab.join("bob").unwrap();
        for _ in 0..1500 {
            lab.run(1).unwrap();
            assert_eq!((players(lab.server()), players(lab.client(ann)).len()), (bodies.clone(), 2));
        }
        let own: Vec<_> = lab.client(bob).world().view_filtered::<Entity, With<Mine>>().iter().collect();
        assert_eq!(own, [lab.on_client(bob, bodies[1]).unwrap()]);
        assert_eq!((away(lab.server()), log::<Farewells>(lab.server()).0.len()), (0, 0));
    }
}

#[test]
fn a_seat_is_kept_from_others_until_its_time_is_up_and_never_after_a_goodbye() {
    let (mut lab, ann, _) = with_ann(&patient().max_players(2), link());
    let bob = join_at(&mut lab, "bob", 7.0);
    lab.kill(bob);
    lab.run(1700).unwrap();
    assert!(lab.join("cat").unwrap_err().to_string().contains("full"));
    assert_eq!(players(lab.server()).len(), 2);
    lab.run(200).unwrap();
    assert_eq!(log::<Farewells>(lab.server()).0, [("bob".to_owned(), Vec3::new(0.0, 1.0, 7.0))]);
    lab.leave(ann);
    lab.run(60).unwrap();
    assert_eq!(players(lab.server()), []);
}
