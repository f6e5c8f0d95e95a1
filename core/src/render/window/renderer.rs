//! The module that holds what is drawn, and the binding through which meshes reach it.

use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::figure::{Figure, placeholder};
use crate::animation::Tint;
use crate::app::Module;
use crate::asset::{Assets, Image};
use crate::binding::EntityMap;
use crate::ecs::{Entity, World};
use crate::render::{Color, Material, Mesh, Pattern};
use crate::{Error, Result, binding};

/// Further faults are not kept.
const MAX_FAULTS: usize = 256;

/// The module to which [`Mesh`] is bound, with [`Material`] and `Tint` as its properties. It stays outside checkpoints.
///
/// A window adds it, so a server or a bot never loads what is only drawn. It needs no display: a test can add it and
/// tick, to see that a scene's files load.
#[derive(Debug, Default)]
pub struct Renderer {
    pub(super) objects: EntityMap<Object>,
    /// Their files may have changed, and a binding cannot see the world's [`Assets`].
    unloaded: Vec<Entity>,
    faults: Vec<Error>,
}

#[derive(Debug)]
pub(super) struct Object {
    pub mesh: Mesh,
    pub material: Material,
    pub tint: Vec4,
    /// `None` for a shape, and for a model that is drawn as its placeholder.
    pub figure: Option<Arc<Figure>>,
    /// Goes before a model's own.
    pub image: Option<Arc<Image>>,
}

impl Renderer {
    /// The centre and the half extents of the box around what the entity is drawn with, before its transform.
    pub fn bounds(&self, entity: Entity) -> Option<(Vec3, Vec3)> {
        self.objects.get(entity).map(Object::bounds)
    }

    /// Why placeholders are drawn: each fault once, oldest first. A window also shows them, and writes them to stderr.
    pub fn faults(&self) -> &[Error] {
        &self.faults
    }

    pub(super) fn report(&mut self, fault: Error) {
        if self.faults.len() < MAX_FAULTS && !self.faults.contains(&fault) {
            self.faults.push(fault);
        }
    }

    fn edit(&mut self, entity: Entity, edit: impl FnOnce(&mut Object)) {
        self.objects.get_mut(entity).map(edit);
        self.unloaded.push(entity);
    }

    fn load(&mut self, entity: Entity, assets: &Assets) {
        let Some(object) = self.objects.get_mut(entity) else { return };
        let figure = if let Mesh::Model { path } = &object.mesh { Some(assets.load::<Figure>(path)) } else { None };
        let image =
            if let Pattern::Texture { path, .. } = &object.material.pattern { Some(assets.load(path)) } else { None };
        let (figure, image) = (figure.transpose(), image.transpose());
        let mut faults: Vec<_> = [figure.as_ref().err(), image.as_ref().err()].into_iter().flatten().cloned().collect();
        object.image = if faults.is_empty() { image.unwrap_or_default() } else { Some(placeholder()) };
        object.figure = figure.unwrap_or_default();
        faults.extend(object.figure.iter().flat_map(|figure| &figure.faults).cloned());
        faults.into_iter().for_each(|fault| self.report(fault));
    }
}

impl Object {
    pub fn bounds(&self) -> (Vec3, Vec3) {
        self.figure.as_ref().map_or((Vec3::ZERO, self.mesh.half_extents()), |it| (it.centre, it.half_extents))
    }
}

impl Module for Renderer {
    const OUTSIDE: bool = true;

    fn begin(world: &mut World) -> Result<()> {
        if world.resource::<Self>()?.unloaded.is_empty() {
            return Ok(());
        }
        world.resource_scope::<Self, _>(|world, renderer| {
            while let Some(entity) = renderer.unloaded.pop() {
                renderer.load(entity, Assets::of(world));
            }
        })
    }
}

#[binding(module = Renderer)]
impl Mesh {
    #[make]
    fn make(&self, entity: Entity, renderer: &mut Renderer) {
        let object =
            Object { mesh: self.clone(), material: Material::default(), tint: Vec4::ONE, figure: None, image: None };
        renderer.objects.insert(entity, object);
    }

    #[apply]
    fn reshape(&self, mesh: &Self, entity: Entity, renderer: &mut Renderer) {
        renderer.edit(entity, |object| object.mesh = mesh.clone());
    }

    #[apply]
    fn set_material(&self, material: Option<&Material>, entity: Entity, renderer: &mut Renderer) {
        let unpainted =
            || if matches!(self, Self::Model { .. }) { Material::new(Color::WHITE) } else { Material::default() };
        renderer.edit(entity, |object| object.material = material.cloned().unwrap_or_else(unpainted));
    }

    #[apply]
    fn set_tint(&self, tint: Option<&Tint>, entity: Entity, renderer: &mut Renderer) {
        if let Some(object) = renderer.objects.get_mut(entity) {
            object.tint = tint.map_or(Vec4::ONE, |tint| tint.0);
        }
    }

    #[destroy]
    fn destroy(&self, entity: Entity, renderer: &mut Renderer) {
        renderer.objects.remove(entity);
    }
}
