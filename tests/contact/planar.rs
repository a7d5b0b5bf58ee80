//! In a plane, points meet edges and lines.

use tautcloth::{Cloth, Collider, Contact, Fabric, Gravity, Obstacle, Result, Simulation, Stretch};

use crate::common::*;

fn block(corner: [f64; 2], side: f64) -> Result<Cloth<tautcloth::Shell>> {
    let fabric = Fabric::new(10.0, Stretch::isotropic(1e5, 0.3)?, 0.0);
    Ok(Cloth::grid([3, 3], [side; 2]).fabric(fabric).translate(corner))
}

#[test]
fn blocks_stack_on_a_line_and_on_a_box() -> Result<()> {
    for ground in [Obstacle::floor(0.0), Obstacle::cuboid([0.0, -0.5], [3.0, 1.0])] {
        let mut sim = Simulation::planar();
        sim.add_cloth(block([0.0, 0.05], 0.4)?)?;
        sim.add_cloth(block([0.07, 0.6], 0.2)?.velocity([0.0, -20.0]))?;
        sim.add_obstacle(ground.named("ground"))?;
        sim.add(Gravity::new([0.0, -G]))?;
        // The step of the impact is divided.
        assert!(sim.step(FRAME)?.converged());
        run(&mut sim, 39, FRAME)?;
        assert_near(sim.contact_force_on("ground")?, [0.0, -2.0 * G, 0.0], 0.02);
        assert_close(position(&sim, 9).y, 0.4015, 5e-4);
    }
    Ok(())
}

#[test]
fn a_point_leaves_a_smooth_disc_at_two_thirds_of_its_height() -> Result<()> {
    let mut sim = Simulation::planar();
    sim.add_node([0.02, 1.0003], 1.0)?;
    sim.set_contact(Contact::new().friction(0.0))?;
    sim.add_obstacle(Obstacle::sphere([0.0, 0.0], 1.0))?;
    sim.add(Gravity::new([0.0, -G]))?;
    let mut last_touch = 1.0;
    for _ in 0..2000 {
        run(&mut sim, 1, 1e-3)?;
        if sim.contact_force_on("sphere")?.norm() > 0.01 * G {
            last_touch = position(&sim, 0).y;
        }
    }
    assert_close(last_touch, 2.0 / 3.0, 0.02);
    Ok(())
}

#[test]
fn crossed_edges_are_an_overlap() -> Result<()> {
    let mut sim = Simulation::planar();
    for position in [[-1.0, 0.0], [1.0, 0.0], [0.0, -0.1], [0.0, 1.0]] {
        sim.add_node(position, 1.0)?;
    }
    sim.add_collider(Collider::edges([[0, 1], [2, 3]]))?;
    assert_close(sim.overlaps()[0].depth, 0.1, 1e-12);
    assert!(sim.push_apart(0.2)?.is_empty());
    run(&mut sim, 1, FRAME).map(drop)
}
