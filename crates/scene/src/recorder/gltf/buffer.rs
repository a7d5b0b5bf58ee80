//! The binary part of a glTF file, with the views and accessors that describe it.

use std::io::{self, Write};

use gltf_json::accessor::sparse::{Indices, Sparse, Values};
use gltf_json::accessor::{ComponentType, GenericComponentType, IndexComponentType, Type};
use gltf_json::buffer::{Target, View};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index};

use super::Single;

pub(super) struct Buffer<'a> {
    out: &'a mut dyn Write,
    pub length: usize,
    pub views: Vec<View>,
    pub accessors: Vec<Accessor>,
}

impl<'a> Buffer<'a> {
    pub fn new(out: &'a mut dyn Write) -> Self {
        Self { out, length: 0, views: Vec::new(), accessors: Vec::new() }
    }

    /// Adds `bytes`, and pads them so that the next view starts at a whole word.
    pub fn add_bytes(&mut self, bytes: &[u8], target: Option<Target>) -> io::Result<Index<View>> {
        let (start, padded) = (self.length, bytes.len().next_multiple_of(4));
        self.out.write_all(bytes)?;
        self.out.write_all(&[0; 3][..padded - bytes.len()])?;
        self.length += padded;
        let view = View {
            buffer: Index::new(0),
            byte_length: bytes.len().into(),
            byte_offset: Some(start.into()),
            byte_stride: None,
            name: None,
            target: target.map(Valid),
            extensions: None,
            extras: None,
        };
        Ok(Index::push(&mut self.views, view))
    }

    pub fn add_indices(&mut self, indices: &[u32]) -> io::Result<Index<Accessor>> {
        let view = self.add_words(indices.iter().copied(), Some(Target::ElementArrayBuffer))?;
        let component_type = Valid(GenericComponentType(ComponentType::U32));
        Ok(self.add(Accessor { component_type, ..floats(Some(view), Type::Scalar, indices.len()) }))
    }

    /// Adds the bits of texture coordinates.
    pub fn add_uvs(
        &mut self,
        uvs: impl ExactSizeIterator<Item = [u32; 2]>,
    ) -> io::Result<Index<Accessor>> {
        let (count, view) = (uvs.len(), self.add_words(uvs.flatten(), Some(Target::ArrayBuffer))?);
        Ok(self.add(floats(Some(view), Type::Vec2, count)))
    }

    pub fn add_vectors(&mut self, vectors: &[Single]) -> io::Result<Index<Accessor>> {
        let view = self.add_words(
            vectors.iter().flatten().map(|it| it.to_bits()),
            Some(Target::ArrayBuffer),
        )?;
        let bound = |pick: fn(&Single, &Single) -> Single| {
            Some(vectors.iter().copied().reduce(|a, b| pick(&a, &b))?.as_slice().into())
        };
        Ok(self.add(Accessor {
            min: bound(Single::inf),
            max: bound(Single::sup),
            ..floats(Some(view), Type::Vec3, vectors.len())
        }))
    }

    /// Adds rising `times`, in s.
    pub fn add_times(&mut self, times: &[f32]) -> io::Result<Index<Accessor>> {
        let view = self.add_words(times.iter().map(|time| time.to_bits()), None)?;
        let [min, max] =
            [times.first(), times.last()].map(|time| time.map(|&time| vec![time].into()));
        Ok(self.add(Accessor { min, max, ..floats(Some(view), Type::Scalar, times.len()) }))
    }

    /// Adds the weights of so many `targets` at each time: none has any at the first, and then each in turn has all. They are
    /// sparse, or they would grow with the square.
    pub fn add_weights(&mut self, targets: usize) -> io::Result<Index<Accessor>> {
        let places = self
            .add_words((0..targets).map(|target| ((target + 1) * targets + target) as u32), None)?;
        let ones = self.add_words((0..targets).map(|_| 1_f32.to_bits()), None)?;
        let (byte_offset, component_type) =
            (0_usize.into(), Valid(IndexComponentType(ComponentType::U32)));
        let sparse = Sparse {
            count: targets.into(),
            indices: Indices {
                buffer_view: places,
                byte_offset,
                component_type,
                extensions: None,
                extras: None,
            },
            values: Values { buffer_view: ones, byte_offset, extensions: None, extras: None },
            extensions: None,
            extras: None,
        };
        Ok(self.add(Accessor {
            sparse: Some(sparse),
            ..floats(None, Type::Scalar, (targets + 1) * targets)
        }))
    }

    fn add_words(
        &mut self,
        words: impl Iterator<Item = u32>,
        target: Option<Target>,
    ) -> io::Result<Index<View>> {
        self.add_bytes(&Vec::from_iter(words.flat_map(u32::to_le_bytes)), target)
    }

    fn add(&mut self, accessor: Accessor) -> Index<Accessor> {
        Index::push(&mut self.accessors, accessor)
    }
}

fn floats(buffer_view: Option<Index<View>>, kind: Type, count: usize) -> Accessor {
    Accessor {
        buffer_view,
        byte_offset: None,
        count: count.into(),
        component_type: Valid(GenericComponentType(ComponentType::F32)),
        type_: Valid(kind),
        min: None,
        max: None,
        name: None,
        normalized: false,
        sparse: None,
        extensions: None,
        extras: None,
    }
}
