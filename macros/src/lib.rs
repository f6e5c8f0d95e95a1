//! The procedural macros of Graftwork. Depend on `graftwork`, which re-exports and documents them.
//!
//! Each macro parses its input into a model, checks the model and expands it. The entry points here only
//! convert tokens.

mod actions;
mod aspect;
mod authoring;
mod behaviour;
mod binding;
mod component;
mod listener;
mod message;
mod net;
mod pool_trait;
mod resource;
mod support;
mod system;
#[cfg(test)]
mod tests;

use proc_macro::TokenStream;

/// Makes a struct or an enum a component: plain data that an entity can hold.
///
/// Options go in `#[component(…)]`:
///
/// | option | effect |
/// |---|---|
/// | `sparse` | stores it apart from the tables: faster to add and remove, slower to iterate |
/// | `outside` | checkpoints leave it alone; it is stored as if `sparse` |
/// | `skip_clone` | `World::clone_entity` leaves it out |
/// | `skip_save` | `World::save` leaves it out |
/// | `name = "…"` | its name in errors and listings, in place of the module path and the type's name |
/// | `on_add = f`, `on_remove = f` | hooks, `fn(&mut Self, &mut Context)`; they run for derived types too |
///
/// A generic type cannot be asked what it implements, so it says so itself:
///
/// | option | effect |
/// |---|---|
/// | `implements = (Trait, …)` | it has generic impls of these pool traits or notifications |
/// | `listener` | it has a generic `#[listener]` impl |
/// | `clone` | every instantiation is `Clone`, and so can rewind |
#[proc_macro_derive(Component, attributes(component, base))]
pub fn component(input: TokenStream) -> TokenStream {
    component::derive(input.into(), false).into()
}

#[doc(hidden)]
#[proc_macro_derive(HybridComponent, attributes(component, base, __hybrid_component))]
pub fn hybrid_component_derive(input: TokenStream) -> TokenStream {
    component::derive(input.into(), true).into()
}

/// Declares components that inherit, and traits that have a pool.
///
/// - **On a struct or an enum**: a component that may be a base. A struct may have one `#[base]` field; it then
///   dereferences to that, and is filed in all its pools. It takes the options of [`Component`].
/// - **On a trait**: `dyn Trait` becomes the pool of every implementor, at most one on an entity. With `multiple`
///   an entity may hold several, read through `All<&dyn Trait>`. `name = "…"` renames it.
/// - **On an impl** of such a trait, where it is required: files the type in the pool. Methods that the impl
///   leaves out fall to the nearest base that has them, and then to the trait's default.
#[proc_macro_attribute]
pub fn hybrid_component(options: TokenStream, input: TokenStream) -> TokenStream {
    pool_trait::expand(pool_trait::PoolAttribute::Hybrid, options.into(), input.into()).into()
}

/// Declares a trait whose implementors `World::notify` calls directly, and marks each impl of it.
///
/// Components and resources can implement it. Components inherit it from their bases. It has no options.
#[proc_macro_attribute]
pub fn notification(options: TokenStream, input: TokenStream) -> TokenStream {
    pool_trait::expand(pool_trait::PoolAttribute::Notification, options.into(), input.into()).into()
}

/// Makes a struct or an enum a message.
///
/// An enum `Msg` also gets `enum MsgId`, with its variants but not their fields, and a method `id()`. `MsgId` has
/// `ALL` and `name()`, and converts with `message_id()` and `from_id()`.
///
/// Derive `Clone` too if the world is ever rewound. Options go in `#[message(…)]`:
///
/// | option | on | effect |
/// |---|---|---|
/// | `name = "…"` | type, variant | its old path, or a variant's old name; the id is made from those, and so survives a rename |
/// | `skip_save` | type | `World::save` leaves out those that are waiting |
/// | `net = to_server`, `net = to_client` | type | it is delivered on that side of the network, reliably and in order; its fields are those that [`Replicate`] takes |
/// | `any_owner` | type, with `net = to_server` | it also reaches the listeners on what another client owns, which must then check its sender |
/// | `range = 0..=9` | field, with `net` | the receiver drops a message whose number is outside it |
/// | `step = 0.01` | field, with `net` | rounds floats, vectors and quaternions, which are otherwise sent exactly |
#[proc_macro_derive(Message, attributes(message))]
pub fn message(input: TokenStream) -> TokenStream {
    message::derive(input.into()).into()
}

/// Makes each struct of an inline module a [`Message`], and a variant of a generated `enum MsgId` in that module.
///
/// `#[messages(net = to_server)]` or `to_client` holds for each struct that does not say `net` itself.
#[proc_macro_attribute]
pub fn messages(options: TokenStream, input: TokenStream) -> TokenStream {
    message::module(options.into(), input.into()).into()
}

/// Generates the dispatch of messages to the methods of a component, a `dyn` pool trait or a resource.
///
/// | on a method | it runs for |
/// |---|---|
/// | `#[on]` | the message that is its first parameter, `&Damage` |
/// | `#[on(Msg::Heal(amount))]` | the variants, or the struct, of a pattern; fields go to the parameters of their names |
/// | `#[on(any)]` | every message, as an `&Envelope` |
/// | `#[on(manual)]` | as above, but only after `subscribe` |
/// | `#[on(effect)]` | as above, for what players see and hear: once on each client, and never on a server. With `net`, the message's fields must be able to travel |
/// | `#[start]` | the adding of its component |
///
/// Further parameters are the entity's other components (`&T`, `&mut T`, `Option<&T>`, aspects), `Res<R>`,
/// `ResMut<R>` and `&mut Context`. A method returns nothing or `graftwork::Result<()>`.
///
/// | option | effect |
/// |---|---|
/// | `order = -1` | lower runs first among the listeners of an entity; 0 unless given, and then by the types' paths |
/// | `side = Client` | `Server`, `Client` or `Both`; also on a method. Unless given: the server, and a client for what it predicts |
#[proc_macro_attribute]
pub fn listener(options: TokenStream, input: TokenStream) -> TokenStream {
    support::resolve_parameter_cfgs("listener", options.into(), input.into(), listener::expand).into()
}

/// Makes a struct of borrows a query with named fields.
///
/// It has one lifetime, and each field is anything that a query can yield, another aspect too. `Query::iter` and
/// `Query::get` give a struct with the same fields, all read-only. It has no options.
#[proc_macro_derive(Aspect)]
pub fn aspect(input: TokenStream) -> TokenStream {
    aspect::derive(input.into()).into()
}

/// Makes the methods of a main component drive one object of a module: `#[binding(module = Gui)] impl Widget`.
///
/// `module` is its only option, and is required. After `self`, a marked method takes the module and the `Entity` as it needs them, in any order.
///
/// | mark | the method |
/// |---|---|
/// | `#[make]` | makes the object, once the entity has every required property |
/// | `#[apply]` | takes a property, `&P` or `Option<&P>`, and gives it to the object whenever its value differs |
/// | `#[read]` | returns a property from the object after the module's work: `P`, or `Option<P>` |
/// | `#[destroy]` | destroys the object as the main component leaves |
///
/// A property is a component that is `Clone` and `PartialEq`; it may be `Self`. All but `#[read]` may return
/// `graftwork::Result<()>`. A type with the main component as its `#[base]` inherits the binding, and can add to
/// it or replace its methods in a `#[binding]` of its own.
#[proc_macro_attribute]
pub fn binding(options: TokenStream, input: TokenStream) -> TokenStream {
    support::resolve_parameter_cfgs("binding", options.into(), input.into(), binding::attribute).into()
}

/// Lets a resource take part in checkpoints, for which it must be `Clone`; with `#[resource(outside)]`, makes
/// them leave it alone. Each instantiation of a generic one needs `World::register_resource`.
///
/// `#[resource(skip_save)]` makes `World::save` leave it out.
#[proc_macro_derive(Resource, attributes(resource))]
pub fn resource(input: TokenStream) -> TokenStream {
    resource::derive(input.into()).into()
}

/// Marks a function as a system, for `App::discover` and `App::add_system`.
///
/// It returns nothing or `graftwork::Result<()>`, and stays an ordinary function.
///
/// | option | effect |
/// |---|---|
/// | `stage = Late` | when it runs: `Startup`, `Input`, `Predict`, `Behaviours`, `Begin`, `End`, `Deliver`, `Update` (the default), `Late` or `Draw` |
/// | `side = Server` | `Server`, `Client`, or `Both`, the default |
/// | `after = a`, `before = (a, b)` | its order among the systems of its stage |
/// | `run_if = f` | runs only when `f`, a function of system parameters, returns true; a tuple means all |
#[proc_macro_attribute]
pub fn system(options: TokenStream, input: TokenStream) -> TokenStream {
    support::resolve_parameter_cfgs("system", options.into(), input.into(), system::expand).into()
}

/// Makes a type a behaviour: an action that takes ticks, which `World::do_later` queues on an actor.
///
/// It goes on the `impl` block that has these methods:
///
/// | method | is called |
/// |---|---|
/// | `start` | when its turn comes |
/// | `update` | once a tick, from the next on, until it returns `Status::Done` |
/// | `finish` | after that |
/// | `cancel` | in place of `finish`, if it ends in any other way |
///
/// Only `update` is required. After `&mut self` each takes any of a handler's parameters, and each may return a
/// `graftwork::Result`. A behaviour rewinds if it is `Clone`, and is hashed if it is `Debug`.
///
/// | option | effect |
/// |---|---|
/// | `extends = field` | the methods and options that it leaves out come from the behaviour in that field |
/// | `animation = "clip"` | the actor plays that clip meanwhile; with no `update` it lasts as long as the clip |
/// | `side = Client` | `Server`, `Client` or `Both`; without it, on the server and for what a client predicts |
#[proc_macro_attribute]
pub fn behaviour(options: TokenStream, input: TokenStream) -> TokenStream {
    support::resolve_parameter_cfgs("behaviour", options.into(), input.into(), behaviour::attribute).into()
}

/// Gives a struct or an enum a form in scene files and saves. Scenes can name it if it is also a component or a
/// resource, or converts; else it can be a field of one.
///
/// A field is another `Authoring` type, an `Entity` (written as a name), a collection of those, or any serde type.
/// The fields of a `#[base]` stand among the type's own. Options go in `#[authoring(…)]`:
///
/// | option | on | effect |
/// |---|---|---|
/// | `rename = "…"` | type, variant, field | its name in files |
/// | `alias = "…"`, `alias = ["…", "…"]` | type, variant, field | further names that are read |
/// | `default`, `default = value` | field | the value if it is left out |
/// | `default` | struct | fields that are left out come from the struct's `Default` |
/// | `skip` | field | not in files; it gets its default |
/// | `check = f` | type | `fn(&Self) -> Result<()>`, whose error becomes a fault of the scene |
/// | `via = Form` | type | written as a `Form`; needs `From<&Self> for Form` and `TryFrom<Form> for Self` |
/// | `convert` | type | exists only in files, and becomes what its `Convert` adds |
#[proc_macro_derive(Authoring, attributes(authoring, base))]
pub fn authoring(input: TokenStream) -> TokenStream {
    authoring::derive(input.into()).into()
}

#[doc(hidden)]
#[proc_macro]
pub fn authoring_for(input: TokenStream) -> TokenStream {
    authoring::mirrors(input.into()).into()
}

/// Has a server send a component to its clients, or lets a struct or an enum be a field of one that it sends.
///
/// Options go in `#[replicate(…)]`, on a field:
///
/// | option | effect |
/// |---|---|
/// | `step = 0.01` | rounds floats, vectors and quaternions, which are otherwise sent exactly |
/// | `interpolate` | a client blends it between snapshots |
/// | `owner_only` | clients other than the entity's owner see its default |
/// | `skip` | it is never sent; a client keeps its own value, which starts as the default |
#[proc_macro_derive(Replicate, attributes(replicate, base))]
pub fn replicate(input: TokenStream) -> TokenStream {
    net::replicate(input.into()).into()
}

/// Makes a component the input that a client sends each tick. It must be `Clone`, `Default` and `PartialEq`.
///
/// Options go in `#[input(…)]`, on a field:
///
/// | option | effect |
/// |---|---|
/// | `range = -1..=1` | the server drops an input whose number, or any component of whose vector, is outside it |
/// | `step = 0.01` | rounds floats, vectors and quaternions, which are otherwise sent exactly |
#[proc_macro_derive(Input, attributes(input))]
pub fn input(input: TokenStream) -> TokenStream {
    net::input(input.into()).into()
}

/// Has a struct's fields follow the player's keys, mouse buttons and gamepad. It must be `Default`.
///
/// Options go in `#[action(…)]`, on a field. A control is a `Key`, a `MouseButton` or a `Pad`.
///
/// | option | the field is |
/// |---|---|
/// | `held = [Key::Space, Pad::South]` | a `bool` while one is down, or an `f32` for how far |
/// | `pressed = […]` | a `bool`, once for each press |
/// | `negative = […], positive = […]` | an `f32` or an `i8` from -1 to 1 |
/// | `forward = […], left = […], back = […], right = […]` | a `Vec2` of right and back, which are X and Z, at most 1 long |
/// | `wasd` | the same, on WASD, the arrows, the left stick and the D-pad |
/// | `yaw`, `pitch` | an `f32`: that angle of the `ViewAngles` |
/// | `label = "Jump"` | called so on the settings page, in place of its name |
#[proc_macro_derive(Actions, attributes(action))]
pub fn actions(input: TokenStream) -> TokenStream {
    actions::derive(input.into()).into()
}
