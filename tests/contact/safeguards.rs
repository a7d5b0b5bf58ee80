//! Scenes that need one of contact's safeguards, or in which contact must not weaken another part of the solver.

use tautcloth::{
    Force, Forces, Gravity, Integrator, Keys, Obstacle, Result, Rod, Rods, Safeguard, Scene,
    Simulation,
};

use crate::common::*;

/// A particle of 1 g at a `height` over a floor, under gravity.
fn particle(height: f64) -> Result<Simulation> {
    let mut sim = Simulation::new();
    sim.add_node([0.0, 0.0, height], 1e-3)?;
    sim.add(Gravity::earth())?;
    sim.add_obstacle(Obstacle::floor(0.0))?;
    Ok(sim)
}

#[test]
fn a_sudden_load_rests_at_about_half_a_thickness() -> Result<()> {
    let mut sim = particle(5e-4)?;
    run(&mut sim, 3, FRAME)?;
    sim.add(Forces::new([Force::new(0, [0.0, 0.0, -100.0])]))?;
    assert!(sim.step(FRAME)?.fired(Safeguard::BarrierStiffening));
    assert_close(position(&sim, 0).z, 5e-4, 1e-4);
    Ok(())
}

#[test]
fn a_node_that_is_put_into_its_barrier_is_not_thrown_out() -> Result<()> {
    let mut sim = particle(5e-4)?;
    run(&mut sim, 3, FRAME)?;
    sim.nodes_mut().set_position(0, [0.0, 0.0, 2.5001e-4])?;
    let report = sim.step(1e-4)?;
    assert!(velocity(&sim, 0).z < 0.01 && report.fired(Safeguard::BarrierRestart));
    Ok(())
}

#[test]
fn particles_that_land_in_one_step_are_not_found_one_by_one() -> Result<()> {
    let mut sim = particle(0.01)?;
    for at in (1..40).map(f64::from) {
        sim.add_node([at, 0.0, 0.01 + 0.01 * at], 1e-3)?;
    }
    let report = sim.step(0.3)?;
    assert!(report.converged() && report.iterations < 10, "{report}");
    (0..40).for_each(|node| assert_close(position(&sim, node).z, 5e-4, 2e-4));
    Ok(())
}

/// The sheet lands on its edge, where friction changes the normal forces by more than they change it.
#[test]
fn strong_friction_that_goes_in_circles_can_settle_without_being_frozen() -> Result<()> {
    let mut settled = 0;
    for friction in [1.5, 2.0, 3.0, 4.0] {
        let text = format!(
            "contact.friction = {friction}\ntime.integrator = 'backward-euler'\nobstacle = [{{ floor = 0 }}]
            [[cloth]]\ngrid = {{ nodes = [8, 8], size = [0.3, 0.3] }}
            rotate = [0.1, 0.9, 0]\ntranslate = [0, 0, 0.28]\nvelocity = [1, 0, -5]"
        );
        let mut scene = Scene::parse(&text, "")?;
        for _ in 0..8 {
            let report = scene.step()?;
            assert!(report.converged(), "{report}");
            settled += usize::from(
                report.fired(Safeguard::RelaxedFriction)
                    && !report.fired(Safeguard::FrozenFriction),
            );
        }
    }
    assert!(settled > 0);
    Ok(())
}

/// Galileo: a floor that hits a particle does what the particle does in hitting the floor.
#[test]
fn a_barrier_is_as_stiff_for_a_moving_obstacle_as_for_a_moving_node() -> Result<()> {
    let height = |is_floor_moving: bool| -> Result<f64> {
        let (mut sim, speed) = (Simulation::new(), if is_floor_moving { 1.0 } else { 0.0 });
        sim.add_node([0.0, 0.0, 1e-3], 1e-3)?;
        sim.nodes_mut().set_velocity(0, [0.0, 0.0, speed - 1.0])?;
        sim.add_obstacle(
            Obstacle::floor(0.0).slide([0.0, 0.0, speed], Keys::new([(0.0, 0.0), (1.0, 1.0)])?),
        )?;
        run(&mut sim, 40, 5e-5)?;
        Ok(position(&sim, 0).z - speed * sim.time())
    };
    assert_close(height(true)?, height(false)?, 1e-6);
    Ok(())
}

#[test]
fn a_distant_heavy_object_does_not_change_an_impact() -> Result<()> {
    let heights = |is_alone: bool| -> Result<Vec<f64>> {
        let mut sim = particle(0.3)?;
        sim.settings_mut().integrator = Integrator::Bdf2;
        if !is_alone {
            let far = sim.add_node([5.0, 0.0, 100.0], 1e3)?;
            sim.nodes_mut().set_velocity(far, [10.0, 0.0, 0.0])?;
        }
        (0..15).map(|_| sim.step(FRAME).map(|_| position(&sim, 0).z)).collect()
    };
    heights(true)?
        .into_iter()
        .zip(heights(false)?)
        .for_each(|(alone, beside)| assert_close(beside, alone, 2e-4));
    Ok(())
}

/// No finite tension holds a straight chain against a sideways load, however small its error becomes.
#[test]
fn a_taut_chain_is_reported_while_other_things_are_in_contact() -> Result<()> {
    let mut sim = chain([1.0, 0.0, 0.0], &[(1e-3, 0.0); 2])?;
    sim.nodes_mut().fix(2)?;
    sim.add(Rods::new([Rod::between(sim.nodes(), 0, 1)?, Rod::between(sim.nodes(), 1, 2)?]))?;
    sim.add_node([5.0, 0.0, -0.9995], 1e-3)?;
    sim.add_obstacle(Obstacle::floor(-1.0))?;
    assert_refused(sim.find_equilibrium(), &["cannot be held"]);
    Ok(())
}

/// A stiff sheet with a strain limit and a limp one hit a rising box at 14 and 19 m/s.
#[test]
fn sheets_that_are_thrown_at_a_box_take_a_bounded_work() -> Result<()> {
    let mut scene =
        Scene::load(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/contact/thrown/scene.toml"))?;
    let factorisations = scene.step()?.factorisations + scene.step()?.factorisations;
    assert!(scene.converged() && factorisations < 1200, "{factorisations}");
    Ok(())
}
