use graftwork::prelude::*;

#[derive(Message)]
struct Changed<T: 'static>(T);

#[derive(Component)]
struct Bar;

#[listener]
impl Bar {
    #[on(Changed<u8>)]
    fn redraw(&mut self) {}
}

fn main() {}
