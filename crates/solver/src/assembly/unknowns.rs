//! The free coordinates, numbered node by node. Fixed ones are not in the system at all.

use tautcloth_core::{Nodes, Vec3};

#[derive(Default)]
pub(crate) struct Unknowns {
    /// The nodes that have any free coordinate.
    pub loose: Vec<Loose>,
    /// For each node, its index in `loose`.
    pub places: Vec<Option<u32>>,
    /// The first unknown of each loose node, and the total at the end.
    pub starts: Vec<usize>,
    /// The nodes and weights of each place. An anchor has none.
    blends: Vec<Vec<(usize, f64)>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Loose {
    pub node: u32,
    /// The node's axes, the free ones first, and how many are free.
    pub axes: [u8; 3],
    width: u8,
}

impl Loose {
    pub fn free_axes(&self) -> impl Iterator<Item = usize> {
        self.axes[..self.width.into()].iter().map(|&axis| axis.into())
    }
}

impl Unknowns {
    pub fn of(nodes: &Nodes) -> Self {
        let mut unknowns = Self { starts: vec![0], ..Self::default() };
        unknowns.blends.extend(nodes.places().map(|place| nodes.weights(place).collect()));
        for (node, free) in (0..).zip(nodes.free_axes()) {
            let (mut axes, width) = ([0, 1, 2], free.iter().map(|&free| u8::from(free)).sum());
            axes.sort_by_key(|&axis| !free[usize::from(axis)]);
            unknowns.places.push((width > 0).then_some(unknowns.loose.len() as u32));
            if width > 0 {
                unknowns.starts.push(unknowns.len() + usize::from(width));
                unknowns.loose.push(Loose { node, axes, width });
            }
        }
        unknowns
    }

    pub fn len(&self) -> usize {
        self.starts.last().copied().unwrap_or(0)
    }

    /// The node and axis of each unknown.
    pub fn coordinates(&self) -> impl Iterator<Item = (usize, usize)> {
        self.loose
            .iter()
            .flat_map(|loose| loose.free_axes().map(|axis| (loose.node as usize, axis)))
    }

    /// Copies the free coordinates of one vector for each node into one number for each unknown.
    pub fn pack(&self, per_node: &[Vec3], packed: &mut [f64]) {
        for (loose, &start) in self.loose.iter().zip(&self.starts) {
            let vector = &per_node[loose.node as usize];
            loose.free_axes().zip(&mut packed[start..]).for_each(|(axis, out)| *out = vector[axis]);
        }
    }

    /// The reverse of [`pack`](Self::pack). Supports get zero, and each blend the mean of its nodes.
    pub fn unpack(&self, packed: &[f64], per_node: &mut [Vec3]) {
        per_node.fill(Vec3::zeros());
        for (loose, &start) in self.loose.iter().zip(&self.starts) {
            let vector = &mut per_node[loose.node as usize];
            loose.free_axes().zip(&packed[start..]).for_each(|(axis, entry)| vector[axis] = *entry);
        }
        for (index, weights) in (self.places.len()..).zip(&self.blends) {
            per_node[index] = weights.iter().map(|&(node, weight)| weight * per_node[node]).sum();
        }
    }
}
