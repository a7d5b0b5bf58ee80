//! Automatic derivatives exist wherever the true ones do.

use std::f64::consts::FRAC_PI_2;

use tautcloth::nalgebra::Vector3;
use tautcloth::{
    AngleSpring, AngleSprings, Elements, Floor, Formula, Point, Real, Result, Simulation, Want,
    check_derivatives, evaluate,
};

use crate::common::*;

struct Awkward(&'static str);

impl Formula<1> for Awkward {
    const NAME: &'static str = "awkward";

    fn points(&self) -> [Point; 1] {
        [0.into()]
    }

    fn energy<T: Real>(&self, [at]: &[Vector3<T>; 1]) -> T {
        let (x, y, number) = (at.x, at.y, <T as From<f64>>::from);
        match self.0 {
            "angle" => y.atan2(x),
            "square" => x.powf(number(2.0)),
            "cube" => (x - y).powf(number(3.0)),
            "hertz" => (x - y).max(number(0.0)).powf(number(2.5)),
            "power" => y.powf(x),
            "steps" => {
                x * ((y + 0.3).floor() + (y + 0.3).ceil() + (y + 0.3).round() + (y + 0.3).trunc())
            }
            _ => (y + 0.3).fract() + (x + 3.5) % y,
        }
    }
}

#[test]
fn awkward_functions_have_their_values_and_slopes() -> Result<()> {
    let nodes = nodes_at([[0.0, 1.0, 0.0]])?;
    for (name, value, slope) in [
        ("angle", FRAC_PI_2, [-1.0, 0.0]),
        ("square", 0.0, [0.0, 0.0]),
        ("cube", -1.0, [3.0, -3.0]),
        ("hertz", 0.0, [0.0, 0.0]),
        ("power", 1.0, [0.0, 0.0]),
        ("steps", 0.0, [5.0, 0.0]),
        ("remainders", 0.8, [1.0, -2.0]),
    ] {
        let term = Elements::new([Awkward(name)]);
        let found = evaluate(&term, &nodes, Want::ALL)?;
        assert_close(found.value.unwrap(), value, 1e-15);
        assert_eq!(found.gradient.unwrap().as_slice()[..2], slope, "{name}");
        check_derivatives(&term, &nodes)?;
    }
    for place in [[1.0, 1.0, 0.0], [2.0, 1.0, 0.0]] {
        check_derivatives(&Elements::new([Awkward("hertz")]), &nodes_at([place])?)?;
    }
    Ok(())
}

#[test]
fn an_angle_spring_at_a_right_angle_has_its_torque() -> Result<()> {
    for mut sim in [Simulation::new(), Simulation::planar()] {
        for at in [[0.0, 0.0], [1.0, 0.0], [1.0, 2.0]] {
            sim.add_node(at, 1.0)?;
        }
        let spring =
            sim.add(AngleSprings::new([AngleSpring::straight(sim.nodes(), [0, 1, 2], 4.0)?]))?;
        assert_near(sim.forces_of(spring)?[2], [4.0 * FRAC_PI_2 / 2.0, 0.0, 0.0], 1e-14);
        assert_eq!(sim.check_derivatives()?.undecided, 0);
    }
    Ok(())
}

#[test]
fn an_element_that_does_nothing_is_counted_as_untested() -> Result<()> {
    let nodes = nodes_at([[0.0, 0.0, -1.0], [0.0, 0.0, 9.0]])?;
    let report = check_derivatives(&Floor::under(&nodes, [0, 1], 0.0, 1.0), &nodes)?;
    assert!(report.idle == 1 && report.to_string().contains("1 of the elements were idle"));
    Ok(())
}
