//! Rigid bodies: their inertia, what attaches to them, and fast spin.

use std::f64::consts::PI;

use tautcloth::nalgebra::Rotation3;
use tautcloth::{
    Body, Cloth, Force, Gravity, Integrator, Joint, Joints, Mat3, Mesh, Pin, Pins, Result, Rod,
    Rods, Simulation, Stop, Vec3,
};

use crate::common::*;

#[test]
fn inertia_has_its_closed_form_for_a_sphere_and_for_any_closed_mesh() -> Result<()> {
    let mut sim = Simulation::new();
    let ball = sim.add_body(Body::sphere(0.5).density(300.0))?;
    assert_close(ball.mass(&sim)?, 50.0 * PI, 1e-12);
    assert!((ball.inertia(&sim)? - 5.0 * PI * Mat3::identity()).amax() < 1e-12);

    // The corner of a unit cube, wound inward and far from its origin.
    let corners = [Vec3::zeros(), Vec3::x(), Vec3::y(), Vec3::z()].map(|at| at + Vec3::repeat(1e3));
    let mesh = Mesh::new(corners, [[0, 1, 2], [0, 3, 1], [0, 2, 3], [1, 3, 2]])?;
    let turn = Vec3::new(0.3, -1.0, 2.0);
    let wedge =
        sim.add_body(Body::from_mesh(mesh).density(6.0).rotate(turn).translate([1.0, 2.0, 3.0]))?;
    let expected = Mat3::from_fn(|i, j| if i == j { 3.0 / 40.0 } else { 1.0 / 80.0 });
    assert!((wedge.inertia(&sim)? - expected).amax() < 1e-12);
    let place = |own: Vec3| Rotation3::new(turn) * own + Vec3::new(1.0, 2.0, 3.0);
    assert_near(wedge.position(&sim)?, place(Vec3::repeat(1000.25)), 1e-10);
    assert_near(wedge.rotation(&sim)?.scaled_axis(), turn, 1e-10);
    assert_near(wedge.mesh(&sim)?.positions()[1], place(corners[1]), 1e-10);
    let tips = [wedge.point(&mut sim, corners[2])?, wedge.point_at(&mut sim, place(corners[2]))?];
    tips.into_iter()
        .for_each(|tip| assert_near(sim.nodes().position(tip).unwrap(), place(corners[2]), 1e-10));

    let fine = sim.add_body(Body::from_mesh(Mesh::sphere(0.5, 4)?).density(300.0))?;
    assert_close(fine.mass(&sim)? / ball.mass(&sim)?, 1.0, 3e-3);
    Ok(())
}

#[test]
fn a_force_at_a_point_gives_its_torque() -> Result<()> {
    let (arm, force, dt) = (Vec3::new(0.2, 0.1, -0.05), Vec3::new(1.0, -2.0, 3.0), 1e-4);
    for integrator in rigid_integrators() {
        let mut sim = Simulation::new();
        let body = sim.add_body(Body::cuboid([0.4, 0.3, 0.2]).mass(2.0))?;
        let point = body.point(&mut sim, arm)?;
        sim.add(Force::on_each([point], force))?;
        sim.settings_mut().integrator = integrator;
        run(&mut sim, 10, dt)?;
        assert_near(body.velocity(&sim)?, 10.0 * dt * force / 2.0, 1e-10);
        assert_near(body.angular_momentum(&sim)?, 10.0 * dt * arm.cross(&force), 1e-7);
    }
    Ok(())
}

/// A bar on a pivot at its end has the period of a pendulum of two thirds of its length.
#[test]
fn a_thin_bar_swings_on_a_joint_or_a_pin() -> Result<()> {
    let (period, tilt) = (2.0 * PI * (2.0 / 3.0 / G).sqrt(), 0.01_f64);
    for (thickness, pinned) in [(1e-3, false), (1e-5, false), (1e-3, true)] {
        let mut sim = Simulation::new();
        let centre = -0.5 * Vec3::new(tilt.sin(), 0.0, tilt.cos());
        let bar = sim.add_body(
            Body::cuboid([thickness, thickness, 1.0])
                .mass(1.0)
                .rotate([0.0, tilt, 0.0])
                .translate(centre),
        )?;
        let (end, pivot) =
            (bar.point(&mut sim, [0.0, 0.0, 0.5])?, sim.nodes_mut().add_anchor([0.0; 3])?);
        if pinned {
            sim.add(Pins::new([Pin::new(end, [0.0; 3], 1e9)]))?;
        } else {
            sim.add(Joints::new([Joint::new(end, pivot)]))?;
        }
        sim.add(Gravity::earth())?;
        sim.settings_mut().integrator = Integrator::TrBdf2;
        run(&mut sim, 100, period / 400.0)?;
        assert_close(bar.position(&sim)?.x / centre.x, 0.0, 1e-4);
    }
    Ok(())
}

#[test]
fn cloth_and_rods_carry_a_body() -> Result<()> {
    let mut sim = Simulation::new();
    let sling = sim.add_cloth(Cloth::grid([5, 5], [0.4, 0.4]).stiffness(1e6).fixed([0, 4]))?;
    let bar =
        sim.add_body(Body::cuboid([0.4, 0.02, 0.02]).mass(1.0).translate([0.2, 0.41, 0.0]))?;
    let mut joints = Joints::default();
    for node in sling.nodes().skip(20) {
        let at = position(&sim, node);
        joints.push(Joint::new(node, bar.point_at(&mut sim, at)?));
    }
    let ball = sim.add_body(Body::sphere(0.03).mass(0.5).translate([0.2, 0.7, 0.0]))?;
    sim.add(joints)?;
    sim.add(Rods::new([Rod::between(sim.nodes(), bar.centre(), ball.centre())?]))?;
    sim.add(Gravity::earth())?;
    run(&mut sim, 20, FRAME)?;
    settle(&mut sim)?;
    assert_near(ball.position(&sim)?, [0.2, 0.0, -0.7], 2e-3);
    assert_near(sim.reaction(0)? + sim.reaction(4)?, [0.0, 0.0, G * 1.532], 1e-6);
    Ok(())
}

#[test]
fn a_fast_spin_is_subdivided_or_reported_and_never_aliased() -> Result<()> {
    for (sides, integrator) in [[0.3, 0.2, 0.1], [1.0, 1e-4, 1e-4]]
        .into_iter()
        .flat_map(|sides| rigid_integrators().map(move |it| (sides, it)))
    {
        let mut sim = Simulation::new();
        let body = sim.add_body(Body::cuboid(sides).angular_velocity([0.0, 0.0, 200.0]))?;
        sim.settings_mut().integrator = integrator;
        let report = sim.step(FRAME)?;
        assert!(report.converged() && report.halvings.contains(&Stop::TooFast));
        let (spin, tip) =
            (body.angular_velocity(&sim)?, body.point(&mut sim, [0.5 * sides[0], 0.0, 0.0])?);
        assert!(spin.z > 20.0 && spin.xy().norm() < 1e-3, "{integrator}: {spin}");
        assert_close(sim.nodes().position(tip)?.norm(), 0.5 * sides[0], 1e-8);
        if integrator == Integrator::ImplicitMidpoint {
            assert_close(spin.z, 200.0, 1e-2);
        }
        body.set_motion(&mut sim, [0.0; 3], [0.0, 0.0, 1e5])?;
        assert_refused(sim.step(FRAME), &["fast spin", "shorter steps"]);
    }
    Ok(())
}

#[test]
fn a_body_far_from_the_origin_tumbles_alike() -> Result<()> {
    let tumble = |x: f64| {
        let mut sim = Simulation::new();
        let body = sim.add_body(
            Body::cuboid([0.3, 0.2, 0.1]).angular_velocity([1.0, 2.0, 3.0]).translate([x; 3]),
        )?;
        sim.settings_mut().integrator = Integrator::Bdf2;
        run(&mut sim, 50, 0.01)?;
        body.rotation(&sim).map(|rotation| rotation.scaled_axis())
    };
    assert_near(tumble(1e6)?, tumble(0.0)?, 1e-6);
    Ok(())
}

#[test]
fn drag_slows_travel_and_spin_apart() -> Result<()> {
    let mut sim = Simulation::new();
    let body = sim.add_body(
        Body::cuboid([0.3, 0.2, 0.1])
            .mass(2.0)
            .velocity([1.0, 0.0, 0.0])
            .angular_velocity([0.0, 0.0, 3.0]),
    )?;
    sim.add(body.drag(1.0, 0.05))?;
    sim.settings_mut().integrator = Integrator::TrBdf2;
    run(&mut sim, 200, 0.005)?;
    assert_near(body.velocity(&sim)?, [(-0.5_f64).exp(), 0.0, 0.0], 1e-5);
    assert_near(
        body.angular_velocity(&sim)?,
        [0.0, 0.0, 3.0 * (-0.05_f64 / (2.0 * 0.13 / 12.0)).exp()],
        1e-4,
    );
    Ok(())
}

#[test]
fn a_body_can_be_fixed_wholly_or_along_an_edge_anywhere() -> Result<()> {
    for (distance, fixed) in [(30.0, 4), (1e6, 4), (300.0, 2)] {
        let mut sim = Simulation::new();
        let plate = sim.add_body(
            Body::cuboid([0.2, 0.1, 1e-3])
                .rotate([0.3, 0.4, 0.5])
                .translate([distance, distance, 0.0]),
        )?;
        plate.nodes().take(fixed).try_for_each(|node| sim.nodes_mut().fix(node))?;
        sim.add(Gravity::earth())?;
        let reach = |sim: &Simulation| sim.nodes().distance(0, plate.centre());
        let before = reach(&sim)?;
        run(&mut sim, 3, FRAME)?;
        assert_close(reach(&sim)?, before, 1e-9);
    }
    Ok(())
}

#[test]
fn a_shell_that_faces_inward_is_a_cavity_or_is_refused() -> Result<()> {
    let with_inward_shell = |offset: f64| -> Result<Body> {
        let (outer, inner) = (Mesh::cuboid([2.0; 3])?, Mesh::cuboid([1.0; 3])?);
        let mirrored = inner.positions().iter().map(|at| offset * Vec3::x() - at);
        let faces = (outer.faces().map(Vec::from))
            .chain(inner.faces().map(|face| face.iter().map(|at| at + 8).collect()));
        Ok(Body::from_mesh(Mesh::new(outer.positions().iter().copied().chain(mirrored), faces)?)
            .density(1.0))
    };
    let mut sim = Simulation::new();
    assert_close(sim.add_body(with_inward_shell(0.2)?)?.mass(&sim)?, 7.0, 1e-12);
    assert_refused(sim.add_body(with_inward_shell(3.0)?), &["shell of vertex 8", "wind it"]);
    Ok(())
}
