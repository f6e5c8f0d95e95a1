use graftwork::net::{Connection, Game, Joined, Lab, Left, Link, Mine, Owner, Player, Stats};
use graftwork::prelude::*;

use crate::walkers::*;

#[derive(Component, Default)]
struct Doorman(Vec<String>);

#[listener]
impl Doorman {
    #[on]
    fn joined(&mut self, joined: &Joined, cx: &mut Context) -> graftwork::Result<()> {
        self.0.push(format!("+{}", cx.get::<Player>(joined.player)?.name()));
        Ok(())
    }

    #[on]
    fn left(&mut self, left: &Left) {
        self.0.push(format!("-{}", left.name));
    }
}

#[test]
fn each_client_gets_one_player_that_it_owns_and_sees_the_others() {
    let (mut lab, first) = lab(&game(), bad_link());
    let second = lab.join("sécond").unwrap();
    settle(&mut lab);
    for app in [lab.server(), lab.client(first), lab.client(second)] {
        assert_eq!(player_names(app), ["first", "sécond"]);
    }
    for (client, name) in [(first, "first"), (second, "sécond")] {
        assert_eq!(mine(lab.client(client)), player(lab.client(client), name));
        assert_eq!(all::<Mine>(lab.client(client)).len(), 1);
        let owner = lab.server().world().get::<Owner>(player(lab.server(), name)).unwrap();
        assert_eq!(lab.server().world().get::<Connection>(owner.0).unwrap().name(), name);
    }
}

#[test]
fn leaving_by_goodbye_or_by_silence_raises_one_event_and_removes_the_player() {
    let mut lab = Lab::new(&game(), Link::default()).unwrap();
    let doorman = lab.server_mut().world_mut().spawn(Doorman::default());
    let [polite, silent, staying] = ["polite", "silent", "staying"].map(|name| lab.join(name).unwrap());
    lab.leave(polite);
    lab.set_link(silent, Link::default().loss_percent(100.0)).unwrap();
    settle(&mut lab);
    assert_eq!(player_names(lab.client(staying)), ["silent", "staying"]);
    lab.run(600).unwrap();
    assert_eq!(player_names(lab.client(staying)), ["staying"]);
    assert_eq!(
        lab.server().world().get::<Doorman>(doorman).unwrap().0,
        ["+polite", "+silent", "+staying", "-polite", "-silent"]
    );
    assert_eq!([polite, silent, staying].map(|client| lab.is_connected(client)), [false, false, true]);
    assert_eq!(all::<Connection>(lab.server()).len(), 1);
}

#[test]
fn despawning_a_connection_sends_its_client_away() {
    let (mut lab, client) = lab(&game(), Link::default());
    let connection = all::<Owner>(lab.server())[0].0;
    lab.server_mut().world_mut().despawn(connection).unwrap();
    settle(&mut lab);
    assert!(!lab.is_connected(client) && player_names(lab.server()).is_empty());
}

#[test]
fn a_refusal_says_why() {
    #[derive(Component, Input, Clone, Default, PartialEq)]
    struct Other(bool);

    let mut lab = Lab::new(&game(), bad_link()).unwrap();
    let mut refusal = |other: Game| lab.join_with(&other, "late").unwrap_err().to_string();
    assert_eq!(
        refusal(game().player::<Other>("player")),
        "refused: other version: the client lacks `net::walkers::Controls`"
    );
    assert_eq!(
        refusal(game_with(&LEVEL.replace("gold", "lead"), |_| {})),
        "refused: other scene: join with the server's scene file"
    );
    assert_eq!(
        refusal(game_with(LEVEL, |app| _ = app.set_tick_rate(30))),
        "refused: other version: the tick rates differ"
    );
    let chess = Game::new("chess", |_| {}).scene(Scene::from_ron(LEVEL).unwrap()).player::<Controls>("player");
    assert_eq!(refusal(chess), "refused: other game: the server runs `walkers`");
    assert!(player_names(lab.server()).is_empty());
}

#[test]
fn a_game_that_cannot_be_played_says_so_at_once() {
    let error = |game: Game, link| Lab::new(&game, link).err().unwrap().to_string();
    assert_eq!(
        error(game().player::<Controls>("hero"), Link::default()),
        "the scene has no prefab `hero`, from which players are made"
    );
    assert!(error(Game::new("empty", |_| {}), Link::default()).contains("`Game::player`"));
    assert_eq!(error(game(), Link::default().loss_percent(101.0)), "a link's `loss_percent` is from 0 to 100, not 101");
    let mut lab = Lab::new(&game(), Link::default()).unwrap();
    assert!(lab.join_bot("bot").unwrap_err().to_string().contains("`Game::bot`"));
    assert_eq!(lab.join("").unwrap_err().to_string(), "a name has 1 to 32 characters");
}

#[test]
fn joining_a_server_that_never_answers_fails() {
    let mut lab = Lab::new(&game(), Link::default().loss_percent(100.0)).unwrap();
    assert_eq!(lab.join("first").unwrap_err().to_string(), "the server does not answer");
}

#[test]
fn damaged_datagrams_are_counted_and_disconnect_nobody() {
    let (mut lab, client) = lab(&game(), Link::default().damage_percent(30.0).seed(3));
    steer(&mut lab, client, towards(1));
    lab.run(900).unwrap();
    let dropped = |app: &App| app.world().resource::<Stats>().unwrap().dropped_datagrams;
    assert!((220..330).contains(&dropped(lab.server())) && (60..130).contains(&dropped(lab.client(client))));
    assert!(lab.is_connected(client) && position(lab.client(client), mine(lab.client(client))).x > 14.0 * SPEED);
}

#[test]
fn the_same_seed_gives_the_same_world() {
    let hash = |seed| {
        let game = game().bot(|world, _| towards(world.random().below(3) as i8 - 1));
        let mut lab = Lab::new(&game, bad_link().seed(seed)).unwrap();
        lab.join_bot("one").and_then(|_| lab.join_bot("two")).and_then(|_| lab.run(200)).unwrap();
        lab.server().world().state_hash()
    };
    assert_eq!(hash(1), hash(1));
    assert_ne!(hash(1), hash(2));
}
