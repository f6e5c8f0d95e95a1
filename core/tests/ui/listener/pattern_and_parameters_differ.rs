use graftwork::prelude::*;

#[derive(Component)]
struct Health(i32);

#[derive(Message)]
struct Damage;

#[derive(Message)]
enum Msg {
    Heal(i32),
}

#[listener]
impl Health {
    #[on(Msg::Heal(amount))]
    fn renamed(&mut self, _points: &i32) {}

    #[on(Msg::Heal(amount))]
    fn by_value(&mut self, amount: i32) {
        self.0 += amount;
    }

    #[on(Msg::Heal(_) | Damage)]
    fn both(&mut self) {}
}

fn main() {}
