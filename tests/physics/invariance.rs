//! Turning and moving a scene turns its forces, and changes no energy.

use tautcloth::nalgebra::Rotation3;
use tautcloth::{
    AngleSpring, AngleSprings, Attraction, Body, Cloth, Drag, Fabric, Floor, Joint, Joints, Liquid,
    Mesh, Moment, Moments, Pressure, Result, Rod, Rods, Seam, Simulation, Slider, Spring, Springs,
    Vec3, Wind,
};

use crate::common::*;

/// Takes a few steps of a scene that is turned by `turn` and moved by `offset`, and returns its
/// energies and its velocities turned back. Liquid and floors are `level`, so they need an upright turn.
fn play(turn: Vec3, offset: Vec3, level: bool) -> Result<(Vec<f64>, Vec<Vec3>)> {
    let (rotation, mut sim) = (Rotation3::new(turn), Simulation::new());
    let placed = |mesh: Mesh| mesh.transformed(|at| rotation * at + offset);
    let sail = Cloth::from_mesh(placed(cut_grid([4, 3], [1.0, 0.7], Cut::Irregular)?)?)
        .fabric(Fabric::PAPER)
        .plate(0.3);
    let sail = sim.add_cloth(
        sail.crease([2, 7, 12, 17], 0.1).bend_damping(0.1).stretch_damping(0.1).clamped([0, 5]),
    )?;
    let ball =
        sim.add_cloth(Cloth::from_mesh(placed(Mesh::sphere(0.3, 0)?)?).fabric(Fabric::COTTON))?;
    let body =
        sim.add_body(Body::cuboid([0.4, 0.3, 0.2]).density(50.0).rotate(turn).translate(offset))?;
    let eye = body.point_at(&mut sim, rotation * Vec3::new(1.0, 0.7, 0.0) + offset)?;
    sim.add(Joints::new([Joint::new(19, eye)]))?;
    sim.add(Rods::new([Rod::between(sim.nodes(), 4, 21)?]))?;
    let ring =
        sim.add_node(sim.nodes().positions()[25].lerp(&sim.nodes().positions()[26], 0.3), 0.01)?;
    sim.add(Slider::on_each([ring], [25, 26]))?;
    sim.add(Springs::new([Spring::dashpot(9, 22, 1.0)]))?;
    sim.add(AngleSprings::new([AngleSpring::straight(sim.nodes(), [3, 9, 23], 0.01)?]))?;
    sim.add(Seam::between(sim.nodes(), [[14, 24]], 10.0, [0.0, 1.0])?)?;
    sim.add(Moments::new([Moment::new([4, 9], 8, 0.01)]))?;
    sim.add(Pressure::on(ball.triangles(), 5.0))?;
    sim.add(Wind::on(sail.triangles(), rotation * Vec3::new(1.0, 2.0, 3.0)))?;
    sim.add(Attraction::new(rotation * Vec3::repeat(1.0) + offset, 2.0, 0.5))?;
    sim.add(Drag::new(0.5))?;
    sim.add(body.drag(0.1, 0.01))?;
    if level {
        let liquid = Liquid::new(10.0, offset.z + 0.03);
        sim.add(liquid.around_surface(sim.nodes(), ball.triangles())?)?;
        sim.add(body.buoyancy(liquid))?;
        sim.add(Floor::under(sim.nodes(), [15, 16], offset.z + 0.01, 10.0))?;
    }
    sim.settings_mut().tolerance = 1e-6;
    let energies = run(&mut sim, 3, 0.01)?[2].energies.iter().map(|term| term.energy).collect();
    Ok((
        energies,
        sim.nodes().velocities().iter().map(|velocity| rotation.inverse() * velocity).collect(),
    ))
}

#[test]
fn a_scene_of_every_term_moves_alike_wherever_it_is_put() -> Result<()> {
    for (turn, level) in [(Vec3::new(1.0, -2.0, 0.5), false), (2.0 * Vec3::z(), true)] {
        let (home, away) = (
            play(Vec3::zeros(), Vec3::zeros(), level)?,
            play(turn, Vec3::new(300.0, -20.0, 70.0), level)?,
        );
        assert!(home.1.iter().any(|velocity| velocity.norm() > 0.05));
        home.0.into_iter().zip(away.0).for_each(|(home, away)| assert_close(away, home, 1e-6));
        home.1.into_iter().zip(away.1).for_each(|(home, away)| assert_near(away, home, 1e-5));
    }
    Ok(())
}
