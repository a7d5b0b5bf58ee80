//! Dampers resist deformation, and nothing else. Drag resists everything.

use tautcloth::{
    Cloth, Drag, Fabric, Gravity, Integrator, Result, Shell, Simulation, Spring, Springs, Stretch,
    Vec3,
};

use crate::common::*;

fn viscous(time: f64) -> Result<Cloth<Shell>> {
    let fabric = Fabric::new(0.2, Stretch::isotropic(100.0, 0.0)?, 1e-3);
    Ok(Cloth::grid([4, 4], [1.0, 1.0]).fabric(fabric).stretch_damping(time).bend_damping(time))
}

#[test]
fn heavy_damping_does_not_slow_free_fall() -> Result<()> {
    for integrator in implicit_integrators() {
        let springs = under_gravity(sheet(4, 1e4).stretch_damping(10.0).bend_damping(10.0))?;
        for mut sim in
            [springs, under_gravity(viscous(10.0)?)?, under_gravity(viscous(10.0)?.plate(0.3))?]
        {
            sim.settings_mut().integrator = integrator;
            run(&mut sim, 10, FRAME)?;
            (0..16).for_each(|node| {
                assert_near(velocity(&sim, node), [0.0, 0.0, -10.0 * FRAME * G], 1e-9)
            });
        }
    }
    Ok(())
}

#[test]
fn heavy_damping_spares_rotation_as_the_step_shrinks() -> Result<()> {
    for integrator in implicit_integrators() {
        let loss = |steps: usize| -> Result<f64> {
            let mut sim = Simulation::new();
            for node in sim.add_cloth(viscous(100.0)?.translate([-0.5, -0.5, 0.0]))?.nodes() {
                let spin = Vec3::new(2.0, 0.0, 0.0).cross(&position(&sim, node));
                sim.nodes_mut().set_velocity(node, spin)?;
            }
            let before = sim.nodes().kinetic_energy();
            sim.settings_mut().integrator = integrator;
            run(&mut sim, steps, 0.5 / steps as f64)?;
            Ok((1.0 - sim.nodes().kinetic_energy() / before).abs())
        };
        let (coarse, fine) = (loss(25)?, loss(100)?);
        assert!(fine < 0.025 && fine < (0.3 * coarse).max(1e-4), "{integrator}: {coarse}, {fine}");
    }
    Ok(())
}

/// Without mass, a Kelvin-Voigt solid creeps back as `exp(-t / time)`.
#[test]
fn stretching_and_bending_relax_at_their_stated_time() -> Result<()> {
    let stretched = |at: Vec3| Vec3::new(1.000001 * at.x, at.y, 0.0);
    let bent = |at: Vec3| at.xy().push(1e-6 * at.x * at.x);
    for (cloth, shape) in [
        (viscous(0.2)?, &stretched as &dyn Fn(Vec3) -> Vec3),
        (viscous(0.2)?, &bent),
        (viscous(0.2)?.plate(0.3), &bent),
    ] {
        let mut sim = Simulation::new();
        sim.add_cloth(cloth.area_density(1e-9))?;
        deform(sim.nodes_mut(), shape)?;
        let start = sim.evaluate(tautcloth::Want::VALUE)?.value.unwrap();
        sim.settings_mut().tolerance = 1e-9;
        let end = run(&mut sim, 20, 0.01)?[19].total_energy();
        // Backward Euler takes the amplitude down by 1 + dt / time a step.
        assert_close(end / start, 1.05_f64.powi(-40), 1e-4);
    }
    Ok(())
}

#[test]
fn a_dashpot_resists_only_along_itself() -> Result<()> {
    for &integrator in Integrator::ALL {
        let mut sim = Simulation::new();
        let ends = [sim.add_node([0.0; 3], 1.0)?, sim.add_node([1e4, 0.0, 0.0], 1.0)?];
        sim.nodes_mut().set_velocity(ends[1], [1.0, 1.0, 0.0])?;
        sim.add(Springs::new([Spring::dashpot(ends[0], ends[1], 0.5)]))?;
        sim.settings_mut().integrator = integrator;
        run(&mut sim, 500, 2e-3)?;
        assert_near(velocity(&sim, 1) - velocity(&sim, 0), [(-1.0_f64).exp(), 1.0, 0.0], 1e-3);
    }
    Ok(())
}

#[test]
fn a_damper_lets_a_node_keep_up_with_a_moving_support() -> Result<()> {
    for integrator in implicit_integrators() {
        let mut sim = Simulation::new();
        let (tug, load) =
            (sim.nodes_mut().add_anchor([1.0, 0.0, 0.0])?, sim.add_node([0.0; 3], 1.0)?);
        let bystander = sim.add_node([0.0; 3], 1.0)?;
        sim.add(Springs::new([Spring::dashpot(tug, load, 50.0)]))?;
        sim.settings_mut().integrator = integrator;
        for step in 0..100 {
            sim.nodes_mut().move_anchor(tug, [1.0 + 0.02 * step as f64, 0.0, 0.0])?;
            sim.nodes_mut().set_velocity(bystander, [step as f64, 0.0, 0.0])?;
            run(&mut sim, 1, 0.01)?;
        }
        assert_near(velocity(&sim, load), [2.0, 0.0, 0.0], 1e-6);
    }
    Ok(())
}

#[test]
fn drag_gives_any_mass_the_same_terminal_speed() -> Result<()> {
    for &integrator in Integrator::ALL {
        let mut sim = Simulation::new();
        [1e-3, 1e3].into_iter().try_for_each(|mass| sim.add_node([0.0; 3], mass).map(drop))?;
        sim.add(Gravity::earth())?;
        sim.add(Drag::new(20.0))?;
        sim.settings_mut().integrator = integrator;
        let reports = run(&mut sim, 100, 0.01)?;
        (0..2).for_each(|node| assert_close(velocity(&sim, node).z, -G / 20.0, 1e-6));
        assert_eq!(reports[99].energies[1].energy, 0.0);
    }
    Ok(())
}
