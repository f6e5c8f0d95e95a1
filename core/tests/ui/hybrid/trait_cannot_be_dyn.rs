use graftwork::prelude::*;

#[hybrid_component]
trait Placed: Clone {
    const LIMIT: f32;
    type Unit;
    fn new() -> u8;
    fn lift<T: Into<f32>>(&mut self, by: T);
    fn twin(&self) -> Self;
}

fn main() {
    World::new().query::<&dyn Placed>();
}
