//! Text, bars and images over the picture.

use std::fmt::Display;

use glam::Vec2;

use super::Color;
use crate::asset::AssetPath;
use crate::ecs::Entity;
use crate::input::text::{self, append};
use crate::{Resource, Result};

/// The text, bars and images of this frame. It starts each frame empty, and `Draw` systems fill it.
///
/// Lines with the same [`Anchor`] stack on one panel, in the order given, and their values line up as a table.
///
/// ```
/// use graftwork::render::{Anchor, Color, Hud};
///
/// let mut hud = Hud::default();
/// hud.line(Anchor::TopRight, "Score").set_value(120).set_color(Color::rgb(255, 210, 70));
/// assert_eq!(hud.lines()[0].value(), "120");
/// ```
#[derive(Debug, Default, Resource)]
#[resource(outside)]
pub struct Hud {
    /// Those past `used` are kept for their strings' memory.
    lines: Vec<HudLine>,
    used: usize,
    images: Vec<HudImage>,
}

/// An image of the [`Hud`], such as a crosshair. It has no panel, and lies beneath the lines.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct HudImage {
    /// Where it goes.
    pub anchor: Anchor,
    /// A PNG, JPEG or WebP file among the game's assets.
    pub path: AssetPath,
    /// In pixels of a window 720 high. Its width keeps the file's proportions.
    pub height: f32,
    /// How far right and down of its anchor it is, in the same pixels.
    pub offset: Vec2,
    /// What its pixels are multiplied by.
    pub color: Color,
}

/// Where a line of the [`Hud`] goes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Anchor {
    /// The top left corner.
    TopLeft,
    /// The middle of the top edge.
    Top,
    /// The top right corner.
    TopRight,
    /// The middle of the left edge.
    Left,
    /// The middle of the window.
    Center,
    /// The middle of the right edge.
    Right,
    /// The bottom left corner.
    BottomLeft,
    /// The middle of the bottom edge.
    Bottom,
    /// The bottom right corner.
    BottomRight,
    /// Below the top edge, with no panel: for an announcement in large letters.
    Banner,
    /// Over an entity's mesh, as a name tag. It is left out while the entity is out of view, or gone.
    Above(Entity),
}

/// The part that a line plays in its panel.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum LineStyle {
    /// An ordinary line.
    #[default]
    Plain,
    /// The head of a table: fainter, and ruled off.
    Heading,
    /// Stands out on a band of its colour.
    Highlight,
}

/// One line of the [`Hud`].
///
/// Its text may come from a player: control characters show as `�`, and it ends after [`MAX_CHARS`](Self::MAX_CHARS).
#[derive(Debug)]
pub struct HudLine {
    anchor: Anchor,
    text: String,
    /// Each value follows a tab, which no value can hold.
    values: String,
    color: Color,
    size: f32,
    style: LineStyle,
    bar: Option<f32>,
    #[cfg_attr(not(all(feature = "render", feature = "physics")), allow(dead_code))]
    hides_behind_walls: bool,
}

impl Hud {
    /// Adds a line of white text.
    pub fn line(&mut self, anchor: Anchor, text: impl Display) -> &mut HudLine {
        if self.used == self.lines.len() {
            self.lines.push(HudLine {
                anchor,
                text: String::new(),
                values: String::new(),
                color: Color::WHITE,
                size: 0.0,
                style: LineStyle::Plain,
                bar: None,
                hides_behind_walls: false,
            });
        }
        let line = &mut self.lines[self.used];
        self.used += 1;
        (line.anchor, line.bar, line.hides_behind_walls) = (anchor, None, false);
        line.text.clear();
        line.values.clear();
        append(&mut line.text, text);
        line.set_color(Color::WHITE).set_size(HudLine::DEFAULT_SIZE).set_style(LineStyle::Plain)
    }

    /// Adds a line with a bar after its text, filled by a `share` from 0 to 1 in the line's colour.
    pub fn bar(&mut self, anchor: Anchor, text: impl Display, share: f32) -> &mut HudLine {
        let line = self.line(anchor, text);
        line.bar = Some(if share > 0.0 { share.min(1.0) } else { 0.0 });
        line
    }

    /// Adds an image that is `height` high.
    ///
    /// # Errors
    /// If `path` is not an [`AssetPath`]. A file that cannot be loaded is a fault of the window's.
    pub fn image(&mut self, anchor: Anchor, path: &str, height: f32) -> Result<&mut HudImage> {
        Ok(self.images.push_mut(HudImage {
            anchor,
            path: path.parse()?,
            height,
            offset: Vec2::ZERO,
            color: Color::WHITE,
        }))
    }

    /// The images of this frame so far.
    pub fn images(&self) -> &[HudImage] {
        &self.images
    }

    /// The lines of this frame so far.
    pub fn lines(&self) -> &[HudLine] {
        &self.lines[..self.used]
    }

    pub(super) fn clear(&mut self) {
        self.used = 0;
        self.images.clear();
    }
}

impl HudLine {
    /// The most characters that a text or a value shows.
    pub const MAX_CHARS: usize = text::MAX_CHARS;
    const DEFAULT_SIZE: f32 = 18.0;

    /// Gives it one more column, aligned to the right: a score beside a name.
    pub fn set_value(&mut self, value: impl Display) -> &mut Self {
        self.values.clear();
        self.add_value(value)
    }

    /// Adds a further column, aligned to the right.
    pub fn add_value(&mut self, value: impl Display) -> &mut Self {
        self.values.push('\t');
        append(&mut self.values, value);
        self
    }

    /// Makes it a heading, or highlights it.
    pub fn set_style(&mut self, style: LineStyle) -> &mut Self {
        self.style = style;
        self
    }

    /// Sets the colour of all its columns. A panel fades with the most solid of its lines.
    pub fn set_color(&mut self, color: Color) -> &mut Self {
        self.color = color;
        self
    }

    /// Sets the height of the letters, from 6 to 120, in pixels of a window 720 high. It is 18 otherwise.
    pub fn set_size(&mut self, size: f32) -> &mut Self {
        self.size = if size.is_nan() { Self::DEFAULT_SIZE } else { size.clamp(6.0, 120.0) };
        self
    }

    /// Leaves a name tag out while a fixed collider lies between the camera and both its entity and the tag.
    #[cfg(feature = "physics")]
    pub fn hide_behind_walls(&mut self) -> &mut Self {
        self.hides_behind_walls = true;
        self
    }

    /// Whether a wall hides this name tag. `top_of` gives the point over an entity at which its tag stands.
    #[cfg(feature = "render")]
    #[cfg_attr(not(feature = "physics"), expect(unused_variables))]
    pub(crate) fn is_hidden(&self, world: &crate::ecs::World, top_of: impl Fn(Entity) -> Option<glam::Vec3>) -> bool {
        #[cfg(feature = "physics")]
        if let (true, Anchor::Above(entity)) = (self.hides_behind_walls, self.anchor)
            && let (Ok(camera), Ok(physics)) =
                (world.resource::<super::Camera>(), world.resource::<crate::physics::Physics>())
        {
            let walls = crate::physics::CastFilter::default().without(entity).fixed();
            let mut ways = [world.drawn_transform(entity).map(|it| it.position), top_of(entity)]
                .into_iter()
                .flatten()
                .map(|it| it - camera.position);
            return ways.all(|way| physics.cast_ray(camera.position, way, way.length(), walls).is_some());
        }
        false
    }

    /// Where it goes.
    pub fn anchor(&self) -> Anchor {
        self.anchor
    }

    /// The first column.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The second column; empty if there is none.
    pub fn value(&self) -> &str {
        self.values().next().unwrap_or_default()
    }

    /// All columns but the first.
    pub fn values(&self) -> impl Iterator<Item = &str> {
        self.values.split('\t').skip(1)
    }

    /// How full its bar is, if it has one.
    pub fn bar(&self) -> Option<f32> {
        self.bar
    }

    /// The part that it plays in its panel.
    pub fn style(&self) -> LineStyle {
        self.style
    }

    /// Its colour.
    pub fn color(&self) -> Color {
        self.color
    }

    /// The height of its letters.
    pub fn size(&self) -> f32 {
        self.size
    }
}

#[cfg(all(test, feature = "render", feature = "physics"))]
mod tests {
    use glam::Vec3;

    use super::*;
    use crate::app::App;
    use crate::physics::{Collider, Physics, RigidBody};
    use crate::render::Camera;
    use crate::spatial::Transform;

    #[test]
    fn a_tag_hides_behind_a_wall_if_it_is_asked_to_and_not_behind_a_fence_or_a_body() {
        let (mut app, mut hud) = (App::new(), Hud::default());
        let world = app.add_module(Physics::default()).world_mut();
        world.insert_resource(Camera { position: Vec3::new(0.0, 1.0, 10.0), ..Camera::default() });
        let people = [-8.0, 0.0, 8.0].map(|x| world.spawn((Transform::from_xyz(x, 1.0, 0.0), Collider::ball(0.5))));
        let block = |x, height| (Transform::from_xyz(x, 0.0, 5.0), Collider::cuboid(Vec3::new(1.0, height, 0.2)));
        let [_wall, _fence, lorry] = [block(-4.0, 3.0), block(0.0, 1.2), block(4.0, 3.0)].map(|it| world.spawn(it));
        world.insert(lorry, RigidBody::kinematic()).unwrap();
        app.tick().unwrap();
        people.iter().for_each(|&person| _ = hud.line(Anchor::Above(person), "").hide_behind_walls());
        hud.line(Anchor::Above(people[0]), "");
        let top_of = |entity| Some(app.world().drawn_transform(entity)?.position + Vec3::Y);
        let hidden: Vec<_> = hud.lines().iter().map(|line| line.is_hidden(app.world(), top_of)).collect();
        assert_eq!(hidden, [true, false, false, false]);
    }
}
