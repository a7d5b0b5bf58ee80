//! The JSON of a glTF file, built up as its binary part is written.

use std::io::{self, Write};
use std::path::PathBuf;

use gltf_json::animation::{Channel, Interpolation, Property, Sampler, Target};
use gltf_json::extensions::texture::{
    self as extension, TextureTransform, TextureTransformOffset, TextureTransformScale,
};
use gltf_json::image::MimeType;
use gltf_json::material::{AlphaMode, PbrBaseColorFactor, PbrMetallicRoughness, StrengthFactor};
use gltf_json::mesh::{MorphTarget, Primitive, Semantic};
use gltf_json::texture::Info;
use gltf_json::validation::Checked::Valid;
use gltf_json::{Animation, Image, Index, Mesh, Node, Root, Scene};
use serde_json::json;
use tautcloth_mesh::{Material, Texture};

use super::buffer::Buffer;
use super::{Geometry, Single, Textures};

pub(super) struct Document<'a> {
    root: Root,
    buffer: Buffer<'a>,
    textures: &'a Textures,
    /// The file of each texture that is written.
    pictures: Vec<PathBuf>,
    /// Each material that is written, and whether it has texture coordinates to use.
    materials: Vec<(Material, bool)>,
}

impl<'a> Document<'a> {
    pub fn new(out: &'a mut dyn Write, textures: &'a Textures) -> Self {
        let mut root = Root::default();
        root.asset.generator = Some("tautcloth".into());
        Self {
            root,
            buffer: Buffer::new(out),
            textures,
            pictures: Vec::new(),
            materials: Vec::new(),
        }
    }

    /// Adds a mesh in the shape of the first of its `frames`. Each later one is a target, of offsets from that. Its
    /// primitives share the vertices and the targets.
    pub fn add_object(
        &mut self,
        geometry: &Geometry,
        mut frames: impl Iterator<Item = io::Result<Vec<Single>>>,
    ) -> io::Result<()> {
        let base = geometry.shape(&frames.next().ok_or(io::ErrorKind::UnexpectedEof)??);
        let MorphTarget { positions, normals, .. } = self.add_shape(&base)?;
        let uvs = geometry
            .has_uvs
            .then(|| self.buffer.add_uvs(geometry.vertices.iter().map(|vertex| vertex.uv)))
            .transpose()?;
        let attributes = [
            (Semantic::Positions, positions),
            (Semantic::Normals, normals),
            (Semantic::TexCoords(0), uvs),
        ];
        let attributes = attributes
            .iter()
            .filter_map(|(name, accessor)| Some((Valid(name.clone()), (*accessor)?)));
        let targets = frames.map(|frame| {
            let mut shape = geometry.shape(&frame?);
            shape
                .iter_mut()
                .flatten()
                .zip(base.iter().flatten())
                .for_each(|(offset, base)| *offset -= base);
            self.add_shape(&shape)
        });
        let targets = targets.collect::<io::Result<Vec<_>>>()?;
        let (mut primitives, plain) = (Vec::new(), Material::plain("plain"));
        for part in &geometry.primitives {
            let material = part.material.map_or(&plain, |at| &geometry.look.materials[at]);
            let groups = (!part.groups.is_empty()).then(|| json!({ "groups": part.groups }));
            primitives.push(Primitive {
                attributes: attributes.clone().collect(),
                indices: Some(self.buffer.add_indices(&part.indices)?),
                material: Some(self.add_material(material, geometry.has_uvs)?),
                mode: Valid(geometry.mode),
                targets: (!targets.is_empty()).then(|| targets.clone()),
                extensions: None,
                extras: groups.as_ref().map(serde_json::value::to_raw_value).transpose()?,
            });
        }
        let name = Some(geometry.object.name().to_string());
        let mesh = self.root.push(Mesh {
            name: name.clone(),
            primitives,
            weights: None,
            extensions: None,
            extras: None,
        });
        self.root.push(Node { mesh: Some(mesh), name, ..Node::default() });
        Ok(())
    }

    /// Adds the animation through `times`. Returns the text, padded to whole words, and the binary length.
    pub fn finish(self, times: &[f32]) -> io::Result<(String, usize)> {
        let Self { mut root, mut buffer, .. } = self;
        let nodes = Vec::from_iter((0..root.nodes.len() as u32).map(Index::new));
        if times.len() > 1 && !nodes.is_empty() {
            root.push(animation(&mut buffer, times, &nodes)?);
        }
        if !nodes.is_empty() {
            root.scene =
                Some(root.push(Scene { nodes, name: None, extensions: None, extras: None }));
            root.push(gltf_json::Buffer {
                byte_length: buffer.length.into(),
                name: None,
                uri: None,
                extensions: None,
                extras: None,
            });
        }
        root.extensions_used.extend(root.images.first().map(|_| "KHR_texture_transform".into()));
        (root.buffer_views, root.accessors) = (buffer.views, buffer.accessors);
        let text = root.to_string()?;
        let padding = " ".repeat(text.len().next_multiple_of(4) - text.len());
        Ok((text + &padding, buffer.length))
    }

    /// Adds the positions of a `shape`, and its normals if it has any.
    fn add_shape(&mut self, shape: &[Vec<Single>]) -> io::Result<MorphTarget> {
        let mut each = shape.iter().map(|vectors| self.buffer.add_vectors(vectors));
        Ok(MorphTarget {
            positions: each.next().transpose()?,
            normals: each.next().transpose()?,
            tangents: None,
        })
    }

    /// Adds a `material`, unless an equal one is there. A texture takes the place of its colour.
    fn add_material(
        &mut self,
        material: &Material,
        has_uvs: bool,
    ) -> io::Result<Index<gltf_json::Material>> {
        let Material { name, colour, opacity, roughness, metallic, texture } = material;
        let texture = texture.as_ref().filter(|_| has_uvs);
        let entry = (material.clone(), texture.is_some());
        if let Some(index) = self.materials.iter().position(|other| *other == entry) {
            return Ok(Index::new(index as u32));
        }
        self.materials.push(entry);
        let base_color_texture =
            texture.map(|texture| self.add_texture(texture)).transpose()?.flatten();
        let [red, green, blue] = if base_color_texture.is_some() { [1.0; 3] } else { *colour };
        Ok(self.root.push(gltf_json::Material {
            name: Some(name.clone()),
            double_sided: true,
            alpha_mode: Valid(if *opacity < 1.0 { AlphaMode::Blend } else { AlphaMode::Opaque }),
            pbr_metallic_roughness: PbrMetallicRoughness {
                base_color_factor: PbrBaseColorFactor(
                    [red, green, blue, *opacity].map(|part| part as f32),
                ),
                base_color_texture,
                roughness_factor: StrengthFactor(*roughness as f32),
                metallic_factor: StrengthFactor(*metallic as f32),
                ..Default::default()
            },
            ..Default::default()
        }))
    }

    /// Adds the picture of a `texture` once, unless it could not be read.
    fn add_texture(
        &mut self,
        Texture { path, scale, offset: [u, v], .. }: &Texture,
    ) -> io::Result<Option<Info>> {
        let Some((kind, bytes)) = self.textures.get(path) else { return Ok(None) };
        let index =
            self.pictures.iter().position(|other| other == path).unwrap_or(self.pictures.len());
        if index == self.pictures.len() {
            let (buffer_view, mime_type) =
                (Some(self.buffer.add_bytes(bytes, None)?), Some(MimeType(kind.to_string())));
            let source = self.root.push(Image {
                buffer_view,
                mime_type,
                name: None,
                uri: None,
                extensions: None,
                extras: None,
            });
            self.root.push(gltf_json::Texture {
                source,
                name: None,
                sampler: None,
                extensions: None,
                extras: None,
            });
            self.pictures.push(path.clone());
        }
        // In glTF, v runs down from the top of the picture.
        let tiling = TextureTransform {
            scale: TextureTransformScale(scale.map(|part| part as f32)),
            offset: TextureTransformOffset([*u as f32, (1.0 - v - scale[1]) as f32]),
            tex_coord: Some(0),
            ..Default::default()
        };
        let extensions = Some(extension::Info { texture_transform: Some(tiling) });
        Ok(Some(Info { index: Index::new(index as u32), tex_coord: 0, extensions, extras: None }))
    }
}

/// The animation that gives each target of the `nodes` all the weight at its own time.
fn animation(buffer: &mut Buffer, times: &[f32], nodes: &[Index<Node>]) -> io::Result<Animation> {
    let (input, output) = (buffer.add_times(times)?, buffer.add_weights(times.len() - 1)?);
    let sampler = Sampler {
        input,
        output,
        interpolation: Valid(Interpolation::Linear),
        extensions: None,
        extras: None,
    };
    let channel = |&node| {
        let target = Target {
            node,
            path: Valid(Property::MorphTargetWeights),
            extensions: None,
            extras: None,
        };
        Channel { sampler: Index::new(0), target, extensions: None, extras: None }
    };
    let channels = nodes.iter().map(channel).collect();
    Ok(Animation {
        name: Some("shot".into()),
        samplers: vec![sampler],
        channels,
        extensions: None,
        extras: None,
    })
}
