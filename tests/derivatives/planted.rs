//! Faults planted in a hand-written spring, each of which the checker must find and name.

use std::ops::Range;

use tautcloth::{
    Axis, Blocks, Convexity, Elements, Energy, Fault, Mat3, Mismatch, Nodes, Output, Point, Pose,
    Result, Simulation, Spring, Springs, Term, Vec3, check_derivatives,
};

use crate::common::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Plant {
    Nothing,
    FlippedTransverse,
    DroppedBlock,
    DroppedBothBlocks,
    GradientOff,
    HessianOff,
    TransverseOff,
    Lopsided,
}

struct HandSpring {
    ends: [usize; 2],
    stiffness: f64,
    rest_length: f64,
    plant: Plant,
}

impl HandSpring {
    /// `factor` if this spring has `plant`.
    fn spoil(&self, plant: Plant, factor: f64) -> f64 {
        if self.plant == plant { factor } else { 1.0 }
    }
}

impl Energy<2> for HandSpring {
    const NAME: &'static str = "hand spring";

    fn points(&self) -> [Point; 2] {
        self.ends.map(Point::from)
    }

    fn value(&self, [a, b]: &[Vec3; 2]) -> f64 {
        0.5 * self.stiffness * ((b - a).norm() - self.rest_length).powi(2)
    }

    fn gradient(&self, [a, b]: &[Vec3; 2]) -> [Vec3; 2] {
        let tension = self.stiffness * ((b - a).norm() - self.rest_length);
        let pull = self.spoil(Plant::GradientOff, 1.001) * tension * (b - a).normalize();
        [-pull, pull]
    }

    fn hessian(&self, [a, b]: &[Vec3; 2]) -> Blocks<2> {
        let along = (b - a).normalize() * (b - a).normalize().transpose();
        let across = (1.0 - self.rest_length / (b - a).norm()) * (Mat3::identity() - along);
        let across = across
            * self.spoil(Plant::FlippedTransverse, -1.0)
            * self.spoil(Plant::TransverseOff, 1.001);
        let block = self.spoil(Plant::HessianOff, 1.001) * self.stiffness * (along + across);
        let between = -block * self.spoil(Plant::DroppedBothBlocks, 0.0);
        let upper = between
            * self.spoil(Plant::DroppedBlock, 0.0)
            * self.spoil(Plant::Lopsided, 1.0 + 1e-7);
        [[block, upper], [between, block]]
    }
}

/// Checks a row of 200 springs along x, `size` long and stretched by `stretch`, of which the one
/// from node 137 to node 138 has `plant`.
fn check_row(plant: Plant, size: f64, stiffness: f64, stretch: f64) -> Option<Mismatch> {
    let nodes = nodes_at((0..=200).map(|node| [size * f64::from(node), 0.0, 0.0])).unwrap();
    let springs = Elements::new((0..200).map(|a| HandSpring {
        ends: [a, a + 1],
        stiffness,
        rest_length: size / stretch,
        plant: if a == 137 { plant } else { Plant::Nothing },
    }));
    let error = tautcloth::Error::from(check_derivatives(&springs, &nodes).err()?);
    Some(error.mismatch().expect("a mismatch").clone())
}

#[test]
fn every_fault_is_found_at_every_scale_and_even_at_rest() {
    for (plant, fault) in [
        (Plant::Nothing, None),
        (Plant::FlippedTransverse, Some(Fault::Hessian)),
        (Plant::DroppedBlock, Some(Fault::MissingBlock)),
        (Plant::DroppedBothBlocks, Some(Fault::MissingBlock)),
        (Plant::GradientOff, Some(Fault::Gradient)),
        (Plant::HessianOff, Some(Fault::Hessian)),
        (Plant::TransverseOff, Some(Fault::Hessian)),
        (Plant::Lopsided, Some(Fault::Asymmetry)),
    ] {
        for (size, stiffness) in [(1e-3, 1e-3), (1e-3, 1e9), (1.0, 1.0), (1e3, 1e-3), (1e3, 1e9)] {
            for stretch in [1.0, 1.25, 0.8] {
                let found = check_row(plant, size, stiffness, stretch);
                let found = found.map(|mismatch| (mismatch.fault, mismatch.element));
                let case = format!("{plant:?}, {size} m, {stiffness} N/m, stretch {stretch}");
                assert_eq!(found, fault.map(|fault| (fault, 137)), "{case}");
            }
        }
    }
}

#[test]
fn a_failure_names_the_place_and_both_values() {
    // Stretched by a quarter, the sideways stiffness is k (1 - 1/1.25) = 20 N/m.
    let mismatch = check_row(Plant::FlippedTransverse, 1.0, 100.0, 1.25).unwrap();
    assert_eq!((mismatch.point, mismatch.axis), (Point::Node(137), Axis::Y));
    assert_close(mismatch.given, -20.0, 1e-9);
    assert_close(mismatch.expected, 20.0, 1e-6);
    assert_eq!(
        mismatch.to_string(),
        "term \"hand spring\", element 137: the Hessian at (node 137 y, node 137 y) is -2.000000e1 \
         N/m, but differences of the gradient give 2.000000e1 N/m; correct the Hessian"
    );
}

/// A spring of 1e-3 N/m that is 0.1% wrong, on the same nodes as a right one of 1e9 N/m.
fn soft_beside_stiff() -> Result<Simulation> {
    let mut sim = chain([0.3, 0.4, 0.0], &[(1.0, 1e9), (1.0, 1e9)])?;
    sim.add(Springs::new([Spring::new(1, 2, 1e9, 0.4)]))?;
    let soft =
        HandSpring { ends: [1, 2], stiffness: 1e-3, rest_length: 0.4, plant: Plant::HessianOff };
    sim.add(Elements::new([soft]).named("soft"))?;
    Ok(sim)
}

#[test]
fn a_wrong_soft_term_is_found_beside_a_right_stiff_one() -> Result<()> {
    let sim = soft_beside_stiff()?;
    assert_refused(sim.check_derivatives(), &["term \"soft\", element 0", "Hessian"]);
    assert_refused(sim.check_step(FRAME), &["term \"soft\", element 0", "Hessian"]);
    Ok(())
}

#[test]
fn the_check_can_be_switched_on_in_a_run() -> Result<()> {
    let mut sim = soft_beside_stiff()?;
    sim.step(FRAME)?;
    let before = bits(&sim);
    sim.settings_mut().check_derivatives = true;
    assert_eq!(sim.step(FRAME).unwrap_err().mismatch().unwrap().term, "soft");
    assert_eq!(bits(&sim), before);
    Ok(())
}

/// Each node is pushed along x with a force of its neighbour's z, which the stencil leaves out.
/// Or, if `miscounts`, it is right when asked for one element at a time and wrong in a run.
struct Nosy {
    miscounts: bool,
}

impl Term for Nosy {
    fn name(&self) -> &str {
        "nosy"
    }

    fn arity(&self) -> usize {
        1
    }

    fn element_count(&self, nodes: &Nodes) -> usize {
        nodes.len() - 1
    }

    fn stencil(&self, element: usize, points: &mut [Point]) {
        points[0] = element.into();
    }

    fn evaluate(&self, pose: &Pose, elements: Range<usize>, mut output: Output) {
        for (e, node) in elements.enumerate() {
            let slope = if self.miscounts { e as f64 } else { pose.position((node + 1).into()).z };
            let value = || slope * pose.position(node.into()).x;
            output.write(e, value, || [slope * Vec3::x()], || [[Mat3::zeros()]]);
        }
    }
}

#[test]
fn a_point_missing_from_the_stencil_is_found() -> Result<()> {
    let nodes = nodes_at([[3.0, 0.0, 1.0], [4.0, 0.0, 2.0], [5.0, 0.0, 3.0]])?;
    let outcome = check_derivatives(&Nosy { miscounts: false }, &nodes);
    assert_refused(outcome, &["element 0", "node 1 z", "add that point to the stencil"]);
    Ok(())
}

#[test]
fn a_term_that_depends_on_how_it_is_split_is_found() -> Result<()> {
    let mut sim = net(40, 1.0)?;
    sim.add(Nosy { miscounts: true })?;
    assert_refused(sim.check_step(FRAME), &["assembled gradient", "node 1024"]);
    Ok(())
}

#[test]
fn a_slight_fault_is_found_in_a_lone_spring_in_any_direction() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(12);
    for _ in 0..300 {
        let nodes = nodes_at([Vec3::zeros(), random_vector(&mut random).normalize()])?;
        let plant = Plant::TransverseOff;
        let spring = HandSpring { ends: [0, 1], stiffness: 1.0, rest_length: 1.0, plant };
        assert_refused(check_derivatives(&Elements::new([spring]), &nodes), &["Hessian"]);
    }
    Ok(())
}

/// `|x|² / 2`, declared linear; or with its value forgotten.
struct Bowl {
    forgetful: bool,
}

impl Energy<1> for Bowl {
    const NAME: &'static str = "bowl";
    const CONVEXITY: Convexity = Convexity::Linear;

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn value(&self, [x]: &[Vec3; 1]) -> f64 {
        if self.forgetful { 0.0 } else { 0.5 * x.norm_squared() }
    }

    fn gradient(&self, x: &[Vec3; 1]) -> [Vec3; 1] {
        *x
    }

    fn hessian(&self, _: &[Vec3; 1]) -> Blocks<1> {
        [[Mat3::identity()]]
    }
}

#[test]
fn a_false_claim_of_linearity_and_a_forgotten_value_are_found() -> Result<()> {
    let nodes = nodes_at([[1.0, 2.0, 3.0]])?;
    let check = |forgetful| check_derivatives(&Elements::new([Bowl { forgetful }]), &nodes);
    assert_refused(check(false), &["do not declare the term linear"]);
    assert_refused(check(true), &["differences of the value give 0.0"]);
    Ok(())
}
