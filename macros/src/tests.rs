//! What the object model's macros expand to, with every option.

use quote::quote;

use crate::pool_trait::PoolAttribute;
use crate::support::snapshot::assert_expansion;
use crate::{aspect, component, listener, message, pool_trait, resource, system};

#[test]
fn components() {
    let expand = |name, input| assert_expansion(name, component::derive(input, false));
    expand(
        "component",
        quote!(
            struct Wind(Vec3);
        ),
    );
    expand(
        "component_options",
        quote! {
            #[component(sparse, outside, skip_clone, name = "Status", on_add = Self::added, on_remove = removed)]
            enum Mood { Calm, Angry { ticks: u32 } }
        },
    );
    expand(
        "component_generic",
        quote! {
            #[component(implements = (Placed, Holder::<T>), listener, clone)]
            struct Stack<T: Debug, const N: usize>([T; N]);
        },
    );
}

#[test]
fn hybrid_types() {
    let body = quote!(
        struct Body {
            #[base]
            node: Node,
            mass: f32,
        }
    );
    assert_expansion("hybrid_attribute", pool_trait::expand(PoolAttribute::Hybrid, quote!(sparse), body.clone()));
    assert_expansion("hybrid_struct", component::derive(body, true));
}

#[test]
fn pool_traits() {
    let expand = |name, kind, options, input| assert_expansion(name, pool_trait::expand(kind, options, input));
    let placed = quote! {
        pub trait Placed {
            /// Above the floor.
            fn height(&self) -> f32;
            fn lift(&mut self, _: f32) {}
        }
    };
    expand("hybrid_trait", PoolAttribute::Hybrid, quote!(), placed);
    expand(
        "hybrid_trait_options",
        PoolAttribute::Hybrid,
        quote!(multiple, name = "Perk"),
        quote!(
            trait Bonus<T> {}
        ),
    );
    expand(
        "hybrid_impl",
        PoolAttribute::Hybrid,
        quote!(),
        quote!(impl Placed for Node { fn height(&self) -> f32 { 0.0 } }),
    );
    expand(
        "hybrid_impl_generic",
        PoolAttribute::Hybrid,
        quote!(),
        quote!(
            impl<T> Placed for Stack<T> {}
        ),
    );
    expand(
        "notification_trait",
        PoolAttribute::Notification,
        quote!(),
        quote!(
            trait Paused {
                fn paused(&mut self, on: bool);
            }
        ),
    );
    expand(
        "notification_impl",
        PoolAttribute::Notification,
        quote!(),
        quote!(impl Paused for Menu { fn paused(&mut self, _: bool) {} }),
    );
}

#[test]
fn aspects() {
    assert_expansion(
        "aspect",
        aspect::derive(quote!(
            pub struct Blown<'w> {
                pub node: &'w mut Node,
                wind: &'w Wind,
            }
        )),
    );
    assert_expansion(
        "aspect_read_only",
        aspect::derive(quote!(
            struct Seen<'w, T: Component>(Entity, Option<&'w T>);
        )),
    );
}

#[test]
fn resources() {
    assert_expansion(
        "resource",
        resource::derive(quote!(
            struct Score {
                points: u32,
            }
        )),
    );
    assert_expansion(
        "resource_outside",
        resource::derive(quote!(
            #[resource(outside)]
            struct Cache<T>(T);
        )),
    );
}

#[test]
fn messages() {
    assert_expansion(
        "message_struct",
        message::derive(quote!(
            #[message(name = "old::Damage")]
            struct Damage {
                amount: i32,
            }
        )),
    );
    assert_expansion(
        "message_enum",
        message::derive(quote!(
            pub enum Msg {
                Heal(i32),
                #[message(name = "Died")]
                Perished,
            }
        )),
    );
    let door = quote!(
        mod door {
            pub struct Opened;
            #[cfg(test)]
            pub struct Closed {
                pub slammed: bool,
            }
        }
    );
    assert_expansion("messages", message::module(quote!(), door));
}

#[test]
fn messages_that_travel() {
    let order = quote! {
        #[message(net = to_server)]
        enum Order {
            Halt,
            Follow { leader: Entity, #[message(range = 0.0..=5.0, step = 0.1)] distance: f32 },
        }
    };
    assert_expansion("message_net", message::derive(order));
    let news = quote! {
        mod news {
            pub struct Won;
            #[message(net = to_server)]
            pub struct Thanks;
        }
    };
    assert_expansion("messages_net", message::module(quote!(net = to_client), news));
}

#[test]
fn listeners() {
    let health = quote! {
        impl Health {
            #[on]
            fn damage(&mut self, damage: &Damage, armour: Option<&Armour>, cx: &mut Context) -> Result<()> {}
            #[on(Msg::Heal(amount))]
            fn heal(&mut self, amount: &i32) {}
        }
    };
    assert_expansion("listener", listener::expand(quote!(), health));
    let mortal = quote! {
        impl dyn Mortal {
            #[start]
            fn start(&self, log: ResMut<Log>) {}
            #[on(effect)]
            fn flash(&self, _: &Damage) {}

            #[on(any, manual, side = Client)]
            fn any(&self, envelope: &Envelope) {}
        }
    };
    assert_expansion("listener_options", listener::expand(quote!(order = -1, side = Server), mortal));
    let stack = quote!(
        impl<T> Stack<T> {
            #[on(Cleared)]
            fn clear(&mut self) {}
        }
    );
    assert_expansion("listener_generic", listener::expand(quote!(), stack));
}

#[test]
fn systems() {
    let track = quote!(
        fn track(mut highest: Local<f32>, heights: Query<&Height>) {}
    );
    assert_expansion("system", system::expand(quote!(), track));
    let options = quote!(stage = Late, side = Server, after = (jump, fall), before = draw, run_if = is_running);
    assert_expansion(
        "system_options",
        system::expand(
            options,
            quote!(
                fn tidy(world: &mut World) -> Result<()> {}
            ),
        ),
    );
}
