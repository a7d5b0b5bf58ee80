//! The connected components of a scene: sets of nodes that elements join together.

use tautcloth_core::{Nodes, Point, Pose, Sets, Vec3, extent};

#[derive(Clone, Default)]
pub(crate) struct Component {
    pub nodes: Vec<usize>,
    /// The places that the component's elements attach to, which count toward its size.
    places: Vec<Point>,
}

impl Component {
    /// The components that `stencils` make of `nodes`, in the order of their first nodes.
    pub fn find<'a>(nodes: &Nodes, stencils: impl Iterator<Item = &'a [Point]>) -> Vec<Self> {
        let mut sets = Sets::new(nodes.len());
        let mut attachments = Vec::new();
        for stencil in stencils {
            let mut joined = stencil.iter().flat_map(|&point| nodes.weights(point));
            let Some((first, _)) = joined.next() else { continue };
            joined.for_each(|(node, _)| sets.join(first, node));
            let places = stencil.iter().filter(|point| !matches!(point, Point::Node(_)));
            attachments.extend(places.map(|&place| (first, place)));
        }

        let mut components: Vec<Self> = (0..nodes.len()).map(|_| Self::default()).collect();
        for node in 0..nodes.len() {
            components[sets.first(node)].nodes.push(node);
        }
        for (node, place) in attachments {
            components[sets.first(node)].places.push(place);
        }
        components.retain(|component| !component.nodes.is_empty());
        components
    }

    /// The diagonal of the bounding box in m, now or at the start of the step, whichever is longer.
    pub fn size(&self, pose: &Pose) -> f64 {
        let points =
            || self.nodes.iter().map(|&node| node.into()).chain(self.places.iter().copied());
        let at_start =
            extent(points().map(|point| pose.position(point) - pose.displacement(point)));
        at_start.max(extent(points().map(|point| pose.position(point))))
    }

    /// The unit normal of a plane that has all of more than three nodes, as nearly as a file in single precision can put them there.
    pub fn normal_if_flat(&self, pose: &Pose) -> Option<Vec3> {
        let origin = pose.position(self.nodes[0].into());
        let arms = || self.nodes.iter().map(|&node| pose.position(node.into()) - origin);
        let longest = |a: &Vec3, b: &Vec3| a.norm_squared().total_cmp(&b.norm_squared());
        let along = arms().max_by(longest).filter(|_| self.nodes.len() > 3)?;
        let normal = arms().map(|arm| along.cross(&arm)).max_by(longest)?.try_normalize(0.0)?;
        let rounding = 8.0 * f64::from(f32::EPSILON) * along.norm();
        arms().all(|arm| arm.dot(&normal).abs() <= rounding).then_some(normal)
    }

    /// Whether any element attaches to an anchor.
    pub fn is_anchored(&self, nodes: &Nodes) -> bool {
        self.places.iter().any(|&place| nodes.is_anchor(place))
    }

    /// The sum of `per_node` over the component.
    pub fn sum(&self, per_node: &[f64]) -> f64 {
        self.nodes.iter().map(|&node| per_node[node]).sum()
    }

    /// The sum of `per_node` over the component, along the axes on which none of its nodes is fixed.
    pub fn free_sum(&self, nodes: &Nodes, per_node: &[Vec3]) -> Vec3 {
        let sum = self.nodes.iter().map(|&node| per_node[node]).sum();
        self.nodes.iter().fold(sum, |sum, &node| nodes.free_part(node, sum))
    }
}
