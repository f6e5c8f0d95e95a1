//! The module that holds what is drawn, and the binding through which meshes reach it.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Vec3, Vec4};

use super::drawing::{Drawing, placeholder};
use crate::animation::Tint;
use crate::app::Module;
use crate::asset::{AssetPath, Assets, Image};
use crate::binding::EntityMap;
use crate::ecs::{Entity, World};
use crate::render::models::posing::mark_descendants;
use crate::render::{Color, HiddenNodes, Material, Mesh, Pattern};
use crate::{Error, ErrorKind, Result, binding};

/// Further faults are not kept.
const MAX_FAULTS: usize = 256;

/// The module to which [`Mesh`] is bound, with [`Material`], `Tint` and [`HiddenNodes`] as its properties. It stays
/// outside checkpoints.
///
/// A window adds it, so a server or a bot never loads what is only drawn. It needs no display: a test can add it and
/// tick, to see that a scene's files load.
#[derive(Debug, Default)]
pub struct Renderer {
    pub(super) objects: EntityMap<Object>,
    /// Entities whose files may have changed. They are loaded later, since a binding cannot see the world's [`Assets`].
    unloaded: Vec<Entity>,
    drawings: HashMap<AssetPath, Arc<Drawing>>,
    /// The generation of the assets that those came from.
    pub(crate) generation: u64,
    faults: Vec<Error>,
}

#[derive(Debug)]
pub(super) struct Object {
    pub mesh: Mesh,
    pub material: Material,
    pub tint: Vec4,
    /// `None` for a shape, and for a model that is drawn as its placeholder.
    pub drawing: Option<Arc<Drawing>>,
    hidden_names: Vec<String>,
    /// By node, unless none is hidden.
    is_hidden: Vec<bool>,
    /// The material's texture, which overrides a model's own.
    pub image: Option<Arc<Image>>,
}

impl Renderer {
    /// The centre and the half extents of the box around what the entity is drawn with, before its transform.
    pub fn bounds(&self, entity: Entity) -> Option<(Vec3, Vec3)> {
        self.objects.get(entity).map(Object::bounds)
    }

    /// Why placeholders are drawn: each fault once, oldest first, until a file is saved. A window also shows them, and
    /// writes them to stderr.
    pub fn faults(&self) -> &[Error] {
        &self.faults
    }

    pub(crate) fn report(&mut self, fault: Error) {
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
        let mut drawing_of = |path: &AssetPath| match self.drawings.get(path) {
            Some(known) => Ok(Arc::clone(known)),
            None => {
                Drawing::load(path, assets).map(|it| Arc::clone(self.drawings.entry(path.clone()).or_insert(it.into())))
            }
        };
        let drawing = if let Mesh::Model { path } = &object.mesh { Some(drawing_of(path)) } else { None };
        let image =
            if let Pattern::Texture { path, .. } = &object.material.pattern { Some(assets.load(path)) } else { None };
        let (drawing, image) = (drawing.transpose(), image.transpose());
        let mut faults: Vec<_> =
            [drawing.as_ref().err(), image.as_ref().err()].into_iter().flatten().cloned().collect();
        object.image = if faults.is_empty() { image.unwrap_or_default() } else { Some(placeholder()) };
        object.drawing = drawing.unwrap_or_default();
        faults.extend(object.drawing.iter().flat_map(|it| &it.parts.faults).take(MAX_FAULTS).cloned());
        faults.extend(object.hide_nodes());
        faults.into_iter().for_each(|fault| self.report(fault));
    }
}

impl Object {
    pub fn bounds(&self) -> (Vec3, Vec3) {
        let of_model = self.drawing.as_ref().map(|it| (it.bounds.centre, it.bounds.half_extents));
        of_model.unwrap_or((Vec3::ZERO, self.mesh.half_extents()))
    }

    #[inline]
    pub fn hides(&self, node: usize) -> bool {
        self.is_hidden.get(node) == Some(&true)
    }

    /// Finds the hidden nodes, and returns a fault for each name that there is none of.
    fn hide_nodes(&mut self) -> Vec<Error> {
        self.is_hidden.clear();
        let (Mesh::Model { path }, [_, ..]) = (&self.mesh, &self.hidden_names[..]) else {
            let message = "`HiddenNodes` is on an entity whose mesh is a shape; put it on the one with the model";
            return self.hidden_names.first().map(|_| Error::new(ErrorKind::Missing, message)).into_iter().collect();
        };
        let Some(figure) = self.drawing.as_ref().map(|it| &it.figure) else { return Vec::new() };
        self.is_hidden.extend(figure.nodes().iter().map(|node| self.hidden_names.contains(&node.name)));
        mark_descendants(figure.nodes(), &mut self.is_hidden);
        let unknown = self.hidden_names.iter().filter_map(|name| figure.node(name, "node").err()).take(MAX_FAULTS);
        unknown.map(|error| error.context(format_args!("the model `{path}`"))).collect()
    }
}

impl Module for Renderer {
    const OUTSIDE: bool = true;

    fn begin(world: &mut World) -> Result<()> {
        let (renderer, generation) = (world.resource::<Self>()?, Assets::of(world).generation());
        if renderer.unloaded.is_empty() && renderer.generation == generation {
            return Ok(());
        }
        world.resource_scope::<Self, _>(|world, renderer| {
            if std::mem::replace(&mut renderer.generation, generation) != generation {
                renderer.unloaded.extend(renderer.objects.iter().map(|(entity, _)| entity));
                renderer.drawings.clear();
                renderer.faults.clear();
            }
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
        let object = Object {
            mesh: self.clone(),
            material: Material::default(),
            tint: Vec4::ONE,
            drawing: None,
            hidden_names: Vec::new(),
            is_hidden: Vec::new(),
            image: None,
        };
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

    #[apply]
    fn set_hidden(&self, hidden: Option<&HiddenNodes>, entity: Entity, renderer: &mut Renderer) {
        renderer.edit(entity, |object| object.hidden_names = hidden.map(|it| it.0.clone()).unwrap_or_default());
    }

    #[destroy]
    fn destroy(&self, entity: Entity, renderer: &mut Renderer) {
        renderer.objects.remove(entity);
    }
}
