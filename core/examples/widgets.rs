//! Binds a small object-oriented widget library, whose types inherit three `#[base]` levels deep.
//!
//! Run it with `cargo run -p graftwork --example widgets`.

use graftwork::prelude::*;
use toolkit::{Id, Toolkit};

/// The library. It knows nothing of entities.
mod toolkit {
    use std::collections::BTreeMap;

    #[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
    pub struct Id(u32);

    #[derive(Default)]
    pub struct Object {
        pub class: &'static str,
        pub position: (u32, u32),
        pub size: (u32, u32),
        pub color: &'static str,
        pub title: String,
        pub question: Option<String>,
    }

    #[derive(Default)]
    pub struct Toolkit {
        objects: BTreeMap<Id, Object>,
        created: u32,
    }

    impl Toolkit {
        pub fn create(&mut self, class: &'static str) -> Id {
            self.created += 1;
            self.objects.insert(Id(self.created), Object { class, ..Object::default() });
            Id(self.created)
        }

        pub fn delete(&mut self, id: Id) {
            self.objects.remove(&id);
        }

        pub fn object(&self, id: Id) -> &Object {
            &self.objects[&id]
        }

        pub fn object_mut(&mut self, id: Id) -> &mut Object {
            self.objects.get_mut(&id).expect("it has not been deleted")
        }

        /// Widens whatever is too narrow for its text.
        pub fn lay_out(&mut self) {
            for object in self.objects.values_mut() {
                let letters = object.title.len().max(object.question.as_ref().map_or(0, String::len));
                object.size.0 = object.size.0.max(8 * letters as u32);
            }
        }

        pub fn print(&self) {
            for Object { class, position, size, color, title, question } in self.objects.values() {
                println!("  {color} {class} {title:?} at {position:?}, size {size:?}, asking {question:?}");
            }
        }
    }
}

impl Module for Toolkit {
    fn work(&mut self, _dt: f32) {
        self.lay_out();
    }
}

// The properties.

#[derive(Component, Clone, PartialEq)]
struct Position(u32, u32);

#[derive(Component, Clone, Debug, PartialEq)]
struct Size(u32, u32);

#[derive(Component, Clone, PartialEq)]
struct Color(&'static str);

#[derive(Component, Clone, PartialEq)]
struct Title(String);

#[derive(Component, Clone, PartialEq)]
struct Question(String);

// The main components: Dialog is a Window, which is a Panel, which is a Widget.

#[hybrid_component]
#[derive(Default)]
struct Widget {
    id: Id,
}

#[binding(module = Toolkit)]
impl Widget {
    #[make]
    fn make(&mut self, toolkit: &mut Toolkit) {
        self.id = toolkit.create("widget");
    }

    #[apply]
    fn set_position(&self, position: &Position, toolkit: &mut Toolkit) {
        toolkit.object_mut(self.id).position = (position.0, position.1);
    }

    #[apply]
    fn set_size(&self, size: &Size, toolkit: &mut Toolkit) {
        toolkit.object_mut(self.id).size = (size.0, size.1);
    }

    #[read]
    fn size(&self, toolkit: &Toolkit) -> Size {
        let (width, height) = toolkit.object(self.id).size;
        Size(width, height)
    }

    #[destroy]
    fn destroy(&self, toolkit: &mut Toolkit) {
        toolkit.delete(self.id);
    }
}

#[hybrid_component]
#[derive(Default)]
struct Panel {
    #[base]
    widget: Widget,
}

#[binding(module = Toolkit)]
impl Panel {
    #[apply]
    fn set_color(&self, color: &Color, toolkit: &mut Toolkit) {
        toolkit.object_mut(self.id).color = color.0;
    }
}

#[hybrid_component]
#[derive(Default)]
struct Window {
    #[base]
    panel: Panel,
}

#[binding(module = Toolkit)]
impl Window {
    /// Replaces the widget's, for dialogs too.
    #[make]
    fn make(&mut self, toolkit: &mut Toolkit) {
        self.id = toolkit.create("window");
    }

    #[apply]
    fn set_title(&self, title: &Title, toolkit: &mut Toolkit) {
        toolkit.object_mut(self.id).title.clone_from(&title.0);
    }
}

#[hybrid_component]
#[derive(Default)]
struct Dialog {
    #[base]
    window: Window,
}

#[binding(module = Toolkit)]
impl Dialog {
    #[apply]
    fn set_question(&self, question: Option<&Question>, toolkit: &mut Toolkit) {
        toolkit.object_mut(self.id).question = question.map(|question| question.0.clone());
    }
}

fn main() -> graftwork::Result<()> {
    let mut app = App::new();
    app.add_module(Toolkit::default());
    let world = app.world_mut();
    world.spawn((Panel::default(), Position(0, 0), Size(640, 480), Color("grey")));
    let dialog =
        world.spawn((Dialog::default(), Position(200, 150), Size(100, 80), Color("white"), Title("Quit".into())));
    show(&mut app, "Two objects are made, each with the properties of all its bases")?;

    app.world_mut().insert(dialog, Question("Save before leaving?".into()))?;
    show(&mut app, "One property is applied, and the library widens the dialog")?;
    println!("  and its component is now {:?}", app.world().get::<Size>(dialog)?);

    app.world_mut().despawn(dialog)?;
    show(&mut app, "The object goes with its entity")
}

fn show(app: &mut App, what: &str) -> graftwork::Result<()> {
    app.tick()?;
    println!("{what}:");
    app.world().resource::<Toolkit>()?.print();
    Ok(())
}
