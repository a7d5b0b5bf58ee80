//! The JSON of a glTF file, built up as its binary part is written.

use std::io::{self, Write};

use serde_json::{Map, Value, json};

use super::{Primitive, Single};

/// The types of components, and the uses of buffer views.
const UNSIGNED: u32 = 5125;
const FLOAT: u32 = 5126;
const VERTICES: u32 = 34962;
const INDICES: u32 = 34963;

pub(super) struct Document<'a> {
    out: &'a mut dyn Write,
    length: usize,
    views: Vec<Value>,
    accessors: Vec<Value>,
    meshes: Vec<Value>,
}

impl<'a> Document<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, length: 0, views: Vec::new(), accessors: Vec::new(), meshes: Vec::new() }
    }

    /// Adds a mesh in the shape of the first of its `frames`. Each later one is a target, of offsets from that.
    pub fn add_object(
        &mut self,
        name: &str,
        primitive: &Primitive,
        mut frames: impl Iterator<Item = io::Result<Vec<Single>>>,
    ) -> io::Result<()> {
        let base = primitive.shape(&frames.next().ok_or(io::ErrorKind::UnexpectedEof)??);
        let mut attributes = self.add_shape(&base)?;
        if !primitive.uvs.is_empty() {
            let view = self.add_view(
                primitive.uvs.as_flattened().iter().map(|it| it.to_le_bytes()),
                Some(VERTICES),
            )?;
            attributes.insert(
                "TEXCOORD_0".into(),
                self.add_accessor(view, FLOAT, "VEC2", primitive.uvs.len(), None).into(),
            );
        }
        let view =
            self.add_view(primitive.indices.iter().map(|it| it.to_le_bytes()), Some(INDICES))?;
        let indices = self.add_accessor(view, UNSIGNED, "SCALAR", primitive.indices.len(), None);
        let mut part = json!({ "attributes": attributes, "indices": indices, "mode": primitive.mode, "material": 0 });
        let targets = frames.map(|frame| {
            let mut shape = primitive.shape(&frame?);
            shape
                .iter_mut()
                .flatten()
                .zip(base.iter().flatten())
                .for_each(|(offset, base)| *offset -= base);
            self.add_shape(&shape)
        });
        let targets = targets.collect::<io::Result<Vec<_>>>()?;
        if !targets.is_empty() {
            part["targets"] = targets.into();
        }
        self.meshes.push(json!({ "name": name, "primitives": [part] }));
        Ok(())
    }

    /// Adds the animation through `times`. Returns the text, padded to whole words, and the binary length.
    pub fn finish(mut self, times: &[f32]) -> io::Result<(String, usize)> {
        let mut root = json!({ "asset": { "version": "2.0", "generator": "tautcloth" } });
        let objects = 0..self.meshes.len();
        if times.len() > 1 && !objects.is_empty() {
            let channels = objects
                .clone()
                .map(|node| json!({ "sampler": 0, "target": { "node": node, "path": "weights" } }));
            root["animations"] = json!([{ "name": "shot", "samplers": [self.add_sampler(times)?], "channels": Vec::from_iter(channels) }]);
        }
        if !objects.is_empty() {
            root["scene"] = 0.into();
            root["scenes"] = json!([{ "nodes": Vec::from_iter(objects.clone()) }]);
            root["nodes"] = objects
                .map(|mesh| json!({ "mesh": mesh, "name": self.meshes[mesh]["name"] }))
                .collect();
            root["materials"] = json!([{ "doubleSided": true, "pbrMetallicRoughness": { "metallicFactor": 0, "baseColorFactor": [0.8, 0.8, 0.8, 1] } }]);
            root["buffers"] = json!([{ "byteLength": self.length }]);
            (root["meshes"], root["accessors"], root["bufferViews"]) =
                (self.meshes.into(), self.accessors.into(), self.views.into());
        }
        let text = root.to_string();
        let padding = " ".repeat(text.len().next_multiple_of(4) - text.len());
        Ok((text + &padding, self.length))
    }

    /// At each time one target has all the weight. The weights are sparse, or they would grow with the square.
    fn add_sampler(&mut self, times: &[f32]) -> io::Result<Value> {
        let (keys, targets) = (times.len(), times.len() - 1);
        let view = self.add_view(times.iter().map(|time| time.to_le_bytes()), None)?;
        let input =
            self.add_accessor(view, FLOAT, "SCALAR", keys, Some([&times[..1], &times[targets..]]));
        let places = self.add_view(
            (1..keys).map(|key| ((key * targets + key - 1) as u32).to_le_bytes()),
            None,
        )?;
        let ones = self.add_view((1..keys).map(|_| 1_f32.to_le_bytes()), None)?;
        let sparse = json!({ "count": targets, "indices": { "bufferView": places, "componentType": UNSIGNED }, "values": { "bufferView": ones } });
        self.accessors.push(json!({ "componentType": FLOAT, "type": "SCALAR", "count": keys * targets, "sparse": sparse }));
        Ok(json!({ "input": input, "output": self.accessors.len() - 1, "interpolation": "LINEAR" }))
    }

    fn add_shape(&mut self, shape: &[Vec<Single>]) -> io::Result<Map<String, Value>> {
        let attributes = ["POSITION", "NORMAL"].into_iter().zip(shape).map(|(name, vectors)| {
            let view =
                self.add_view(vectors.iter().flatten().map(|it| it.to_le_bytes()), Some(VERTICES))?;
            let [low, high] = [Single::inf, Single::sup]
                .map(|pick| vectors.iter().fold(vectors[0], |so_far, it| pick(&so_far, it)));
            let bounds = Some([low.as_slice(), high.as_slice()]);
            Ok((name.into(), self.add_accessor(view, FLOAT, "VEC3", vectors.len(), bounds).into()))
        });
        attributes.collect()
    }

    fn add_view(
        &mut self,
        words: impl Iterator<Item = [u8; 4]>,
        target: Option<u32>,
    ) -> io::Result<usize> {
        let bytes: Vec<u8> = words.flatten().collect();
        self.out.write_all(&bytes)?;
        let mut view = json!({ "buffer": 0, "byteOffset": self.length, "byteLength": bytes.len() });
        if let Some(target) = target {
            view["target"] = target.into();
        }
        self.length += bytes.len();
        self.views.push(view);
        Ok(self.views.len() - 1)
    }

    fn add_accessor(
        &mut self,
        view: usize,
        component: u32,
        kind: &str,
        count: usize,
        bounds: Option<[&[f32]; 2]>,
    ) -> usize {
        let mut accessor =
            json!({ "bufferView": view, "componentType": component, "type": kind, "count": count });
        if let Some([low, high]) = bounds {
            (accessor["min"], accessor["max"]) = (low.into(), high.into());
        }
        self.accessors.push(accessor);
        self.accessors.len() - 1
    }
}
