//! The built-in terms are right, and the checker raises no false alarm on them.

use tautcloth::nalgebra::Vector3;
use tautcloth::{
    Cloth, Elements, Force, Formula, Gravity, NonlinearSpring, NonlinearSprings, Pin, Pins, Point,
    Real, Response, Result, Simulation, Spring, Springs, Term, Vec3, Want, check_derivatives,
    evaluate,
};

use crate::common::*;

/// Springs, pins and loads, on nodes, anchors and blends, stretched, compressed and at rest.
fn everything(planar: bool, size: f64, stiffness: f64, offset: f64) -> Result<Simulation> {
    let mut random = fastrand::Rng::with_seed(7);
    let flat = Vec3::new(1.0, 1.0, if planar { 0.0 } else { 1.0 });
    let mut vector = || random_vector(&mut random).component_mul(&flat);
    let mut sim = if planar { Simulation::planar() } else { Simulation::new() };
    let mut points = Vec::new();
    for _ in 0..6 {
        let node = sim.add_node(offset * flat + size * vector(), 0.3)?;
        sim.nodes_mut().set_velocity(node, size * vector())?;
        points.push(Point::from(node));
    }
    sim.nodes_mut().fix(5)?;
    points.push(sim.nodes_mut().add_anchor(offset * flat + size * vector())?);
    points.push(sim.nodes_mut().add_blend(&[(0, 0.2), (1, 0.3), (2, 0.5)])?);

    let mut springs = Springs::default();
    for (index, &a) in points.iter().enumerate() {
        for (&b, slack) in
            points[..index].iter().zip([1.0, 0.0, 0.5, 2.0, 1.0 + 1e-9].iter().cycle())
        {
            let mut spring = Spring::at_rest(sim.nodes(), a, b, stiffness)?;
            spring.rest_length *= slack;
            springs.push(spring);
        }
    }
    let responses = [
        Response::Cubic { linear: stiffness, cubic: stiffness / (size * size) },
        Response::Rubber { c1: stiffness / size, c2: 0.3 * stiffness / size, area: size * size },
        Response::TensionOnly { stiffness },
    ];
    let nonlinear = responses.into_iter().flat_map(|response| {
        [0.1, 5.0].map(|length| NonlinearSpring::new(3, 4, response, length * size))
    });
    sim.add(NonlinearSprings::new(nonlinear))?;
    sim.add(springs)?;
    let at_target = Pin::new(0, position(&sim, 0), stiffness);
    let pins =
        points.iter().map(|&point| Pin::new(point, offset * flat + size * vector(), stiffness));
    sim.add(pins.chain([at_target]).collect::<Pins>())?;
    sim.add(Force::on_each(points, stiffness * size * vector()))?;
    sim.add(Gravity::new(G * vector()))?;
    Ok(sim)
}

#[test]
fn no_false_alarm_at_any_stiffness_or_size() -> Result<()> {
    for planar in [false, true] {
        for size in [1e-3, 1.0, 1e3] {
            for exponent in -3..=9 {
                let sim = everything(planar, size, 10_f64.powi(exponent), 0.0)?;
                for report in [sim.check_derivatives()?, sim.check_step(FRAME)?] {
                    assert!(report.confirmed > 1000, "{report}");
                    assert_eq!(report.undecided, 0, "{size} m, 1e{exponent} N/m");
                }
            }
        }
    }
    Ok(())
}

#[test]
fn no_false_alarm_far_from_the_origin() -> Result<()> {
    for size in [1e-3, 1.0] {
        let report = everything(false, size, 1e6, 1e6)?.check_step(FRAME)?;
        assert!(report.confirmed > 20 * report.undecided, "{report}");
    }
    Ok(())
}

#[test]
fn the_cusp_of_a_collapsed_spring_is_undecided_and_no_mistake() -> Result<()> {
    let nodes = nodes_at([[1.0; 3]; 2])?;
    let cusp = check_derivatives(&Springs::new([Spring::new(0, 1, 50.0, 0.2)]), &nodes)?;
    assert!(cusp.undecided > 0 && cusp.confirmed > 0, "{cusp}");
    let smooth = check_derivatives(&Springs::new([Spring::new(0, 1, 50.0, 0.0)]), &nodes)?;
    assert_eq!(smooth.undecided, 0);
    Ok(())
}

#[test]
fn the_work_of_a_check_is_linear_in_the_mesh() -> Result<()> {
    let per_element = |n: usize| -> Result<f64> {
        let report = net(n, 1e6)?.check_derivatives()?;
        assert_eq!(report.elements, 7 * n * n - 10 * n + 2);
        Ok(report.evaluations as f64 / report.elements as f64)
    };
    assert_close(per_element(48)? / per_element(12)?, 1.0, 0.1);
    Ok(())
}

#[test]
fn checking_during_a_run_passes_and_changes_nothing() -> Result<()> {
    let cloth = || under_gravity(Cloth::grid([6, 6], [1.0, 1.0]).stiffness(1e9).fixed([0, 5]));
    let [mut checked, mut plain] = [cloth()?, cloth()?];
    checked.settings_mut().check_derivatives = true;
    run(&mut checked, 20, FRAME)?;
    run(&mut plain, 20, FRAME)?;
    assert_eq!(bits(&checked), bits(&plain));
    Ok(())
}

struct SpringFormula(Spring);

impl Formula<2> for SpringFormula {
    const NAME: &'static str = "spring formula";

    fn points(&self) -> [Point; 2] {
        self.0.ends
    }

    fn energy<T: Real>(&self, [a, b]: &[Vector3<T>; 2]) -> T {
        ((b - a).norm() - self.0.rest_length).powi(2) * (0.5 * self.0.stiffness)
    }
}

struct PinFormula(Pin);

impl Formula<1> for PinFormula {
    const NAME: &'static str = "pin formula";

    fn points(&self) -> [Point; 1] {
        [self.0.point]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        (x - T::vector(self.0.target)).norm_squared() * (0.5 * self.0.stiffness)
    }
}

#[test]
fn hand_derivatives_agree_with_automatic_ones() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(2);
    for trial in 0..100 {
        let nodes = nodes_at([random_vector(&mut random), random_vector(&mut random)])?;
        let spring = Spring::new(0, 1, 10.0, f64::from(trial % 5) * random.f64());
        let pin = Pin::new(1, random_vector(&mut random), 10.0);
        let pairs: [[&dyn Term; 2]; 2] = [
            [&Springs::new([spring]), &Elements::new([SpringFormula(spring)])],
            [&Pins::new([pin]), &Elements::new([PinFormula(pin)])],
        ];
        for [by_hand, automatic] in pairs {
            let a = evaluate(by_hand, &nodes, Want::ALL)?;
            let b = evaluate(automatic, &nodes, Want::ALL)?;
            assert_close(a.value.unwrap(), b.value.unwrap(), 1e-12);
            assert_close((a.gradient.unwrap() - b.gradient.unwrap()).amax(), 0.0, 1e-12);
            for (a, b) in a.hessian.unwrap().into_iter().zip(b.hessian.unwrap()) {
                assert_eq!((a.0, a.1), (b.0, b.1));
                assert_close(a.2, b.2, 1e-11);
            }
        }
    }
    Ok(())
}
