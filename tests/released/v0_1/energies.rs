//! One spring, written in each of the five ways. The checker finds a planted mistake, and each holds a weight.

use std::ops::Range;

use tautcloth::nalgebra::{Matrix1, RowVector3, Vector1, Vector3};
use tautcloth::{
    Axis, BadValue, Blocks, CheckReport, Convexity, Corners, Elastic, Elements, Energy, Error,
    Fault, Formula, Gravity, Law, Load, Mat3, ModelError, Nodes, Output, Point, Pose, Real,
    Refresh, Result, Simulation, Stage, Strain, Term, Vec3, Want, check_derivatives, evaluate,
};

/// In N/m, toward the level z = 0.
const K: f64 = 200.0;

fn vertical(stiffness: f64) -> Blocks<1> {
    [[Mat3::from_diagonal(&(stiffness * Vec3::z()))]]
}

struct ByFormula;

impl Formula<1> for ByFormula {
    const NAME: &'static str = "formula";

    fn points(&self) -> [Point; 1] {
        [Point::Node(0)]
    }

    fn energy<T: Real>(&self, [at]: &[Vector3<T>; 1]) -> T {
        at.dot(&T::vector(Vec3::z())).powi(2) * T::from(K) / 2.0
    }
}

struct ByHand {
    claimed: f64,
}

impl Energy<1> for ByHand {
    const NAME: &'static str = "by hand";
    const CONVEXITY: Convexity = Convexity::Convex;

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn value(&self, [at]: &[Vec3; 1]) -> f64 {
        0.5 * K * at.z * at.z
    }

    fn gradient(&self, [at]: &[Vec3; 1]) -> [Vec3; 1] {
        [K * at.z * Vec3::z()]
    }

    fn hessian(&self, _: &[Vec3; 1]) -> Blocks<1> {
        vertical(self.claimed)
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        BadValue::non_negative("claimed (N/m)", self.claimed)
    }
}

struct Height;

impl Strain<1, 1> for Height {
    fn measure(&self, at: &Corners<1>) -> Vector1<f64> {
        Vector1::new(at.offset(0, Vec3::zeros()).z)
    }

    fn jacobian(&self, _: &Corners<1>) -> [RowVector3<f64>; 1] {
        [RowVector3::new(0.0, 0.0, 1.0)]
    }

    fn curvature(&self, _: &Corners<1>, _: &Vector1<f64>) -> Blocks<1> {
        vertical(0.0)
    }
}

struct Linear;

impl Law<1> for Linear {
    fn energy(&self, strain: &Vector1<f64>) -> f64 {
        0.5 * K * strain.norm_squared()
    }

    fn stress(&self, strain: &Vector1<f64>) -> Vector1<f64> {
        K * strain
    }

    fn stiffness(&self, _: &Vector1<f64>) -> Matrix1<f64> {
        Matrix1::new(K)
    }
}

struct ByLaw;

impl Elastic<1, 1> for ByLaw {
    const NAME: &'static str = "law";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn strain(&self) -> impl Strain<1, 1> {
        Height
    }

    fn law(&self) -> impl Law<1> {
        Linear
    }

    fn viscosity(&self) -> Option<Matrix1<f64>> {
        Some(Matrix1::new(1.0))
    }
}

struct ByLoad;

impl Load<1> for ByLoad {
    const NAME: &'static str = "load";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn forces(&self, at: &Corners<1>, _: &[Vec3; 1]) -> [Vec3; 1] {
        [-K * at.positions()[0].z * Vec3::z()]
    }

    fn stiffness(&self, _: &Corners<1>) -> Blocks<1> {
        vertical(K)
    }
}

/// It remembers the lowest that it has been.
#[derive(Default)]
struct Whole {
    lowest: f64,
}

impl Term for Whole {
    fn name(&self) -> &str {
        "whole"
    }

    fn arity(&self) -> usize {
        1
    }

    fn element_count(&self, nodes: &Nodes) -> usize {
        nodes.len()
    }

    fn stencil(&self, element: usize, points: &mut [Point]) {
        points[0] = element.into();
    }

    fn evaluate(&self, pose: &Pose, elements: Range<usize>, mut output: Output) {
        for (e, node) in elements.enumerate() {
            let z = pose.position(node.into()).z;
            output.write(e, || 0.5 * K * z * z, || [K * z * Vec3::z()], || vertical(K));
        }
    }

    fn validate(&self, _: &Nodes) -> Result<(), ModelError> {
        BadValue::finite("lowest (m)", self.lowest).map_err(|problem| problem.of("whole"))
    }

    fn refresh(&mut self, _: &Stage, _: &Pose) -> Refresh {
        Refresh::Settled
    }

    fn accept(&mut self, stage: &Stage, pose: &Pose) {
        if !stage.provisional {
            self.lowest = self.lowest.min(pose.position(0.into()).z);
        }
    }

    fn save(&self) -> Vec<f64> {
        vec![self.lowest]
    }

    fn restore(&mut self, state: &[f64]) {
        self.lowest = state[0];
    }
}

/// The `term`, once it has come to hold 2 kg.
fn hang<T: Term>(term: T) -> Result<T> {
    let mut sim = Simulation::new();
    let node = sim.add_node([0.0, 0.0, 0.1], 2.0)?;
    sim.nodes_mut().fix_axis(node, Axis::X)?;
    let handle = sim.add(term)?;
    let gradient = evaluate(sim.term(handle)?, sim.nodes(), Want::VALUE | Want::GRADIENT)?.gradient;
    assert!((gradient.unwrap()[2] - 0.1 * K).abs() < 1e-9);
    sim.add(Gravity::new([0.0, 0.0, -10.0]))?;
    let check: CheckReport = sim.check_step(0.01)?;
    assert!(check.confirmed > 0);
    sim.step(0.01)?;
    sim.find_equilibrium()?;
    assert!((sim.nodes().position(node)?.z + 20.0 / K).abs() < 1e-6);
    sim.remove(handle)
}

#[test]
fn main() -> Result<()> {
    let mut nodes = Nodes::new();
    nodes.add([0.0, 0.0, 0.1], 1.0)?;
    let error = Error::from(
        check_derivatives(&Elements::new([ByHand { claimed: 0.5 * K }]), &nodes).unwrap_err(),
    );
    let mistake = error.mismatch().unwrap();
    assert_eq!(
        (mistake.fault, mistake.element, mistake.axis, mistake.given),
        (Fault::Hessian, 0, Axis::Z, 0.5 * K)
    );
    assert!((mistake.expected - K).abs() < 1e-3);
    match hang(Elements::new([ByHand { claimed: -K }])).err() {
        Some(Error::Model(ModelError::InvalidValue { problem, .. })) => {
            assert_eq!(problem.value, -K)
        }
        other => panic!("{other:?}"),
    }

    hang(Elements::new([ByFormula]))?;
    hang(Elements::new([ByHand { claimed: K }]).named("mended"))?;
    hang(Elements::new([ByLaw]))?;
    hang(Elements::new([ByLoad]))?;
    assert!((hang(Whole::default())?.lowest + 20.0 / K).abs() < 1e-6);
    Ok(())
}
