//! Energies written outside the library: awkward ones pass the check, and all of them run.

use tautcloth::nalgebra::{RowVector3, Vector1, Vector3};
use tautcloth::{
    Blocks, Corners, Elastic, Elements, Formula, Gravity, Hooke, Law, Mat3, Point, Real, Result,
    Simulation, Strain, check_derivatives,
};

use crate::common::*;

/// The square of the angle between two triangles.
struct Fold;

impl Formula<4> for Fold {
    const NAME: &'static str = "fold";

    fn points(&self) -> [Point; 4] {
        [0, 1, 2, 3].map(Point::from)
    }

    fn energy<T: Real>(&self, [a, b, c, d]: &[Vector3<T>; 4]) -> T {
        let (left, right) = ((b - a).cross(&(c - a)), (d - a).cross(&(b - a)));
        right.cross(&left).dot(&(b - a).normalize()).atan2(left.dot(&right)).powi(2)
    }
}

#[test]
fn a_formula_of_four_points_passes_on_slivers_at_any_size() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(3);
    for size in [1e-3, 1.0, 1e3] {
        for width in [1.0, 1e-2, 1e-4] {
            let mut squashed = || {
                size * random_vector(&mut random).component_mul(&Vector3::new(1.0, width, width))
            };
            let nodes = nodes_at([squashed(), squashed(), squashed(), squashed()])?;
            let report = check_derivatives(&Elements::new([Fold]), &nodes)?;
            assert!(report.confirmed > 10 * report.undecided, "{report}");
        }
    }
    Ok(())
}

/// `-ln z`, undefined below the floor; or `min(z, 0)²`, whose stiffness jumps there.
enum Floor {
    Barrier,
    Penalty,
}

impl Formula<1> for Floor {
    const NAME: &'static str = "floor";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        match self {
            Floor::Barrier => -x.z.ln(),
            Floor::Penalty => x.z.min(T::from(0.0)).powi(2),
        }
    }
}

#[test]
fn barriers_and_kinks_raise_no_false_alarm() -> Result<()> {
    let near_floor = nodes_at([[0.0, 0.0, 1e-6], [1.0, 1.0, 1.0]])?;
    assert_eq!(check_derivatives(&Elements::new([Floor::Barrier]), &near_floor)?.undecided, 0);
    let on_floor = nodes_at([[0.0; 3], [1.0; 3]])?;
    assert!(check_derivatives(&Elements::new([Floor::Penalty]), &on_floor)?.undecided > 0);
    Ok(())
}

#[test]
fn a_node_settles_on_a_barrier_without_passing_it() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_node([0.0, 0.0, 1.0], 100.0)?;
    sim.add(Elements::new([Floor::Barrier]))?;
    sim.add(Gravity::earth())?;
    run(&mut sim, 40, 0.25)?;
    assert_close(position(&sim, 0).z, 1.0 / (100.0 * G), 1e-7);
    Ok(())
}

#[test]
fn a_start_outside_the_domain_names_the_element() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_node([0.0, 0.0, -1.0], 1.0)?;
    sim.add(Elements::new([Floor::Barrier]))?;
    let words = ["term \"floor\", element 0 (node 0)", "energy is not finite"];
    assert_refused(sim.step(FRAME), &words);
    assert_refused(sim.check_derivatives(), &words);
    Ok(())
}

/// A double well, `(x² - 1)²`, which curves downward in the middle.
struct Wells;

impl Formula<1> for Wells {
    const NAME: &'static str = "wells";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        (x.x * x.x - 1.0).powi(2)
    }
}

#[test]
fn a_formula_with_an_indefinite_hessian_rolls_downhill() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_node([0.1, 0.0, 0.0], 1.0)?;
    sim.add(Elements::new([Wells]))?;
    run(&mut sim, 1, 1e3)?;
    assert_near(position(&sim, 0), [1.0, 0.0, 0.0], 1e-6);
    Ok(())
}

/// A bead on the wire `z = x² / 2`, held there by a law on a strain of the user's own.
#[derive(Clone, Copy)]
struct OnParabola(f64);

impl Strain<1, 1> for OnParabola {
    fn measure(&self, at: &Corners<1>) -> Vector1<f64> {
        let [x] = at.positions();
        Vector1::new(0.5 * x.x * x.x - x.z)
    }

    fn jacobian(&self, at: &Corners<1>) -> [RowVector3<f64>; 1] {
        [RowVector3::new(at.positions()[0].x, 0.0, -1.0)]
    }

    fn curvature(&self, _: &Corners<1>, stress: &Vector1<f64>) -> Blocks<1> {
        [[Mat3::from_diagonal(&[stress.x, 0.0, 0.0].into())]]
    }
}

impl Elastic<1, 1> for OnParabola {
    const NAME: &'static str = "wire";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn strain(&self) -> impl Strain<1, 1> {
        *self
    }

    fn law(&self) -> impl Law<1> {
        Hooke::new(self.0)
    }
}

#[test]
fn a_strain_of_ones_own_is_cheap_at_any_stiffness() -> Result<()> {
    for stiffness in [1e6, 1e12] {
        let mut sim = Simulation::new();
        sim.add_node([1.0, 0.0, 0.5], 1.0)?;
        sim.add(Elements::new([OnParabola(stiffness)]))?;
        sim.add(Gravity::earth())?;
        sim.check_derivatives()?;
        assert!(mean_factorisations(&run(&mut sim, 30, FRAME)?) < 5.0);
        let bead = position(&sim, 0);
        assert!(bead.x < 0.0);
        assert_close(bead.z, 0.5 * bead.x * bead.x, 3.0 * G / stiffness);
    }
    Ok(())
}

/// Formulas whose small values are the difference of two large ones.
enum Cancelling {
    Chain,
    Hyperbola,
}

impl Formula<2> for Cancelling {
    const NAME: &'static str = "cancelling";

    fn points(&self) -> [Point; 2] {
        [0, 1].map(Point::from)
    }

    fn energy<T: Real>(&self, [a, b]: &[Vector3<T>; 2]) -> T {
        match self {
            Cancelling::Chain => -(-(b - a).norm_squared() + 1.0).ln(),
            Cancelling::Hyperbola => ((b - a).norm_squared() + 1.0).sqrt() - 1.0,
        }
    }
}

#[test]
fn cancellation_inside_a_formula_raises_no_false_alarm() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(11);
    let term = Elements::new([Cancelling::Chain, Cancelling::Hyperbola]);
    for trial in 0..600 {
        let span = 10_f64.powi(-1 - trial % 12) * random_vector(&mut random);
        let report = check_derivatives(&term, &nodes_at([-span, span])?)?;
        assert!(report.confirmed > report.undecided, "{report}");
    }
    Ok(())
}
