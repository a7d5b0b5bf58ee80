//! Dampers, loads, rigid laws and the other shell terms pass the check, at rest and in motion.

use tautcloth::{
    AngleSpring, AngleSprings, Attraction, Body, Cloth, Drag, Fabric, Floor, Gravity, Joint,
    Joints, Liquid, Mesh, Moment, Moments, Pressure, Result, Rod, Rods, Seam, Simulation, Spring,
    Springs, Stretch, Wind,
};

use crate::common::*;

/// One of every term that works in space, half in water.
pub fn menagerie() -> Result<Simulation> {
    let mut sim = Simulation::new();
    let fabric = Fabric::new(1.0, Stretch::isotropic(100.0, 0.3)?, 1e-2);
    let cloth = |cut| {
        Ok::<_, tautcloth::Error>(
            Cloth::from_mesh(cut_grid([3, 2], [1.0, 0.7], cut)?)
                .fabric(fabric)
                .stretch_damping(0.01)
                .bend_damping(0.01)
                .clamped([0, 4]),
        )
    };
    let sail = sim.add_cloth(cloth(Cut::Rising)?.crease([2, 6, 10], 0.1))?;
    sim.term_mut(sail.creases()[0])?.get_mut(0)?.yield_angle = Some(0.01);
    sim.add_cloth(cloth(Cut::Rising)?.plate(0.3))?;
    sim.add_cloth(cloth(Cut::Irregular)?.plate(0.3))?;
    let bladder = sim.add_cloth(Cloth::from_mesh(Mesh::sphere(0.3, 0)?).fabric(fabric))?;
    let liquid = Liquid::new(10.0, 0.03);
    sim.add(liquid.around_surface(sim.nodes(), bladder.triangles())?)?;
    sim.add(Pressure::on(bladder.triangles(), 5.0))?;
    sim.add(Wind::on(sail.triangles(), [1.0, 2.0, 3.0]))?;
    sim.add(Moments::new([Moment::new([3, 7], 2, 0.01)]))?;
    sim.add(Seam::between(sim.nodes(), [[11, 22]], 10.0, [0.0, 0.025])?)?;
    sim.add(Floor::under(sim.nodes(), [9, 10], 0.01, 10.0))?;
    let ropes = [
        AngleSpring::straight(sim.nodes(), [4, 5, 6], 0.1)?,
        AngleSpring::at_rest(sim.nodes(), [5, 6, 11], 0.1)?,
    ];
    sim.add(AngleSprings::new(ropes.map(|mut rope| {
        rope.damping = 0.01;
        rope
    })))?;
    for (body, node) in [(Body::cuboid([0.4, 0.3, 0.2]), 23), (Body::sphere(0.2), 35)] {
        let body = sim.add_body(
            body.density(6.0).translate([1.0, 0.9, 0.0]).angular_velocity([1.0, 0.0, 0.5]),
        )?;
        let eye = body.point_at(&mut sim, [1.0, 0.7, 0.0])?;
        sim.add(Joints::new([Joint::new(node, eye)]))?;
        sim.add(Springs::new([Spring::dashpot(node - 1, body.centre(), 1.0)]))?;
        sim.add(body.buoyancy(liquid))?;
        sim.add(body.drag(0.1, 0.01))?;
    }
    sim.add(Rods::new([Rod::between(sim.nodes(), 1, 7)?]))?;
    sim.add(Attraction::new([0.0, 1.0, 1.0], 2.0, 0.5))?;
    sim.add(Drag::new(0.5))?;
    sim.add(Gravity::earth())?;
    Ok(sim)
}

#[test]
fn every_term_passes_in_the_stages_of_every_implicit_integrator() -> Result<()> {
    for integrator in rigid_integrators() {
        let mut sim = menagerie()?;
        sim.settings_mut().integrator = integrator;
        let dt = if integrator.is_explicit() { 1e-4 } else { 0.01 };
        run(&mut sim, 2, dt)?;
        sim.settings_mut().check_derivatives = true;
        run(&mut sim, 1, dt)?;
        for report in [sim.check_derivatives()?, sim.check_step(dt)?] {
            assert!(report.undecided * 200 < report.confirmed, "{integrator}: {report:?}");
        }
    }
    Ok(())
}

#[test]
fn planar_solids_angle_springs_and_outlines_pass_upright_and_inverted() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(4);
    for flip in [1.0, 0.1, -0.1, -1.0] {
        let mut sim = Simulation::planar();
        sim.add_cloth(Cloth::grid([2, 2], [1.0; 2]).fabric(Fabric::COTTON).stretch_damping(0.1))?;
        sim.add(Liquid::water(0.05 * flip).around_outline(sim.nodes(), &[0, 1, 3, 2], 0.1)?)?;
        sim.add(AngleSprings::new([AngleSpring::at_rest(sim.nodes(), [0, 1, 3], 2.0)?]))?;
        for node in 0..4 {
            let (at, jolt) = (position(&sim, node), 0.02 * random_vector(&mut random));
            sim.nodes_mut()
                .set_position(node, [at.x + jolt.x, flip * (at.y + 0.3 * at.x) + jolt.y])?;
        }
        assert_eq!(sim.check_step(FRAME)?.undecided, 0);
    }
    Ok(())
}

#[test]
fn every_term_gives_the_same_bits_on_any_number_of_threads() -> Result<()> {
    let simulate = |threads| {
        tautcloth::with_threads(threads, || {
            let mut sim = menagerie()?;
            let flag = sim.add_cloth(
                Cloth::grid([24, 24], [1.0; 2])
                    .fabric(Fabric::COTTON)
                    .stretch_damping(0.01)
                    .fixed(0..24),
            )?;
            sim.add(Wind::on(flag.triangles(), [0.0, 3.0, 1.0]))?;
            sim.settings_mut().integrator = tautcloth::Integrator::TrBdf2;
            run(&mut sim, 2, 0.01).map(|_| bits(&sim))
        })
    };
    assert_eq!(simulate(1)?, simulate(5)?);
    Ok(())
}
