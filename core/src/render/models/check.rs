//! Finds the faults that drawing a world would report. Without the `render` feature, an image is not decoded, and only
//! its file is looked for.

use std::collections::{BTreeMap, HashSet};

use super::nodes::parent_of;
use super::{HiddenNodes, ModelAnimator, OnBone, Shown};
use crate::asset::gltf::Picture;
use crate::asset::{AssetPath, Assets};
use crate::ecs::{Entity, World};
use crate::render::{Material, Mesh, Pattern};
use crate::{Error, Result};

/// Each fault, by the path or the name that a scene gives for what is at fault.
pub(crate) fn faults(world: &World) -> BTreeMap<String, Error> {
    let (assets, mut faults, mut seen) = (Assets::of(world), BTreeMap::new(), HashSet::new());
    let mut note = |text: &str, fault: Option<Error>| faults.extend(fault.map(|fault| (text.to_owned(), fault)));
    for mesh in world.view::<&Mesh>() {
        if let Mesh::Model { path } = mesh
            && seen.insert(path)
        {
            note(path.as_str(), check_model(path, assets).err());
        }
    }
    for material in world.view::<&Material>() {
        if let Pattern::Texture { path, .. } = &material.pattern {
            note(path.as_str(), check_picture(&Picture::File(path.clone()), assets).err());
        }
    }
    // A model that cannot be loaded has been noted above.
    let lacks_model = |entity| super::model_of(world, entity).is_none();
    for (entity, animator) in world.view::<(Entity, &ModelAnimator)>() {
        match Shown::of(world, entity) {
            Ok(shown) => (animator.tracks.iter().flat_map(|track| shown.faults_of(&track.playback)))
                .for_each(|(name, fault)| note(name, Some(fault))),
            Err(error) => note("ModelAnimator", Some(error).filter(|_| lacks_model(entity))),
        }
    }
    for (entity, HiddenNodes(names)) in world.view::<(Entity, &HiddenNodes)>() {
        for (shown, name) in Shown::of(world, entity).iter().flat_map(|it| names.iter().map(move |name| (it, name))) {
            note(name, shown.figure.node(name, "node").err().map(|error| shown.blame(error)));
        }
    }
    for (entity, OnBone(name)) in world.view::<(Entity, &OnBone)>() {
        note(name, parent_of(world, entity).and_then(|parent| Shown::of(world, parent)?.bone(name)).err());
    }
    faults
}

fn check_model(path: &AssetPath, assets: &Assets) -> Result<()> {
    let figure = assets.figure(path)?;
    if let Some(omission) = figure.gltf.omissions.first() {
        return Err(omission.clone().context(format_args!("the model `{path}`")));
    }
    let primitives = figure.nodes().iter().flat_map(|node| figure.gltf.primitives(node));
    let used: HashSet<_> =
        primitives.flat_map(|it| figure.gltf.surfaces[it.surface].textures).flatten().map(|it| it.picture).collect();
    let mut pictures = figure.gltf.pictures.iter().enumerate().filter(|(index, _)| used.contains(index));
    let checked = pictures.try_for_each(|(_, picture)| check_picture(picture, assets));
    checked.map_err(|error| error.context(format_args!("a texture of the model `{path}`")))
}

#[cfg(feature = "render")]
fn check_picture(picture: &Picture, assets: &Assets) -> Result<()> {
    picture.image(assets).map(drop)
}

#[cfg(not(feature = "render"))]
fn check_picture(picture: &Picture, assets: &Assets) -> Result<()> {
    match picture {
        Picture::File(path) => {
            assets.file(path).map(drop).map_err(|error| error.context(format_args!("cannot load the texture `{path}`")))
        }
        Picture::Embedded(_) => Ok(()),
        Picture::Faulty(error) => Err(error.clone()),
    }
}
