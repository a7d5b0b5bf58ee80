//! Obstacles that play an animation, that cut through themselves, or that are far finer than the cloth.

use tautcloth::{Cloth, Fabric, Mesh, Obstacle, Result, Vec3};

use crate::common::*;
use crate::exact::crossings;
use crate::{Folder, mesh, middle, pc2};

#[test]
fn an_obstacle_plays_its_cache_in_its_own_unit_and_at_its_own_rate() -> Result<()> {
    let ball = Mesh::sphere(10.0, 1)?;
    let folder = Folder::new().with_mesh("ball.obj", &ball)?;
    let frames = [0.0, 10.0, 40.0]
        .map(|y| Vec::from_iter(ball.positions().iter().map(|at| at + y * Vec3::y())));
    folder.write("ball.pc2", pc2(&frames, 1.0));
    let text = "time = { dt = 0.05, frames = 3 }\n[[network]]\nnodes = [[1, 0, 0]]\nmasses = 1
        [[obstacle]]\nmesh = \"ball.obj\"\ncache = \"ball.pc2\"\nfps = 10\nunit = \"cm\"\nup = \"y\"";
    let scene = folder.play(text)?;
    assert_near(middle(&mesh(&scene, "mesh")?), [0.0, 0.0, 0.25], 1e-6);

    folder.write("ball.pc2", pc2(&frames[..2], 1.0));
    assert_refused(folder.scene(text)?.restore(&scene.checkpoint()), &["ball.pc2"]);
    Ok(())
}

#[test]
fn a_hand_that_goes_deep_into_its_own_body_leaves_the_cloth_outside() -> Result<()> {
    let (hip, hand) = (Mesh::sphere(0.15, 3)?, Mesh::sphere(0.03, 2)?);
    let pose = |z: f64| {
        let hand = hand.positions().iter().map(|at| at + Vec3::new(0.01, 0.0, z));
        Vec::from_iter(hip.positions().iter().copied().chain(hand))
    };
    let of_hand = hand.triangles().into_iter().map(|it| it.map(|at| at + hip.positions().len()));
    let folder = Folder::new().with_mesh(
        "body.obj",
        &Mesh::new(pose(0.22), hip.triangles().into_iter().chain(of_hand))?,
    )?;
    folder.write("body.pc2", pc2(&[0.22, 0.2, 0.14, 0.22, 0.22].map(pose), 1.0));
    let mut scene = folder.scene(
        "time = { dt = 0.04, frames = 20 }\ncontact = { thickness = 0.003, friction = 0.5 }
        [[cloth]]\ngrid = { nodes = [17, 17], size = [0.24, 0.24] }\ntranslate = [-0.12, -0.12, 0.154]
        [[obstacle]]\nname = \"body\"\nmesh = \"body.obj\"\ncache = \"body.pc2\"\nfps = 5",
    )?;
    let (mut deepest, mut steps, mut explicit) = (0.0_f64, 0, 0);
    while !scene.is_finished() {
        let report = scene.step()?;
        (steps, explicit) = (steps + report.steps, explicit + report.explicit_steps);
        assert!(crossings(&[mesh(&scene, "cloth")?, mesh(&scene, "body")?], 1).is_empty());
        deepest = scene.simulation().pinches().iter().map(|it| it.depth).fold(deepest, f64::max);
    }
    // The underside of the hand is sent to 0.11 m, and the top of the hip is at 0.15 m.
    assert_close(deepest, 0.04, 0.006);
    assert!(steps - explicit < 20 && distortion(scene.simulation())? < 0.3);
    assert_close(mesh(&scene, "cloth")?.bounds()[1].z, 0.152, 0.003);
    let body = mesh(&scene, "body")?;
    body.positions().iter().zip(pose(0.22)).for_each(|(&at, own)| assert_near(at, own, 1e-6));
    Ok(())
}

#[test]
fn cloth_rests_on_a_very_fine_obstacle_with_few_contacts() -> Result<()> {
    let rest = |ball: Mesh| {
        let sheet = Cloth::grid([13, 13], [0.3, 0.3])
            .fabric(Fabric::COTTON)
            .translate([-0.15, -0.15, 0.203]);
        let mut sim = under_gravity(sheet)?;
        sim.add_obstacle(Obstacle::mesh(ball.clone()))?;
        (0..8).try_for_each(|_| sim.advance(FRAME).map(drop))?;
        let sheet = Mesh::grid([13, 13], [0.3, 0.3])?.with_positions(sim.nodes().positions())?;
        let nearest = sheet.positions().iter().map(|at| at.norm()).fold(f64::MAX, f64::min);
        assert!((0.2..0.2015).contains(&nearest), "{nearest}");
        Result::<_>::Ok(sim.contacts().len())
    };
    // The second has 16 times the triangles.
    assert!(rest(Mesh::sphere(0.2, 6)?)? < 3 * rest(Mesh::sphere(0.2, 4)?)?);
    Ok(())
}
