//! Points that slide on rails.

use tautcloth::{
    Force, Gravity, Integrator, Point, Result, Rod, Rods, Simulation, Slider, Sliders, Vec3,
};

use crate::common::*;

fn rail(sim: &mut Simulation, ends: [Vec3; 2]) -> Result<[Point; 2]> {
    Ok([sim.nodes_mut().add_anchor(ends[0])?, sim.nodes_mut().add_anchor(ends[1])?])
}

#[test]
fn a_bead_falls_along_a_sloping_rail_and_past_its_end() -> Result<()> {
    let (start, along, weight) =
        (Vec3::new(5.0, -3.0, 1.0), Vec3::new(2.0, 3.0, -6.0) / 7.0, -2.0 * G * Vec3::z());
    for integrator in rigid_integrators() {
        let mut sim = Simulation::new();
        let (bead, rail) = (sim.add_node(start, 2.0)?, rail(&mut sim, [start, start + along])?);
        let sliders = sim.add(Slider::on_each([bead], rail))?;
        sim.add(Gravity::earth())?;
        sim.settings_mut().integrator = integrator;
        run(&mut sim, 30, FRAME)?;
        assert_near(velocity(&sim, bead), 6.0 / 7.0 * G * along, 1e-5);
        assert_near((position(&sim, bead) - start).cross(&along), [0.0; 3], 1e-8);
        assert_near(sim.term(sliders)?.get(0)?.force(), weight.dot(&along) * along - weight, 1e-4);
        sim.check_step(FRAME)?;
    }
    Ok(())
}

/// Pushed at its middle, a free rod of 2 kg takes a bead of 1 kg along sideways, and lets it slip lengthways.
#[test]
fn a_free_rail_takes_the_reaction() -> Result<()> {
    let mut sim = Simulation::planar();
    let [a, b, bead] = [
        sim.add_node([-1.0, 0.0], 1.0)?,
        sim.add_node([1.0, 0.0], 1.0)?,
        sim.add_node([0.0, 0.0], 1.0)?,
    ];
    sim.add(Rods::new([Rod::new(a, b, 2.0)]))?;
    let sliders = sim.add(Sliders::new([Slider::new(bead, [a, b])]))?;
    sim.add(Force::on_each([bead], [1e-3, 3.0]))?;
    run(&mut sim, 1, 0.01)?;
    assert_near(velocity(&sim, bead), [1e-5, 0.01, 0.0], 1e-8);
    assert_near(velocity(&sim, a), [0.0, 0.01, 0.0], 1e-8);
    assert_near(sim.forces_of(sliders)?[a], [0.0, 1.0, 0.0], 1e-6);
    assert_near(sim.term(sliders)?.get(0)?.force(), [0.0, -2.0, 0.0], 1e-6);
    Ok(())
}

/// On a rail that turns at 1 rad/s, a bead that starts 1 m out is at `cosh t`.
#[test]
fn a_turning_rail_throws_a_bead_outward() -> Result<()> {
    let mut sim = Simulation::new();
    let (bead, rail) = (sim.add_node(Vec3::x(), 1.0)?, rail(&mut sim, [Vec3::zeros(), Vec3::x()])?);
    sim.add(Slider::on_each([bead], rail))?;
    sim.settings_mut().integrator = Integrator::TrBdf2;
    settle(&mut sim)?;
    sim.nodes_mut().set_velocity(bead, Vec3::y())?;
    for angle in (1..=100).map(|step| 0.01 * f64::from(step)) {
        sim.nodes_mut().move_anchor(rail[1], [angle.cos(), angle.sin()])?;
        run(&mut sim, 1, 0.01)?;
    }
    assert_near(
        position(&sim, bead),
        1_f64.cosh() * Vec3::new(1_f64.cos(), 1_f64.sin(), 0.0),
        1e-4,
    );
    Ok(())
}

#[test]
fn a_bead_is_drawn_onto_its_rail_and_one_of_no_length_is_refused() -> Result<()> {
    let mut sim = Simulation::new();
    let (bead, rail) =
        (sim.add_node([1.0, 0.0, 0.0], 1.0)?, rail(&mut sim, [Vec3::zeros(), Vec3::repeat(1.0)])?);
    sim.add(Slider::on_each([bead], rail))?;
    run(&mut sim, 1, FRAME)?;
    assert_near(position(&sim, bead), [1.0 / 3.0; 3], 1e-8);
    sim.nodes_mut().move_anchor(rail[1], Vec3::zeros())?;
    assert_refused(sim.step(FRAME), &["slider", "length of its rail"]);
    assert_refused(sim.add(Slider::on_each([bead], [rail[0]; 2])), &["listed twice"]);
    Ok(())
}
