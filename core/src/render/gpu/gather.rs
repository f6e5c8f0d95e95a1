//! Goes through a world's meshes, and lists those that the camera or the sun can see.

use glam::{Affine3A, Mat4, Vec3, Vec4};

use super::draw_list::{CAMERA, DrawList, Instance, Style};
use super::drawing::{Bounds, Drawing, Part, grown};
use super::driver::has_graphics_card;
use super::floor::patches;
use super::lamps::{Lamps, linear};
use super::lens::Lens;
use super::programs::Features;
use super::renderer::{Object, Renderer};
use super::shadows::Shadows;
use super::shapes::{Fitted, Shapes};
use crate::animation::AmbientClip;
use crate::asset::gltf::{Alpha, Node, Primitive, Skin, Topology};
use crate::binding::EntityMap;
use crate::ecs::{Entity, With, World};
use crate::render::models::posing::Poser;
use crate::render::models::timeline::drawn_tick;
use crate::render::rigs::Rigged;
use crate::render::{Color, Invisible, Light, Material, Mesh, Particles, Pattern};
use crate::spatial::Transform;

/// The ranks of solid meshes are below this, and those of translucent ones above.
const FIRST_TRANSLUCENT: u32 = 1 << 31;

/// What a frame needs to know of its world.
pub(super) struct Stage<'a> {
    pub world: &'a World,
    pub renderer: &'a Renderer,
    pub shapes: &'a Shapes,
    pub lens: &'a Lens,
    pub seconds: f64,
    invisible: EntityMap<()>,
    /// The entities that are not drawn while the camera is inside them.
    worn: EntityMap<()>,
}

impl<'a> Stage<'a> {
    pub fn new(world: &'a World, renderer: &'a Renderer, shapes: &'a Shapes, lens: &'a Lens, seconds: f64) -> Self {
        let invisible = with_descendants(world, world.view_filtered::<Entity, With<Invisible>>().iter().collect());
        let worn =
            with_descendants(world, world.optional_resource::<Rigged>().and_then(|it| it.entity).into_iter().collect());
        Self { world, renderer, shapes, lens, seconds, invisible, worn }
    }

    /// Where the entity's own mesh is drawn and with what tint, unless it is not drawn.
    #[inline]
    fn placed(&self, entity: Entity, object: &Object) -> Option<(Transform, Vec4)> {
        let transform = self.world.drawn_transform(entity).filter(|_| !self.invisible.contains(entity))?;
        let ambient = self.world.get_optional::<AmbientClip>(entity).map(|clip| clip.sample(self.seconds));
        Some(ambient.map_or((transform, object.tint), |(offset, tint)| (transform * offset, object.tint * tint.0)))
    }

    pub fn gather_lamps(&self, lamps: &mut Lamps, poser: &mut Poser) {
        for (entity, light) in self.world.view::<(Entity, &Light)>().iter().filter(|it| !self.invisible.contains(it.0))
        {
            self.world.drawn_transform(entity).into_iter().for_each(|it| lamps.add(light, &affine(&it), self.lens));
        }
        for (entity, object) in self.renderer.objects.iter() {
            let Some(drawing) = object.drawing.as_ref().filter(|it| it.has_lights) else { continue };
            let Some((transform, _)) = self.placed(entity, object) else { continue };
            poser.pose(self.world, entity, &drawing.figure, drawn_tick(self.world, entity));
            for &(index, _) in drawing.shown.iter().filter(|it| !object.hides(it.0)) {
                let (light, place) = (&drawing.figure.nodes()[index].light, affine(&transform) * poser.places[index]);
                light.iter().for_each(|light| lamps.add_of_model(light, &place, self.lens));
            }
        }
        lamps.keep_nearest(self.lens);
    }
}

fn with_descendants(world: &World, mut waiting: Vec<Entity>) -> EntityMap<()> {
    let mut all = EntityMap::default();
    while let Some(entity) = waiting.pop() {
        if !all.contains(entity) {
            all.insert(entity, ());
            waiting.extend(world.children(entity));
        }
    }
    all
}

#[inline]
fn affine(transform: &Transform) -> Affine3A {
    Affine3A::from_scale_rotation_translation(transform.scale, transform.rotation, transform.position)
}

#[inline]
fn rows(place: &Affine3A) -> [[f32; 4]; 3] {
    let matrix = Mat4::from(*place);
    [0, 1, 2].map(|row| matrix.row(row).into())
}

/// What all parts of one entity share.
struct Look<'a> {
    object: &'a Object,
    instance: Instance,
    is_worn: bool,
}

impl Look<'_> {
    /// The area of its top, if it is a floor that a software renderer should draw in patches.
    fn area_as_floor(&self, transform: &Transform) -> Option<f32> {
        let (Mesh::Cuboid { half_extents }, false) = (&self.object.mesh, self.object.material.casts_shadow) else {
            return None;
        };
        let is_plain = self.instance.paint[3] == 1.0 && transform.scale.min_element() > 0.0;
        (is_plain && !has_graphics_card()).then(|| (half_extents * transform.scale).with_y(1.0).element_product())
    }
}

pub(super) struct Gatherer<'a, 's, 'f> {
    pub stage: &'f Stage<'a>,
    pub shadows: &'f Shadows,
    pub lamps: &'f Lamps,
    pub list: &'f mut DrawList<'a, 's>,
    /// For a software renderer: the box of each mesh that casts a shadow, grown by that shadow's soft edge.
    pub casters: Vec<Bounds>,
}

impl<'a> Gatherer<'a, '_, '_> {
    pub fn gather_meshes(&mut self, poser: &mut Poser) {
        let (stage, mut floor) = (self.stage, None::<(f32, Look<'a>, Transform)>);
        for (entity, object) in stage.renderer.objects.iter() {
            let Some((transform, tint)) = stage.placed(entity, object) else { continue };
            let instance = instance_of(&object.material, tint, stage.seconds);
            let look = Look { object, instance, is_worn: stage.worn.contains(entity) };
            match &object.drawing {
                _ if instance.paint[3] == 0.0 => {}
                None => {
                    match look.area_as_floor(&transform).filter(|&area| floor.as_ref().is_none_or(|it| area > it.0)) {
                        Some(area) => {
                            floor.replace((area, look, transform)).iter().for_each(|it| self.add_shape(&it.1, &it.2))
                        }
                        None => self.add_shape(&look, &transform),
                    }
                }
                Some(drawing) if drawing.is_posed => {
                    poser.pose(stage.world, entity, &drawing.figure, drawn_tick(stage.world, entity));
                    self.add_model(&look, drawing, &affine(&transform), Some(poser));
                }
                Some(drawing) => self.add_model(&look, drawing, &affine(&transform), None),
            }
        }
        floor.iter().for_each(|(_, look, transform)| self.add_floor(look, transform));
    }

    pub fn gather_sparks(&mut self, particles: &Particles) {
        let cube = self.stage.shapes.fit(&Mesh::Cuboid { half_extents: Vec3::ONE }, 1.0).part;
        let style =
            Style { part: cube, image: None, features: cube.features.with(Features::MATTE, !has_graphics_card()) };
        for (transform, color) in particles.sparks().filter(|(it, _)| self.stage.lens.sees(it.position, it.scale.x)) {
            let material = Material::new(color.with_alpha(u8::MAX)).with_glow(0.75);
            let (rows, size) = (rows(&affine(&transform)), [0.5, 0.5, 0.5, 0.0]);
            self.list.add(0, style, CAMERA, Instance { rows, size, ..instance_of(&material, Vec4::ONE, 0.0) });
        }
    }

    fn add_shape(&mut self, look: &Look<'a>, transform: &Transform) {
        let (part, features, bounds, instance) = self.fit_shape(look, transform);
        self.add(look, part, features, self.views(look, part, bounds), bounds, instance);
    }

    fn fit_shape(&self, look: &Look<'a>, transform: &Transform) -> (&'a Part, Features, Bounds, Instance) {
        let (mesh, scale) = (&look.object.mesh, transform.scale);
        let bounds = Bounds { centre: Vec3::ZERO, half_extents: mesh.half_extents() }.at(&affine(transform));
        let distance = self.stage.lens.eye.distance(transform.position) / scale.x.abs().max(scale.z.abs());
        let Fitted { part, size, stretch } = self.stage.shapes.fit(mesh, distance);
        let mut instance = Instance { size: (size * scale).extend(stretch * scale.y).into(), ..look.instance };
        instance.rows = rows(&affine(&transform.with_scale(Vec3::ONE)));
        // An image's rows run downwards, and a shape's surface is measured upwards.
        instance.cells[3] = if look.object.image.is_some() { -1.0 } else { 1.0 };
        let features = (part.features.with(Features::MIRRORED, scale.element_product() < 0.0))
            .with(Features::MATTE, look.object.image.is_none() && !has_graphics_card())
            .with(Features::CURVED, matches!(mesh, Mesh::Ball { .. } | Mesh::Capsule { .. }) && !has_graphics_card())
            .with(Features::LAMPS, self.lamps.may_reach(bounds))
            // A shadow hardly shows on what is translucent.
            .with(Features::SUNLIT, instance.paint[3] < 1.0 && !has_graphics_card());
        (part, features, bounds, instance)
    }

    /// Draws a cuboid as `floor` describes.
    fn add_floor(&mut self, look: &Look<'a>, transform: &Transform) {
        /// The whole top is moved this much further along its rays, which keeps it on its pixels.
        const BEHIND: f32 = 1.002;
        let (_, features, bounds, whole) = self.fit_shape(look, transform);
        let (size, eye, shapes) = (Vec3::from_slice(&whole.size), self.stage.lens.eye, self.stage.shapes);
        let cube = affine(&transform.with_scale(size));
        let Some(patches) = patches(cube, &self.casters, self.lamps.towards_sun, self.lamps.reaches()) else {
            return self.add_shape(look, transform);
        };
        let views = self.views(look, &shapes.top, bounds);
        let placed = |position, size: Vec3| Instance {
            rows: rows(&Affine3A::from_rotation_translation(transform.rotation, position)),
            size: size.extend(0.0).into(),
            ..whole
        };
        self.add(look, &shapes.tub, features, views, bounds, whole);
        for (low, high) in patches {
            let (middle, half) = ((low + high) / 2.0, (high - low) / 2.0);
            let mut patch = placed(
                cube.transform_point3(Vec3::new(middle.x, 0.0, middle.y)),
                size * Vec3::new(half.x, 1.0, half.y),
            );
            // Seen from above, the pattern runs right and towards -Z.
            patch.finish[2..].copy_from_slice(&[(low.x + 1.0) * size.x, (1.0 - high.y) * size.z]);
            let area = Bounds::between([low, high].map(|it| Vec3::new(it.x, 1.0, it.y))).at(&cube);
            self.add(
                look,
                &shapes.top,
                features.with(Features::LAMPS, self.lamps.may_reach(area)),
                views,
                bounds,
                patch,
            );
        }
        let mut behind = placed(eye + (transform.position - eye) * BEHIND, size * BEHIND);
        behind.cells[0] /= BEHIND;
        self.add(look, &shapes.top, features.with(Features::LAMPS, false) | Features::SUNLIT, views, bounds, behind);
    }

    fn add_model(&mut self, look: &Look<'a>, drawing: &'a Drawing, at: &Affine3A, poser: Option<&Poser>) {
        let (gltf, nodes) = (&drawing.figure.gltf, drawing.figure.nodes());
        // The meshes of a character usually share one skin.
        let mut last_skin: Option<(usize, Bounds, Option<f32>)> = None;
        for &(index, ref rest) in drawing.shown.iter().filter(|it| !look.object.hides(it.0)) {
            let node @ Node { mesh: Some(mesh), .. } = &nodes[index] else { continue };
            let place = at * poser.map_or(rest, |poser| &poser.places[index]);
            let weights =
                poser.map_or(&node.weights[..], |it| &it.pose.weights[node.first_weight..][..node.weights.len()]);
            for (part, primitive) in drawing.parts.by_mesh[*mesh].iter().zip(gltf.primitives(node)) {
                let skin = node.skin.filter(|_| !primitive.joints.is_empty()).zip(poser);
                let (place, bounds) = match skin {
                    Some((skin, poser)) => {
                        last_skin.take_if(|last| last.0 != skin);
                        (at, last_skin.get_or_insert_with(|| (skin, around(&gltf.skins[skin], poser).at(at), None)).1)
                    }
                    None => (&place, morphed_bounds(primitive, weights).at(&place)),
                };
                let views = self.views(look, part, bounds);
                if views == 0 {
                    continue;
                }
                let mut instance = Instance { rows: rows(place), ..look.instance };
                if let Some(((skin, poser), (.., start))) = skin.zip(last_skin.as_mut()) {
                    let joints =
                        gltf.skins[skin].joints.iter().flat_map(|it| rows(&(poser.places[it.node] * it.inverse_bind)));
                    *start = start.or_else(|| self.list.add_texels(joints));
                    let Some(start) = start else { continue };
                    instance.finish[2] = *start;
                }
                if !primitive.morphs.is_empty() {
                    let Some(start) = self.add_weights(primitive, weights) else { continue };
                    instance.finish[3] = start;
                }
                let features = (part.features.with(Features::MIRRORED, place.matrix3.determinant() < 0.0))
                    .with(Features::SKINNED, skin.is_some())
                    .with(Features::LAMPS, !self.lamps.is_empty());
                self.add(look, part, features, views, bounds, instance);
            }
        }
    }

    /// Lists each morph target that counts, by its first vertex and its weight, and then a weight of 0.
    fn add_weights(&mut self, primitive: &Primitive, weights: &[f32]) -> Option<f32> {
        let starts = (0..primitive.morph_reaches.len()).map(|target| (target * primitive.positions.len()) as f32);
        let counting = starts.zip(weights).filter(|(_, weight)| weight.is_normal());
        self.list.add_texels(counting.map(|(start, &weight)| [start, weight, 0.0, 0.0]).chain([[0.0; 4]]))
    }

    #[inline]
    fn views(&self, look: &Look<'_>, part: &Part, Bounds { centre, half_extents }: Bounds) -> u8 {
        let (radius, lens) = (half_extents.length(), self.stage.lens);
        let holds_camera = look.is_worn && (lens.eye - centre).abs().cmple(half_extents + super::lens::NEAR).all();
        let casts = look.object.material.casts_shadow
            && look.instance.paint[3] == 1.0
            && part.primitive().is_none_or(|it| it.topology == Topology::Triangles);
        u8::from(!holds_camera && lens.sees(centre, radius))
            | if casts { self.shadows.covering(centre, radius) << 1 } else { 0 }
    }

    #[inline]
    fn add(
        &mut self,
        look: &Look<'a>,
        part: &'a Part,
        mut features: Features,
        views: u8,
        bounds: Bounds,
        instance: Instance,
    ) {
        let Object { material, image, .. } = look.object;
        if material.pattern != Pattern::Plain || image.is_some() {
            features = (features.with(Features::PATTERN, image.is_none()).with(Features::OWN_ALPHA, false))
                .with(Features::MAPS[0], image.is_some())
                .with(Features::MASKED, image.is_some());
        }
        let is_translucent = instance.paint[3] < 1.0 || part.surface.alpha == Alpha::Blend;
        let rank = match is_translucent {
            // From far to near, so that each blends over those behind it.
            true => u32::MAX - bounds.centre.distance_squared(self.stage.lens.eye).abs().to_bits(),
            // The largest floor is drawn last, so that it need not be shaded where something lies on it.
            false if !material.casts_shadow => bounds.half_extents.length().to_bits() >> 23 & 0xff,
            false => 0,
        };
        debug_assert_eq!(rank >= FIRST_TRANSLUCENT, is_translucent);
        let style = Style { part, image: image.as_ref(), features: features.with(Features::BLENDED, is_translucent) };
        if views > CAMERA && !has_graphics_card() && !self.list.has_overflowed {
            // Its shadow is seldom further from it than this.
            let distance = bounds.centre.distance(self.stage.lens.eye) + 2.0 * bounds.half_extents.length();
            self.casters.push(Bounds { half_extents: bounds.half_extents + self.shadows.blur(distance), ..bounds });
        }
        if views != 0 {
            self.list.add(rank, style, views, instance);
        }
    }
}

#[inline]
fn instance_of(material: &Material, tint: Vec4, seconds: f64) -> Instance {
    let (size, contrast, is_striped) = match material.pattern {
        Pattern::Plain => (1.0, 0.0, false),
        Pattern::Checker { size, contrast } => (size, contrast, false),
        Pattern::Stripes { size, contrast } => (size, contrast, true),
        Pattern::Texture { size, .. } => (size, 0.0, false),
    };
    // Every pattern repeats after two cells, so the drift never grows beyond a float's precision.
    let drift = if material.flow == 0.0 { 0.0 } else { (seconds * f64::from(material.flow / size) % 2.0) as f32 };
    Instance {
        paint: linear(tinted(material.color, tint)).into(),
        finish: [material.glow.clamp(0.0, 1.0), contrast.clamp(0.0, 1.0), 0.0, 0.0],
        cells: [size.recip(), is_striped.into(), drift, 1.0],
        ..Instance::default()
    }
}

#[inline]
fn tinted(Color { r, g, b, a }: Color, tint: Vec4) -> Color {
    let channels = Vec4::from([r, g, b, a].map(f32::from)) * tint;
    let [r, g, b, a] = channels.to_array().map(|channel| (channel + 0.5) as u8);
    Color { r, g, b, a }
}

#[inline]
fn morphed_bounds(primitive: &Primitive, weights: &[f32]) -> Bounds {
    let reach: f32 = primitive.morph_reaches.iter().zip(weights).map(|(reach, weight)| reach * weight.abs()).sum();
    Bounds::between([primitive.corners[0] - reach, primitive.corners[1] + reach])
}

/// A box around all that the skin moves.
fn around(skin: &Skin, poser: &Poser) -> Bounds {
    let spheres = skin.joints.iter().filter_map(|joint| {
        let place = &poser.places[joint.node];
        let scale = [place.x_axis, place.y_axis, place.z_axis].map(|axis| axis.length_squared());
        Some((Vec3::from(place.translation), joint.reach? * Vec3::from(scale).max_element().sqrt()))
    });
    Bounds::between(spheres.fold([Vec3::MAX, Vec3::MIN], |all, (at, reach)| grown(grown(all, at - reach), at + reach)))
}
