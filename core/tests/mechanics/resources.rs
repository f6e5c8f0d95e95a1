//! A resource that derives `Replicate` is on every client as it is on the server.

use graftwork::net::{ClientId, Game, Lab, Updated};
use graftwork::prelude::*;

use crate::support::*;

#[derive(Component, Input, Clone, Default, PartialEq)]
struct Controls {
    score: bool,
}

#[derive(Resource, Replicate, Clone, Debug, Default, PartialEq)]
struct Round {
    title: String,
    leader: Option<Entity>,
    #[replicate(interpolate)]
    seconds: f32,
    board: Vec<u64>,
}

/// Predicted code writes it.
#[derive(Resource, Replicate, Clone, Debug, Default, PartialEq)]
struct Goals(u32);

#[derive(Component, Authoring, Clone)]
struct Scoreboard(u32);

#[listener]
impl Scoreboard {
    #[on(Updated::<Round>, effect)]
    fn redraw(&mut self) {
        self.0 += 1;
    }
}

#[system(stage = Predict)]
fn score(players: Query<&Controls>, mut goals: ResMut<Goals>) {
    goals.0 += players.iter().filter(|controls| controls.score).count() as u32;
}

fn matches() -> Game {
    let level = yard("", r#"(name: "board", components: { "Scoreboard": 0 }),"#);
    game::<Controls>(module_path!(), level, |app| app.world_mut().insert_resource(Goals(0)))
        .named_scene("next", yard("", ""))
}

fn of<R: Clone + 'static>(lab: &Lab, client: ClientId) -> Option<R> {
    lab.client(client).world().resource::<R>().ok().cloned()
}

#[test]
fn it_arrives_changes_outlasts_a_scene_and_goes() {
    let (mut lab, client, ann) = with_ann(&matches(), lossy());
    let round = Round { title: "final".to_owned(), leader: Some(ann), seconds: 90.0, board: vec![3, 1] };
    server(&mut lab).insert_resource(round.clone());
    let late = join_at(&mut lab, "late", 30.0);
    for client in [client, late] {
        assert_eq!(of(&lab, client), Some(Round { leader: lab.on_client(client, ann), ..round.clone() }));
    }
    assert_eq!(seen::<Scoreboard>(&lab, client, named(lab.server(), "board")).unwrap().0, 1);
    let spent = bytes_for(&lab, client, "Round");
    lab.run(120).unwrap();
    assert_eq!(bytes_for(&lab, client, "Round"), spent);

    let board: Vec<_> = (1..8000_u64).map(|it| it.wrapping_mul(0x5851_f42d_4c95_7f2d)).collect();
    server(&mut lab).insert_resource(Round { board: board.clone(), ..Round::default() });
    server(&mut lab).change_scene("next").unwrap();
    lab.run(240).unwrap();
    assert!([client, late].iter().all(|&it| of::<Round>(&lab, it).unwrap().board == board));
    server(&mut lab).remove_resource::<Round>().unwrap();
    lab.run(60).unwrap();
    assert_eq!([client, late].map(|it| of::<Round>(&lab, it)), [None, None]);
}

#[test]
fn a_clock_in_it_is_interpolated_and_causes_no_rollback() {
    let (mut lab, client, _) = with_ann(&matches(), link());
    server(&mut lab).insert_resource(Round::default());
    let before = stats(&lab, client).rollbacks;
    let mut tick = || {
        server(&mut lab).resource_mut::<Round>().unwrap().seconds += 1.0;
        lab.run(1).unwrap();
        of::<Round>(&lab, client).map_or(0.0, |round| round.seconds)
    };
    let shown: Vec<_> = (0..120).map(|_| tick()).collect();
    assert!(shown[60..].windows(2).all(|pair| (0.5..1.5).contains(&(pair[1] - pair[0]))), "{shown:?}");
    assert_eq!(stats(&lab, client).rollbacks, before);
}

#[test]
fn one_that_predicted_code_writes_changes_at_once_never_goes_back_and_is_corrected() {
    let (mut lab, client, _) = with_ann(&matches(), link());
    let far = join_at(&mut lab, "far", 60.0);
    let before = stats(&lab, client).rollbacks;
    for tick in 1..=60 {
        steer(&mut lab, client, Controls { score: tick <= 10 });
        lab.run(1).unwrap();
        assert_eq!(of(&lab, client), Some(Goals(tick.min(10))));
    }
    assert_eq!((stats(&lab, client).rollbacks, of(&lab, far)), (before, Some(Goals(10))));
    server(&mut lab).insert_resource(Goals(3));
    lab.run(60).unwrap();
    assert_eq!([client, far].map(|it| of(&lab, it)), [Some(Goals(3)), Some(Goals(3))]);
}
