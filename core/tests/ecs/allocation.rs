use graftwork::ecs::Checkpoint;
use graftwork::prelude::*;

use crate::types::*;

#[derive(Component, Clone)]
#[component(sparse)]
struct Dazed;

#[derive(Component, Clone)]
struct Fuse(u32);

#[derive(Component, Clone)]
struct Ears(u32);

#[derive(Message, Clone)]
struct Bang(u32);

#[derive(Message, Clone)]
struct Echo;

#[listener]
impl Ears {
    #[on]
    fn bang(&mut self, bang: &Bang, cx: &mut Context) {
        self.0 += bang.0;
        cx.send_after(3, To::Me, Echo);
    }

    #[on]
    fn echo(&mut self, _: &Echo) {
        self.0 += 1;
    }
}

fn burn(fuses: Query<(Entity, &mut Fuse)>, mut commands: Commands) {
    for (entity, fuse) in fuses {
        fuse.0 -= 1;
        match fuse.0 {
            3 => commands.insert(entity, (Wind(1.0), Dazed)),
            2 => commands.remove::<Dazed>(entity),
            1 => commands.remove::<Wind>(entity),
            0 => {
                commands.despawn(entity);
                commands.spawn((body(0.0), Fuse(5)));
                commands.send(None, To::All, Bang(10));
            }
            _ => {}
        }
    }
}

fn lift(mut placed: Query<&mut dyn Placed>, mailbox: Mailbox) {
    placed.for_each(|placed| placed.lift(mailbox.read::<Bang>().len() as f32));
}

fn notice(moved: Query<&Node, Changed<Node>>) {
    assert!(moved.iter().count() > 0);
}

#[test]
fn a_steady_tick_with_spawns_commands_messages_and_rewinds_allocates_nothing() {
    let mut app = App::new();
    app.add_system(burn).add_system(lift).add_system(notice);
    app.world_mut().spawn_batch((0..50).map(|number| (body(0.0), Fuse(number % 5 + 4))));
    let listener = app.world_mut().spawn(Ears(0));
    let mut checkpoint = Checkpoint::default();
    let mut run = |app: &mut App| {
        for _ in 0..20 {
            app.checkpoint_into(&mut checkpoint).unwrap();
            app.tick().unwrap();
            app.restore(&checkpoint).unwrap();
            app.tick().unwrap();
        }
        app.world().get::<Ears>(listener).unwrap().0
    };
    let (before, mut after) = ([run(&mut app), run(&mut app)][1], 0);
    assert_eq!(allocation_counter::measure(|| after = run(&mut app)).count_total, 0);
    // Ten bangs a tick, each with its echo.
    assert_eq!(after - before, 20 * 10 * 11);
}
