//! What is worked out from the topology of a model, and kept until that changes. No result depends on what a plan has kept.

use tautcloth_core::{Mutability, Nodes, Point, Term, Version};

use crate::assembly::{Assembly, Coupling, Shape};
use crate::component::Component;
use crate::forces::Memo;
use crate::linear::SparseCholesky;
use crate::model::{Fingerprint, Model};
use crate::multirate::Fast;
use crate::stage::Inertia;

pub(crate) struct Plan {
    /// The assembly of the model's terms, and then of the inertia.
    pub assembly: Assembly,
    pub components: Vec<Component>,
    pub cholesky: SparseCholesky,
    pub fast: Option<Fast>,
    pub last_forces: Option<Memo>,
    /// The fingerprint under which the scene was found stable, if it has been at rest since.
    pub stable: Option<Fingerprint>,
    /// The versions of the nodes' topology and of each term that the plan is known to fit.
    versions: (Version, Vec<Version>),
    topology: Topology,
}

/// The free axes of each node, and the weights of each place.
type Topology = (Vec<[bool; 3]>, Vec<Vec<(usize, f64)>>);

fn topology(nodes: &Nodes) -> Topology {
    (
        nodes.free_axes().to_vec(),
        nodes.places().map(|place: Point| nodes.weights(place).collect()).collect(),
    )
}

impl Plan {
    /// A plan with this coupling for each term. It takes over a `cholesky`, whose analysis may still fit.
    pub fn new(
        model: &Model,
        nodes: &Nodes,
        couplings: &[Coupling],
        cholesky: SparseCholesky,
    ) -> Self {
        let inertia = Inertia::default();
        let terms = model.terms().map(|(_, term)| term).zip(couplings.iter().copied());
        let assembly = Assembly::new(
            nodes,
            &Vec::from_iter(terms.chain([(&inertia as &dyn Term, Coupling::Whole)])),
        );
        Self {
            components: Component::find(nodes, assembly.stencils()),
            assembly,
            cholesky,
            fast: None,
            last_forces: None,
            stable: None,
            versions: (nodes.topology(), model.entries.iter().map(|entry| entry.version).collect()),
            topology: topology(nodes),
        }
    }

    /// Whether the plan fits. Only what has a new version is compared, so editing one term costs the stencils of that term.
    pub fn fits(&mut self, model: &Model, nodes: &Nodes, couplings: &[Coupling]) -> bool {
        let same_nodes =
            std::mem::replace(&mut self.versions.0, nodes.topology()) == nodes.topology();
        let shapes = self.assembly.shapes.iter().zip(couplings);
        let mut terms = model.entries.iter().zip(&mut self.versions.1).zip(shapes);
        self.assembly.shapes.len() == couplings.len() + 1
            && (same_nodes || self.topology == topology(nodes))
            && terms.all(|((entry, version), (shape, &coupling))| {
                let is_unedited = std::mem::replace(version, entry.version) == entry.version;
                let is_same =
                    is_unedited && same_nodes && entry.term.mutability() != Mutability::Anything;
                if is_same {
                    shape.coupling == coupling
                } else {
                    **shape == Shape::of(&*entry.term, nodes, coupling)
                }
            })
    }
}
