//! Which methods run: bases, traits, variants, order, sides.

use graftwork::Result;
use graftwork::ecs::Predicted;
use graftwork::prelude::*;

#[derive(Default)]
struct Log(Vec<String>);

impl Log {
    fn add(&mut self, line: impl ToString) {
        self.0.push(line.to_string());
    }
}

fn logging(mut app: App) -> App {
    app.world_mut().insert_resource(Log::default());
    app
}

/// Sends the message to the entity and then to all; the two must run the same handlers.
fn log_of(app: &mut App, entity: Entity, message: impl Message + Clone) -> Vec<String> {
    let [directed, broadcast] = [To::Entity(entity), To::All].map(|to| {
        app.world_mut().send(None, to, message.clone());
        app.tick().unwrap();
        std::mem::take(&mut app.world_mut().resource_mut::<Log>().unwrap().0)
    });
    assert_eq!(directed, broadcast);
    directed
}

#[derive(Message, Clone)]
enum Event {
    Hit { amount: i32, critical: bool },
    Healed(i32),
    Slept,
}

#[hybrid_component]
trait Mortal {
    fn die(&self) -> &'static str;
}

#[listener]
impl dyn Mortal {
    #[on(Event::Hit { critical: true, .. })]
    fn hit(&self, mut log: ResMut<Log>) {
        log.add(self.die());
    }
}

#[hybrid_component]
struct Enemy;

#[hybrid_component]
impl Mortal for Enemy {
    fn die(&self) -> &'static str {
        "falls"
    }
}

#[listener]
impl Enemy {
    #[on(Event::Hit { amount, .. } | Event::Healed(amount))]
    fn changed(&self, mut log: ResMut<Log>, amount: &i32) {
        log.add(format!("enemy {amount}"));
    }
}

#[hybrid_component]
struct Ghost(#[base] Enemy);

#[hybrid_component]
impl Mortal for Ghost {
    fn die(&self) -> &'static str {
        "fades"
    }
}

#[listener]
impl Ghost {
    #[on(Event::Healed(_))]
    fn healed(&self, mut log: ResMut<Log>) {
        log.add("ghost");
    }
}

#[hybrid_component(sparse)]
struct Wisp(#[base] Ghost);

#[test]
fn a_base_handles_what_its_derived_types_do_not_and_a_trait_serves_them_all() -> Result<()> {
    let mut app = logging(App::new());
    let (e, hit) = (app.world_mut().spawn(Enemy), Event::Hit { amount: 3, critical: true });
    assert_eq!(log_of(&mut app, e, hit.clone()), ["enemy 3", "falls"]);
    assert_eq!(log_of(&mut app, e, Event::Hit { amount: 1, critical: false }), ["enemy 1"]);
    assert_eq!(log_of(&mut app, e, Event::Healed(2)), ["enemy 2"]);
    for derive in [|w: &mut World, e| w.replace(e, Ghost(Enemy)), |w: &mut World, e| w.replace(e, Wisp(Ghost(Enemy)))] {
        derive(app.world_mut(), e)?;
        assert_eq!(log_of(&mut app, e, hit.clone()), ["enemy 3", "fades"]);
        assert_eq!(log_of(&mut app, e, Event::Healed(2)), ["ghost"]);
        assert!(log_of(&mut app, e, Event::Slept).is_empty());
    }
    Ok(())
}

#[test]
fn a_run_of_mixed_variants_and_types_finds_each_its_handler() -> Result<()> {
    let mut app = logging(App::new());
    let world = app.world_mut();
    let (enemy, ghost, nobody) = (world.spawn(Enemy), world.spawn(Ghost(Enemy)), world.spawn(()));
    for (to, amount) in [(enemy, 1), (enemy, 2), (ghost, 3), (nobody, 4), (enemy, 5)] {
        world.send(None, To::Entity(to), Event::Healed(amount));
    }
    world.send(None, To::Entity(enemy), Event::Hit { amount: 6, critical: true });
    app.tick()?;
    assert_eq!(app.world().resource::<Log>()?.0, ["enemy 1", "enemy 2", "ghost", "enemy 5", "enemy 6", "falls"]);
    Ok(())
}

#[derive(Message, Clone)]
struct Call;

macro_rules! callers {
    ($(#[$listener:meta] $Name:ident)*) => {$(
        #[derive(Component)]
        struct $Name;

        #[$listener]
        impl $Name {
            #[on(Call)]
            fn call(&self, mut log: ResMut<Log>) {
                log.add(stringify!($Name));
            }
        }
    )*};
}

callers! {
    #[listener(order = 1)] Alpha
    #[listener] Gamma
    #[listener] Beta
    #[listener(order = -1)] Omega
    #[listener(side = Client)] OnClient
    #[listener(side = Server)] OnServer
}

#[test]
fn listeners_on_one_entity_run_by_order_and_then_by_name() {
    let mut app = logging(App::new());
    let e = app.world_mut().spawn((Alpha, Gamma, Beta, Omega));
    assert_eq!(log_of(&mut app, e, Call), ["Omega", "Beta", "Gamma", "Alpha"]);
}

#[test]
fn a_client_runs_game_logic_only_for_what_it_predicts() -> Result<()> {
    let log_on = |side, is_predicted: bool| {
        let mut app = logging(App::with_side(side));
        let e = app.world_mut().spawn((Beta, OnClient, OnServer));
        if is_predicted {
            app.world_mut().insert(e, Predicted).unwrap();
        }
        log_of(&mut app, e, Call)
    };
    assert_eq!(log_on(Side::Both, false), ["Beta", "OnClient", "OnServer"]);
    assert_eq!(log_on(Side::Server, false), ["Beta", "OnServer"]);
    assert_eq!(log_on(Side::Client, false), ["OnClient"]);
    assert_eq!(log_on(Side::Client, true), ["Beta", "OnClient"]);
    Ok(())
}

#[derive(Component)]
struct Spy;

#[listener]
impl Spy {
    #[on(any)]
    fn any(&self, envelope: &Envelope, mut log: ResMut<Log>) {
        match (EventId::from_id(envelope.id()), envelope.downcast()) {
            (Some(EventId::Healed), Some(Event::Healed(amount))) => log.add(amount),
            _ => log.add(envelope.message_type().name()),
        }
    }
}

#[test]
fn an_envelope_carries_any_message() {
    let mut app = logging(App::new());
    let e = app.world_mut().spawn(Spy);
    assert_eq!(log_of(&mut app, e, Event::Healed(7)), ["7"]);
    assert_eq!(log_of(&mut app, e, Event::Slept), ["Event::Slept"]);
    assert_eq!(log_of(&mut app, e, Call), ["Call"]);
}

#[hybrid_component]
struct Machine;

#[listener]
impl Machine {
    #[start]
    fn start(&self, _beside: &Beta, mut log: ResMut<Log>, cx: &mut Context) {
        log.add("machine");
        cx.commands().insert(cx.entity(), Gamma);
    }
}

#[hybrid_component(listener)]
struct Robot<T: std::fmt::Display>(#[base] Machine, T);

#[listener]
impl<T: std::fmt::Display> Robot<T> {
    #[start]
    fn start(&self, mut log: ResMut<Log>) {
        log.add(format!("robot {}", self.1));
    }

    #[on(Event::Slept)]
    fn slept(&self, mut log: ResMut<Log>) {
        log.add(format!("{} sleeps", self.1));
    }

    #[cfg(any())]
    #[on]
    fn absent(&self, _: &NoSuchType) {}
}

#[test]
fn start_runs_once_with_the_whole_bundle_there_and_the_base_first() -> Result<()> {
    let mut app = logging(App::new());
    let e = app.world_mut().spawn((Robot(Machine, 5_u8), Beta));
    assert!(app.world().has::<Gamma>(e));
    app.tick()?;
    assert_eq!(std::mem::take(&mut app.world_mut().resource_mut::<Log>()?.0), ["machine", "robot 5"]);
    assert_eq!(log_of(&mut app, e, Event::Slept), ["5 sleeps"]);
    Ok(())
}

#[hybrid_component(multiple)]
trait Charm {
    fn name(&self) -> &'static str;
}

#[listener]
impl dyn Charm {
    #[on(Event::Slept)]
    fn slept(&self, mut log: ResMut<Log>) {
        log.add(self.name());
    }
}

macro_rules! charms {
    ($($Name:ident)*) => {$(
        #[derive(Component)]
        struct $Name;

        #[hybrid_component]
        impl Charm for $Name {
            fn name(&self) -> &'static str {
                stringify!($Name)
            }
        }
    )*};
}

charms!(Clover Horseshoe);

#[test]
fn a_multiple_trait_serves_each_of_an_entitys_implementors() {
    let mut app = logging(App::new());
    let e = app.world_mut().spawn((Horseshoe, Clover));
    assert_eq!(log_of(&mut app, e, Event::Slept), ["Clover", "Horseshoe"]);
}
