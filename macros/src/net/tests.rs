use quote::quote;

use crate::support::snapshot::assert_expansion;

#[test]
fn replicate_with_every_option() {
    let item = quote! {
        struct Turret {
            #[base]
            node: Node,
            #[replicate(step = 0.01, interpolate)]
            angle: f32,
            #[replicate(owner_only)]
            ammunition: u16,
            #[replicate(skip)]
            heat: f32,
        }
    };
    assert_expansion("replicate_struct", super::replicate(item));
}

#[test]
fn replicate_an_enum() {
    let item = quote!(
        enum Mood {
            Calm,
            Chasing(Entity),
            Fleeing {
                #[replicate(step = 1)]
                from: Vec3,
            },
        }
    );
    assert_expansion("replicate_enum", super::replicate(item));
}

#[test]
fn input_with_every_option() {
    let item = quote! {
        struct Controls {
            #[input(range = -1..=1)]
            x: i8,
            #[input(range = -1.0..=1.0, step = 1.0 / 128.0)]
            stick: Vec2,
            jump: bool,
        }
    };
    assert_expansion("input", super::input(item));
}
