//! Closed solids have an inside, and a start that is slightly in one is mended.

use tautcloth::{ContactWarning, Mesh, Obstacle, Result, Vec3};

use crate::common::*;
use crate::guarantee::heights;
use crate::scenes::{Scene, sheet};

fn table() -> Obstacle {
    Obstacle::cuboid([0.0, 0.0, 0.725], [1.0, 1.0, 0.05]).named("table")
}

#[test]
fn a_towel_that_starts_in_a_table_lies_on_it() -> Result<()> {
    for depth in [6e-8, 1e-3, 4e-3] {
        let mut scene = Scene::falling(5)?
            .cloth(sheet([8, 8], [0.3, 0.3], [0.0, 0.0, 0.75 - depth])?)?
            .obstacle(table())?;
        scene.run()?;
        heights(&scene, 0)?.into_iter().for_each(|height| assert_close(height, 0.7505, 1e-4));
        assert!(matches!(
            scene.sim.contact_warnings(),
            [ContactWarning::Mended { found: 64, left: 0, .. }]
        ));
    }
    Ok(())
}

#[test]
fn layers_keep_their_order_as_they_are_moved_out() -> Result<()> {
    let [under, over] = [0.748, 0.749].map(|height| sheet([8, 8], [0.3, 0.3], [0.0, 0.0, height]));
    let mut scene = Scene::falling(5)?.cloth(under?)?.cloth(over?)?.obstacle(table())?;
    scene.run()?;
    assert!(heights(&scene, 0)?[0] > 0.75 && heights(&scene, 0)?[1] < heights(&scene, 1)?[0]);
    Ok(())
}

#[test]
fn a_fine_sheet_is_lifted_out_of_a_mesh() -> Result<()> {
    for depth in [2e-3, 4.5e-3] {
        let mut scene = Scene::falling(1)?
            .cloth(sheet([21, 21], [0.2, 0.2], [0.0, 0.0, 0.1 - depth])?)?
            .obstacle(Obstacle::mesh(
                Mesh::sphere(0.1, 3)?.transformed(|at| at + 0.1 * at.x * Vec3::x())?,
            ))?
            .auto();
        assert!(!scene.crossings()?.is_empty());
        scene.run()?;
        assert!(position(&scene.sim, 220).z > 0.0995);
    }
    Ok(())
}

#[test]
fn what_lies_deep_is_refused_with_its_place_unless_the_solid_is_a_container() -> Result<()> {
    let ball = Mesh::sphere(0.5, 2)?;
    let inside = |solid: Obstacle| {
        Scene::falling(15)?
            .cloth(sheet([4, 4], [0.2, 0.2], [0.0, 0.0, 0.1])?.named("rag"))?
            .obstacle(solid.named("solid"))
    };
    for solid in [Obstacle::cuboid([0.0; 3], [1.0; 3]), Obstacle::mesh(ball.clone())] {
        let mut scene = inside(solid)?;
        assert_refused(scene.step(), &["overlapping pairs: 16", "\"rag\"", "\"solid\"", "0.1000)"]);
        assert!(scene.sim.ignore_overlaps().iter().all(|overlap| overlap.ignored));
        scene.step()?;
    }
    let mut scene = inside(Obstacle::mesh(ball.transformed(|at| -at)?))?;
    (0..15).try_for_each(|_| scene.step().map(drop))?;
    assert!((-0.5..-0.4).contains(&heights(&scene, 0)?[0]));
    Ok(())
}
