//! An app with one actor, and a behaviour that logs its calls.

use graftwork::behaviour::{Behaviour, BehaviourFailed};
use graftwork::prelude::*;

/// Lines such as `3 a.update`: the tick, counted from 1, and the call.
#[derive(Resource, Default)]
#[resource(outside)]
pub struct Log {
    tick: u32,
    lines: Vec<String>,
}

pub fn note(cx: &mut Context, call: impl std::fmt::Display) {
    let log = cx.resource_mut::<Log>().unwrap();
    log.lines.push(format!("{} {call}", log.tick));
}

#[derive(Component, Authoring, Clone, Copy, Debug, PartialEq)]
pub struct Height(pub f32);

/// Done after a number of updates.
#[derive(Authoring, Clone, Debug)]
pub struct Steps {
    name: String,
    left: u32,
}

pub fn steps(name: &str, left: u32) -> Steps {
    Steps { name: name.to_owned(), left }
}

#[behaviour]
impl Steps {
    fn start(&mut self, cx: &mut Context) {
        note(cx, format_args!("{}.start", self.name));
    }

    fn update(&mut self, cx: &mut Context) -> Status {
        note(cx, format_args!("{}.update", self.name));
        self.left -= 1;
        Status::done_if(self.left == 0)
    }

    fn finish(&mut self, cx: &mut Context) {
        note(cx, format_args!("{}.finish", self.name));
    }

    fn cancel(&mut self, cx: &mut Context) {
        note(cx, format_args!("{}.cancel", self.name));
    }
}

/// Needs a `Height`, and reads it when it is cancelled.
#[derive(Authoring, Clone, Debug)]
pub struct Climb;

#[behaviour]
impl Climb {
    fn update(&mut self, height: &mut Height) -> Status {
        height.0 += 1.0;
        Status::Running
    }

    fn cancel(&mut self, height: &Height, cx: &mut Context) {
        note(cx, format_args!("climb.cancel at {}", height.0));
    }
}

/// Logs like [`Steps`] with one update, and runs `act` in the method that is called `method`.
#[derive(Clone)]
pub struct Meddle {
    pub method: &'static str,
    pub act: fn(&mut Context) -> graftwork::Result<()>,
}

#[behaviour]
impl Meddle {
    fn start(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        self.called("start", cx)
    }

    fn update(&mut self, cx: &mut Context) -> graftwork::Result<Status> {
        self.called("update", cx).map(|()| Status::Done)
    }

    fn finish(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        self.called("finish", cx)
    }

    fn cancel(&mut self, cx: &mut Context) -> graftwork::Result<()> {
        self.called("cancel", cx)
    }

    fn called(&self, method: &str, cx: &mut Context) -> graftwork::Result<()> {
        note(cx, format_args!("m.{method}"));
        if method == self.method { (self.act)(cx) } else { Ok(()) }
    }
}

#[derive(Component, Clone)]
struct Mourner;

#[listener]
impl Mourner {
    #[on]
    fn failed(&mut self, failed: &BehaviourFailed, cx: &mut Context) {
        assert_eq!((failed.actor, cx.sender()), (cx.entity(), Some(cx.entity())));
        note(cx, format_args!("{} failed: {}", failed.behaviour, failed.error));
    }
}

pub struct Stage {
    pub app: App,
    pub actor: Entity,
}

impl Stage {
    pub fn new() -> Self {
        Self::on(Side::Both)
    }

    pub fn on(side: Side) -> Self {
        let mut app = App::with_side(side);
        app.world_mut().insert_resource(Log::default());
        let actor = app.world_mut().spawn((Height(0.0), Transform::IDENTITY, Mourner));
        Self { app, actor }
    }

    pub fn doing(behaviour: impl Behaviour) -> Self {
        let mut stage = Self::new();
        stage.later(behaviour);
        stage
    }

    pub fn world(&mut self) -> &mut World {
        self.app.world_mut()
    }

    /// Calls one of the world's methods for the actor.
    pub fn with<T>(&mut self, method: impl FnOnce(&mut World, Entity) -> T) -> T {
        method(self.app.world_mut(), self.actor)
    }

    pub fn later(&mut self, behaviour: impl Behaviour) {
        self.with(|world, actor| world.do_later(actor, behaviour)).unwrap();
    }

    pub fn now(&mut self, behaviour: impl Behaviour) {
        self.with(|world, actor| world.do_now(actor, behaviour)).unwrap();
    }

    pub fn add(&mut self, component: impl Component) {
        self.with(|world, actor| world.insert(actor, component)).unwrap();
    }

    pub fn get<T: Component>(&self) -> &T {
        self.app.world().get(self.actor).unwrap()
    }

    pub fn is_busy(&self) -> bool {
        self.app.world().is_busy(self.actor)
    }

    pub fn tick(&mut self) -> graftwork::Result<()> {
        self.world().resource_mut::<Log>()?.tick += 1;
        self.app.tick()
    }

    pub fn run(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.tick().unwrap());
    }

    /// Ticks until the actor is idle, and returns how often.
    pub fn run_out(&mut self) -> u32 {
        for ticks in 0..10_000 {
            if !self.is_busy() {
                return ticks;
            }
            self.run(1);
        }
        panic!("the actor is still busy");
    }

    /// The lines since the last call.
    pub fn log(&mut self) -> String {
        std::mem::take(&mut self.world().resource_mut::<Log>().unwrap().lines).join(", ")
    }
}
