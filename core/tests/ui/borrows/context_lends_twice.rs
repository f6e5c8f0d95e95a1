use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[listener]
impl Health {
    #[on]
    fn damage(&mut self, _: &Damage, cx: &mut Context) {
        let first = cx.get_mut::<Health>(Entity::PLACEHOLDER).unwrap();
        let second = cx.get::<Health>(Entity::PLACEHOLDER).unwrap();
        first.0 = second.0;
    }
}

fn main() {}
