//! The numbers of glTF's accessors: strided, normalised or sparse.

use gltf_json::accessor::{ComponentType, GenericComponentType, IndexComponentType};
use gltf_json::buffer::View;
use gltf_json::validation::Checked::Valid;
use gltf_json::{Accessor, Index, Root};

use super::{item, whole};

/// The most numbers that are read from one file. A few bytes of JSON can ask for any number of zeros.
const MAX_NUMBERS: u64 = 1 << 27;

pub(super) struct Reader<'a> {
    pub root: &'a Root,
    buffers: &'a [Vec<u8>],
    /// How many more numbers may be read.
    room: u64,
}

/// How some rows of numbers lie in a view.
#[derive(Clone, Copy)]
struct Layout {
    view: Index<View>,
    offset: u64,
    component: ComponentType,
    is_normalised: bool,
    width: usize,
    count: u64,
}

impl<'a> Reader<'a> {
    pub fn new(root: &'a Root, buffers: &'a [Vec<u8>]) -> Self {
        Self { root, buffers, room: MAX_NUMBERS }
    }

    /// The rows of an accessor, which must have `N` numbers each.
    pub fn rows<const N: usize>(
        &mut self,
        index: Index<Accessor>,
    ) -> Result<Vec<[f64; N]>, String> {
        Ok(self.numbers(index, N)?.as_chunks().0.into())
    }

    /// The same for an attribute of so many vertices.
    pub fn each<const N: usize>(
        &mut self,
        index: Index<Accessor>,
        count: usize,
    ) -> Result<Vec<[f64; N]>, String> {
        let rows = self.rows(index)?;
        let problem = format!(
            "accessor {index} has {} items; give one for each of {count} vertices",
            rows.len()
        );
        (rows.len() == count).then_some(rows).ok_or(problem)
    }

    /// The finite numbers of an accessor, whose rows must have this `width`.
    pub fn numbers(&mut self, index: Index<Accessor>, width: usize) -> Result<Vec<f64>, String> {
        let accessor = item(&self.root.accessors, index, "accessor")?;
        self.read(accessor, width).map_err(|problem| format!("accessor {index}: {problem}"))
    }

    fn read(&mut self, accessor: &Accessor, width: usize) -> Result<Vec<f64>, String> {
        let (component, count) = match (accessor.component_type, accessor.type_) {
            (Valid(GenericComponentType(it)), Valid(kind)) if kind.multiplicity() == width => {
                (it, accessor.count.0)
            }
            _ => {
                return Err(format!(
                    "its type is not one of {width} numbers; export the file again"
                ));
            }
        };
        self.room = (self.room.checked_sub(count.saturating_mul(width as u64))).ok_or(format!(
            "the file has more than the limit of {MAX_NUMBERS} numbers; split it"
        ))?;
        let layout = |view, offset, count| Layout {
            view,
            offset,
            component,
            is_normalised: accessor.normalized,
            width,
            count,
        };
        let mut numbers = match accessor.buffer_view {
            Some(view) => {
                self.unpack(layout(view, accessor.byte_offset.map_or(0, |it| it.0), count))?
            }
            None => vec![0.0; count as usize * width],
        };
        if let Some(sparse) = &accessor.sparse {
            let (indices, values) = (&sparse.indices, &sparse.values);
            let (Valid(IndexComponentType(component)), true) =
                (indices.component_type, sparse.count.0 <= count)
            else {
                return Err("its sparse indices are damaged; export the file again".into());
            };
            let places = layout(indices.buffer_view, indices.byte_offset.0, sparse.count.0);
            let places =
                self.unpack(Layout { component, is_normalised: false, width: 1, ..places })?;
            let rows =
                self.unpack(layout(values.buffer_view, values.byte_offset.0, sparse.count.0))?;
            for (place, row) in
                whole(&places, count as usize, "item")?.into_iter().zip(rows.chunks(width))
            {
                numbers[place * width..][..width].copy_from_slice(row);
            }
        }
        match numbers.iter().position(|number| !number.is_finite()) {
            Some(at) => Err(format!("item {} is {}, but must be finite", at / width, numbers[at])),
            None => Ok(numbers),
        }
    }

    fn unpack(&self, layout: Layout) -> Result<Vec<f64>, String> {
        let view = item(&self.root.buffer_views, layout.view, "buffer view")?;
        let buffer = item(&self.root.buffers, view.buffer, "buffer")
            .map(|_| &self.buffers[view.buffer.value()])?;
        let (size, start) = (layout.component.size(), view.byte_offset.map_or(0, |it| it.0));
        let bytes =
            (buffer.get(start as usize..).and_then(|it| it.get(..view.byte_length.0 as usize)))
                .ok_or(format!(
                    "buffer view {} reaches past its buffer; is the file cut short?",
                    layout.view
                ))?;
        let stride = view.byte_stride.map_or(0, |it| it.0).max(layout.width * size);
        let mut numbers = Vec::new();
        for index in 0..layout.count as usize {
            let row = (bytes
                .get((layout.offset as usize).saturating_add(index.saturating_mul(stride))..))
            .and_then(|it| it.get(..layout.width * size))
            .ok_or_else(|| {
                format!("item {index} lies past its buffer view; export the file again")
            })?;
            numbers.extend(row.chunks(size).map(|bytes| number(bytes, layout)));
        }
        Ok(numbers)
    }
}

fn number(bytes: &[u8], Layout { component, is_normalised, .. }: Layout) -> f64 {
    let bits = bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u32::from(byte));
    let (whole, most) = match component {
        ComponentType::F32 => return f32::from_bits(bits).into(),
        ComponentType::I8 => (f64::from(bits as i8), f64::from(i8::MAX)),
        ComponentType::I16 => (f64::from(bits as i16), f64::from(i16::MAX)),
        _ => (f64::from(bits), f64::from(u32::MAX >> (32 - 8 * bytes.len()))),
    };
    if is_normalised { (whole / most).max(-1.0) } else { whole }
}
