//! What the pointer does to a simulation during a frame.

use tautcloth::{Attraction, Gravity, Pin, Pins, Result, Scene, Simulation, Term, Vec3};

/// The angular frequency with which the whole scene would swing from a dragged node, in rad/s.
const GRIP: f64 = 30.0;

/// The pull toward the pointer, in m/s².
const PULL: f64 = 3.0 * Gravity::EARTH;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Hand {
    #[default]
    Away,
    Drags {
        node: usize,
        target: Vec3,
    },
    Attracts {
        target: Vec3,
        radius: f64,
    },
}

impl Hand {
    /// Runs a `step` under it. Its term is gone afterwards, so that every checkpoint fits the scene.
    pub fn during<T>(
        self,
        scene: &mut Scene,
        step: impl FnOnce(&mut Scene) -> Result<T>,
    ) -> Result<T> {
        match self {
            Self::Away => step(scene),
            Self::Attracts { target, radius } => {
                with_term(scene, Attraction::new(target, PULL, radius), step)
            }
            Self::Drags { node, target } if is_held(scene.simulation(), node) => {
                let before = scene.simulation().nodes().position(node)?;
                let goal = target - scene.simulation().nodes().free_part(node, target - before);
                scene.simulation_mut().nodes_mut().set_position(node, goal)?;
                let outcome = pull(scene, node, target, step);
                if outcome.is_err() {
                    scene.simulation_mut().nodes_mut().set_position(node, before)?;
                }
                outcome
            }
            Self::Drags { node, target } => pull(scene, node, target, step),
        }
    }
}

/// Whether any coordinate of a `node` is fixed.
pub fn is_held(sim: &Simulation, node: usize) -> bool {
    sim.nodes()
        .free_axes()
        .get(node)
        .is_some_and(|free| free[..sim.nodes().dimension()].contains(&false))
}

fn pull<T>(
    scene: &mut Scene,
    node: usize,
    target: Vec3,
    step: impl FnOnce(&mut Scene) -> Result<T>,
) -> Result<T> {
    let (sim, masses) = (scene.simulation(), scene.simulation().nodes().masses());
    // An explicit step is stable only under a pin that the node alone can follow.
    let most = masses
        .get(node)
        .filter(|_| sim.settings().integrator.is_explicit())
        .map(|mass| 0.25 * mass / scene.dt().powi(2));
    let stiffness = (GRIP * GRIP * masses.iter().sum::<f64>()).min(most.unwrap_or(f64::MAX));
    with_term(scene, Pins::new([Pin::new(node, target, stiffness)]).named("hand"), step)
}

fn with_term<T>(
    scene: &mut Scene,
    term: impl Term,
    step: impl FnOnce(&mut Scene) -> Result<T>,
) -> Result<T> {
    let handle = scene.simulation_mut().add(term)?;
    let outcome = step(scene);
    scene.simulation_mut().remove(handle).and(outcome)
}
