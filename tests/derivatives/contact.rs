//! Barriers and friction pass the check, for every kind of pair, in sticking and in sliding.

use tautcloth::nalgebra::Rotation3;
use tautcloth::{
    Body, Cloth, Collider, Contact, Fabric, Gravity, Integrator, Keys, Mesh, Obstacle, Result,
    Simulation, Vec3,
};

use crate::common::*;

/// Thick things that lie on each other and on a moving belt.
fn heap(friction: f64, creep: f64) -> Result<Simulation> {
    let mut sim = Simulation::new();
    sim.set_contact(Contact::new().thickness(0.02).friction(friction).creep(creep))?;
    sim.add_obstacle(
        Obstacle::floor(0.0).slide([0.3, 0.1, 0.0], Keys::new([(0.0, 0.0), (9.0, 9.0)])?),
    )?;
    sim.add_obstacle(Obstacle::capsule([0.1, -1.0, 0.0], [0.13, 1.0, 0.0], 0.02))?;
    // The first two have edges that are nearly parallel.
    for (turn, height) in [(0.0, 0.035), (0.01, 0.06), (0.6, 0.085)] {
        let place = |at| {
            Rotation3::new(turn * Vec3::z()) * at
                + Vec3::new(turn, 0.4 * turn, 0.0) / 10.0
                + height * Vec3::z()
        };
        sim.add_cloth(
            Cloth::from_mesh(Mesh::grid([3, 3], [0.5, 0.5])?.transformed(place)?)
                .fabric(Fabric::COTTON),
        )?;
    }
    sim.add_body(Body::sphere(0.05).mass(0.02).translate([0.2, 0.3, 0.15]))?;
    sim.add_body(
        Body::cuboid([0.1; 3]).mass(0.02).rotate([0.1, 0.2, 0.3]).translate([0.1, 0.45, 0.18]),
    )?;
    let beads = [sim.add_node([2.0, 0.0, 0.062], 0.01)?, sim.add_node([2.03, 0.01, 0.18], 0.01)?];
    sim.add_collider(Collider::beads(beads, 0.05))?;
    sim.add(Gravity::earth())?;
    Ok(sim)
}

#[test]
fn contact_passes_with_no_friction_in_sliding_and_in_sticking() -> Result<()> {
    for (friction, creep, integrator) in [
        (0.0, 1e-4, Integrator::BackwardEuler),
        (0.4, 1e-4, Integrator::Bdf2),
        (0.4, 1.0, Integrator::TrBdf2),
    ] {
        let mut sim = heap(friction, creep)?;
        sim.settings_mut().integrator = integrator;
        for _ in 0..3 {
            run(&mut sim, 5, 0.01)?;
            for report in [sim.check_derivatives()?, sim.check_step(0.01)?] {
                assert!(report.undecided * 50 < report.confirmed, "{integrator}: {report:?}");
            }
        }
        assert!(sim.contacts().len() > 20);
        sim.settings_mut().check_derivatives = true;
        run(&mut sim, 1, 0.01)?;
    }
    Ok(())
}

#[test]
fn its_energy_follows_the_barrier_and_ignores_a_rigid_motion() -> Result<()> {
    // With a share `s` of the way from half a thickness to 1.2, it is -ln s - (1 - s) - (1 - s)² / 2 times a scale.
    let shape = |s: f64| -s.ln() - (1.0 - s) - 0.5 * (1.0 - s).powi(2);
    let energy = |gap: f64, turn: Vec3| -> Result<f64> {
        let mut sim = Simulation::new();
        let height = 0.1 * (0.5 + 0.7 * gap);
        for at in [[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.2, -1.0, height], [-0.2, 1.0, height]] {
            sim.add_node(Rotation3::new(turn) * Vec3::from(at) + turn, 1.0)?;
        }
        sim.set_contact(Contact::new().thickness(0.1))?;
        sim.add_collider(Collider::edges([[0, 1]]))?;
        sim.add_collider(Collider::edges([[2, 3]]))?;
        Ok(sim.step(1e-9)?.energies[0].energy)
    };
    let (near, far) = (energy(0.8, Vec3::zeros())?, energy(0.9, Vec3::zeros())?);
    assert_close(near / far, shape(0.8) / shape(0.9), 1e-9);
    assert_close(energy(0.8, Vec3::new(0.3, -1.0, 2.0))?, near, 1e-9 * near);
    assert_eq!(energy(1.001, Vec3::zeros())?, 0.0);
    Ok(())
}
