//! Files that other people's tools wrote. They are not part of the project: these tests run with
//! `--ignored`, and find them under `obj/` in the folder named by `TAUTCLOTH_DATA`.

#[path = "../../examples/hanging_cloth/layout.rs"]
mod layout;

use tautcloth::{Cloth, Fabric, Mesh, Result, Stretch};

use crate::common::*;

fn load(name: &str) -> Result<Mesh> {
    Ok(Mesh::load(data("obj").join(name))?)
}

/// The flops are CHOLMOD's count in the order of METIS 5.1.
#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn garments_are_ordered_about_as_well_as_by_metis() -> Result<()> {
    for (name, by_metis) in [
        ("bag_blender_quads_nonmanifold.obj", 8.70e7),
        ("cloth_houdini_quads.obj", 9.28e8),
        ("dress_on_body.obj", 2.01e9),
        ("hat_blender_loose_vertices.obj", 4.02e7),
        ("tshirt_blender.obj", 9.88e7),
    ] {
        let fabric = Fabric::new(0.2, Stretch::isotropic(1e4, 0.3)?, 1e-5);
        let sim = under_gravity(Cloth::from_mesh(load(name)?).fabric(fabric))?;
        let flops = unpadded_flops(&sim.step_matrix(FRAME)?)?;
        assert!(flops <= 1.1 * by_metis, "{name}: {flops:e}");
    }
    Ok(())
}

/// As the `hanging_cloth` example does it.
fn swing(name: &str) -> Result<()> {
    let mut sim = under_gravity(layout::hang(&load(name)?)?.stiffness(1e6))?;
    assert_eq!(sim.nodes().free_axes().iter().filter(|&&free| free == [false; 3]).count(), 2);
    let start = sim.nodes().centre_of_mass().unwrap();
    run(&mut sim, 30, FRAME)?;
    let swing = sim.nodes().centre_of_mass().unwrap() - start;
    assert!(swing.y < -0.3 && swing.z < -0.1, "{swing}");
    Ok(())
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn a_tshirt_hangs() -> Result<()> {
    swing("tshirt_blender.obj")
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn a_hat_with_loose_vertices_hangs() -> Result<()> {
    swing("hat_blender_loose_vertices.obj")
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn a_fine_sheet_of_quads_hangs() -> Result<()> {
    swing("cloth_houdini_quads.obj")
}
