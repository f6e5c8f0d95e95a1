//! What is on the graphics card. Vertices and images go there once, and stay for as long as their assets do.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use macroquad::miniquad::{BufferId, BufferSource, BufferType, BufferUsage, RenderingBackend, TextureId};

use super::device::Texture;
use super::draw_list::Instance;
use super::drawing::{Geometry, Part};
use super::programs::ATTRIBUTES;
use crate::asset::Image;
use crate::asset::gltf::{Gltf, Sampler};

pub(super) struct Vertices {
    /// By their place in [`ATTRIBUTES`].
    pub attributes: [Option<BufferId>; ATTRIBUTES.len()],
    pub indices: BufferId,
    pub count: i32,
    pub morphs: Option<Texture>,
    /// `None` for a shape.
    owner: Option<Weak<Gltf>>,
}

#[derive(Default)]
pub(super) struct Uploads {
    /// By the part's number.
    vertices: HashMap<u32, Vertices>,
    /// By the image's address, which its `Weak` keeps from being reused.
    textures: HashMap<(*const Image, Sampler, bool), (Weak<Image>, Texture)>,
    /// miniquad cannot draw from the middle of a buffer of instances, so each draw call takes one. They are listed by the
    /// binary logarithm of their size, with how many this frame has taken.
    instances: HashMap<u32, (Vec<BufferId>, usize)>,
}

impl Uploads {
    pub fn begin_frame(&mut self, gpu: &mut dyn RenderingBackend) {
        self.instances.values_mut().for_each(|(_, taken)| *taken = 0);
        for (_, (_, texture)) in self.textures.extract_if(|_, (image, _)| image.strong_count() == 0) {
            gpu.delete_texture(texture.id());
        }
        for (_, gone) in self.vertices.extract_if(|_, it| it.owner.as_ref().is_some_and(|it| it.strong_count() == 0)) {
            gone.attributes.into_iter().flatten().chain([gone.indices]).for_each(|buffer| gpu.delete_buffer(buffer));
            gone.morphs.into_iter().for_each(|texture| gpu.delete_texture(texture.id()));
        }
    }

    pub fn texture(
        &mut self,
        gpu: &mut dyn RenderingBackend,
        image: &Arc<Image>,
        sampler: Sampler,
        is_color: bool,
    ) -> TextureId {
        let upload = || (Arc::downgrade(image), Texture::of_image(gpu, image, sampler, is_color));
        self.textures.entry((Arc::as_ptr(image), sampler, is_color)).or_insert_with(upload).1.id()
    }

    pub fn vertices(&mut self, gpu: &mut dyn RenderingBackend, part: &Part) -> &Vertices {
        self.vertices.entry(part.number).or_insert_with(|| upload(gpu, &part.geometry))
    }

    pub fn instances(&mut self, gpu: &mut dyn RenderingBackend, instances: &[Instance]) -> BufferId {
        let room = instances.len().next_power_of_two();
        let (buffers, taken) = self.instances.entry(room.ilog2()).or_default();
        if *taken == buffers.len() {
            buffers.push(gpu.new_buffer(
                BufferType::VertexBuffer,
                BufferUsage::Stream,
                BufferSource::empty::<Instance>(room),
            ));
        }
        let buffer = buffers[std::mem::replace(taken, *taken + 1)];
        gpu.buffer_update(buffer, BufferSource::slice(instances));
        buffer
    }
}

fn upload(gpu: &mut dyn RenderingBackend, geometry: &Geometry) -> Vertices {
    fn buffer<T>(gpu: &mut dyn RenderingBackend, values: &[T]) -> Option<BufferId> {
        (!values.is_empty())
            .then(|| gpu.new_buffer(BufferType::VertexBuffer, BufferUsage::Immutable, BufferSource::slice(values)))
    }
    let (attributes, indices, morphs, owner) = match geometry {
        Geometry::Shape(it) => {
            let (position, normal) = (buffer(gpu, &it.positions), buffer(gpu, &it.normals));
            let (across, along) = (buffer(gpu, &it.across), buffer(gpu, &it.along));
            ([position, normal, None, None, None, None, None, None, across, along], &it.indices, &[][..], None)
        }
        Geometry::Primitive { gltf, mesh, index } => {
            let it = &gltf.meshes[*mesh].primitives[*index];
            let attributes = [
                buffer(gpu, &it.positions),
                buffer(gpu, &it.normals),
                buffer(gpu, &it.tangents),
                buffer(gpu, &it.coordinates[0]),
                buffer(gpu, &it.coordinates[1]),
                buffer(gpu, &it.colors),
                buffer(gpu, &it.joints),
                buffer(gpu, &it.weights),
                None,
                None,
            ];
            (attributes, &it.indices, it.morphs.as_flattened(), Some(Arc::downgrade(gltf)))
        }
    };
    let morphs = (!morphs.is_empty()).then(|| {
        let texture = Texture::of_texels(gpu);
        texture.fill(gpu, morphs);
        texture
    });
    let buffer = gpu.new_buffer(BufferType::IndexBuffer, BufferUsage::Immutable, BufferSource::slice(indices));
    Vertices { attributes, indices: buffer, count: indices.len() as i32, morphs, owner }
}
