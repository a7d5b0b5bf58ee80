//! Cubic, rubber and tension-only springs at their limits.

mod common;

use common::*;
use tautcloth::{Gravity, NonlinearSpring, NonlinearSprings, Response, Result, Simulation, Vec3};

const CUBIC: Response = Response::Cubic { linear: 100.0, cubic: 1e4 };
const RUBBER: Response = Response::Rubber { c1: 1.6e5, c2: 4e4, area: 1e-5 };

#[test]
fn rubber_crushed_to_a_point_is_refused_and_nearly_so_springs_back() -> Result<()> {
    assert_refused(measure_spring(RUBBER, 0.1, 0.0), &["nonlinear spring", "energy is not finite"]);
    let mut sim = Simulation::new();
    sim.add_node([0.0; 3], 0.0)?;
    sim.add_node([1e-7, 0.0, 0.0], 0.0)?;
    sim.nodes_mut().fix(0)?;
    sim.add(NonlinearSprings::new([NonlinearSpring::new(0, 1, RUBBER, 0.1)]))?;
    run(&mut sim, 1, FRAME)?;
    assert_near(position(&sim, 1), [0.1, 0.0, 0.0], 1e-5);
    Ok(())
}

/// Backward Euler for a cord that cannot stretch: free flight, taken back to the circle if it left.
#[test]
fn a_weight_on_a_slack_cord_falls_freely_until_it_is_caught() -> Result<()> {
    let mut sim = Simulation::new();
    let hook = sim.nodes_mut().add_anchor([0.0; 3])?;
    let (mut at, mut speed) = (Vec3::new(0.6, 0.0, 0.3), Vec3::zeros());
    let weight = sim.add_node(at, 1.0)?;
    let cord = Response::TensionOnly { stiffness: 1e9 };
    sim.add(NonlinearSprings::new([NonlinearSpring::new(hook, weight, cord, 1.0)]))?;
    sim.add(Gravity::earth())?;
    for _ in 0..40 {
        let next = (at + FRAME * (speed - FRAME * G * Vec3::z())).cap_magnitude(1.0);
        (at, speed) = (next, (next - at) / FRAME);
        run(&mut sim, 1, FRAME)?;
        assert_near(position(&sim, weight), at, 1e-4);
    }
    assert_eq!(measure_spring(cord, 1.0, 0.0)?, [0.0; 3]);
    Ok(())
}

#[test]
fn bad_parameters_are_refused_with_their_range() {
    assert_refused(measure_spring(CUBIC, 0.0, 1.0), &["rest_length (m) is 0.0", "more than zero"]);
    for (response, words) in [
        (Response::Cubic { linear: 1.0, cubic: -1.0 }, "cubic (N/m³) is -1.0"),
        (Response::Rubber { c1: 1.0, c2: f64::NAN, area: 1.0 }, "c2 (Pa) is NaN"),
        (Response::TensionOnly { stiffness: -1.0 }, "stiffness (N/m) is -1.0"),
    ] {
        assert_refused(measure_spring(response, 1.0, 1.0), &[words, "zero or more"]);
    }
}

#[test]
fn a_weight_shot_along_a_rubber_band_does_not_pass_through_its_anchor() -> Result<()> {
    for integrator in implicit_integrators() {
        let mut sim = Simulation::planar();
        let (anchor, weight) =
            (sim.nodes_mut().add_anchor([0.0; 2])?, sim.add_node([0.1, 0.0], 0.1)?);
        sim.nodes_mut().fix_axis(weight, tautcloth::Axis::Y)?;
        sim.nodes_mut().set_velocity(weight, [-100.0, 0.0])?;
        sim.add(NonlinearSprings::new([NonlinearSpring::new(anchor, weight, RUBBER, 0.1)]))?;
        sim.settings_mut().integrator = integrator;
        for _ in 0..5 {
            run(&mut sim, 1, FRAME)?;
            assert!(position(&sim, weight).x > 0.0, "{integrator}");
        }
    }
    Ok(())
}
