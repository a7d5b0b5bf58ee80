//! The springs and masses that the builder makes of a mesh.

use tautcloth::{Cloth, ClothWarning, Gravity, Handle, Mesh, Point, Result, Simulation, Springs};

use crate::common::*;

fn pairs(sim: &Simulation, springs: Handle<Springs>) -> Vec<[usize; 2]> {
    let node = |point| if let Point::Node(node) = point { node } else { panic!("{point}") };
    sim.term(springs).unwrap().iter().map(|spring| spring.ends.map(node)).collect()
}

#[test]
fn a_grid_has_three_families_of_springs() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_node([9.0; 3], 0.0)?;
    let cloth = sim.add_cloth(Cloth::grid([3, 2], [4.0, 1.0]).area_density(0.5).fixed([2]))?;
    assert_eq!(cloth.nodes(), 1..7);
    assert_eq!(
        pairs(&sim, cloth.structural()),
        [[1, 2], [1, 4], [2, 3], [2, 5], [3, 6], [4, 5], [5, 6]]
    );
    assert_eq!(pairs(&sim, cloth.shear()), [[1, 5], [2, 4], [2, 6], [3, 5]]);
    assert_eq!(pairs(&sim, cloth.bend()), [[1, 3], [4, 6]]);
    assert_eq!(sim.nodes().masses()[1..], [0.25, 0.5, 0.25, 0.25, 0.5, 0.25]);
    assert_near(position(&sim, 5), [2.0, 1.0, 0.0], 0.0);
    assert_eq!(sim.nodes().free_axes()[3], [false; 3]);
    assert_eq!(cloth.mesh(&sim)?.triangles()[..2], [[0, 1, 4], [0, 4, 3]]);
    assert_eq!(cloth.warnings(), []);
    Ok(())
}

#[test]
fn triangles_bend_from_tip_to_tip_however_they_are_wound() -> Result<()> {
    for second in [[0, 2, 3], [0, 3, 2]] {
        let corners = [[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [1.0, 1.0, 0.0], [0.0, 1.0, 0.0]];
        let mut sim = Simulation::new();
        let cloth = sim.add_cloth(Cloth::from_mesh(Mesh::new(corners, [[0, 1, 2], second])?))?;
        assert_eq!(pairs(&sim, cloth.structural()).len(), 5);
        assert_eq!((pairs(&sim, cloth.shear()), pairs(&sim, cloth.bend())), (vec![], vec![[1, 3]]));
    }
    Ok(())
}

#[test]
fn a_dirty_mesh_runs_with_one_warning_of_each_kind() -> Result<()> {
    let text = "v 7 7 7\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 -1 0\nv 0.5 0 1\nv 2 0 0\nv 1 0 0\nv 0 0 1\n\
                f 2 3 4\nf 2 3 5\nf 2 3 6\nf 2 3 7\nf 3 8 4\nf 4 4 2\nf 5 5 5\nl 4 9 5\nstitch 1 2\n";
    let mut sim = Simulation::new();
    let cloth = Cloth::from_mesh(Mesh::parse_obj(text)?).stiffness(1e6).fixed([1]);
    let cloth = sim.add_cloth(cloth)?;
    sim.add(Gravity::earth())?;
    assert_eq!(
        cloth.warnings(),
        [
            ClothWarning::LooseVertices(2),
            ClothWarning::FlatFaces(4),
            ClothWarning::BranchingEdges(2),
            ClothWarning::SkippedLines(1)
        ]
    );
    run(&mut sim, 20, FRAME)?;
    assert_near(position(&sim, 0), [7.0; 3], 0.0);
    assert_close(sim.nodes().distance(3, 8)?, 2_f64.sqrt(), 1e-4);
    assert!(sim.nodes().centre_of_mass().unwrap().z < -0.2);
    Ok(())
}

#[test]
fn concave_polygons_with_straight_corners_are_cut_without_folds_or_slivers() -> Result<()> {
    let dart = vec![[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 3.0]];
    let wedge = vec![[0.0, 0.0], [1.0, 0.0], [2.0, 0.0], [1.0, 1.0]];
    let horseshoe =
        [[0, 0], [1, 0], [2, 0], [3, 0], [3, 2], [2, 2], [2, 1], [1, 1], [1, 2], [0, 2], [0, 1]];
    let horseshoe = horseshoe.map(|corner| corner.map(f64::from)).to_vec();
    for (mut outline, area) in [(dart, 4.0), (wedge, 1.0), (horseshoe, 5.0)] {
        for _ in 0..outline.len() {
            outline.rotate_left(1);
            let face: Vec<usize> = (0..outline.len()).collect();
            let mesh = Mesh::new(outline.iter().map(|&[x, y]| [x, 0.6 * y, 0.8 * y]), [face])?;
            assert_close(mesh.face_areas().sum(), area, 1e-12);
            assert_eq!(mesh.triangles().len(), outline.len() - 2);
            for [a, b, c] in mesh.triangles().into_iter().map(|t| t.map(|at| mesh.positions()[at]))
            {
                assert!((b - a).cross(&(c - a)).z > 0.5, "{outline:?}");
            }
        }
    }
    Ok(())
}

#[test]
fn strain_is_the_largest_at_each_vertex() -> Result<()> {
    let mut sim = Simulation::planar();
    let cloth = sim.add_cloth(Cloth::grid([2, 2], [4.0, 3.0]))?;
    sim.nodes_mut().set_position(3, [4.0, 0.0])?;
    assert_eq!(cloth.strains(&sim)?, [0.0, 1.0, 0.25, 1.0]);
    assert_refused(cloth.strains(&net(2, 1.0)?), &["cloth is not in this simulation"]);
    Ok(())
}

#[test]
fn a_turned_cloth_takes_its_warp_along() -> Result<()> {
    let (mut sim, fabric) = (
        Simulation::new(),
        tautcloth::Fabric::new(0.2, tautcloth::Stretch::woven(800.0, 1.0, 1.0), 0.0),
    );
    let cloth = Cloth::grid([2, 2], [2.0, 1.0]).translate([5.0, 0.0, 0.0]).rotate([
        0.0,
        0.0,
        std::f64::consts::FRAC_PI_2,
    ]);
    let cloth = sim.add_cloth(cloth.fabric(fabric))?;
    assert_near(position(&sim, 3), [4.0, 2.0, 0.0], 1e-15);
    deform(sim.nodes_mut(), |at| tautcloth::Vec3::new(at.x, 1.1 * at.y, at.z))?;
    assert_close(
        energy(sim.term(cloth.membrane())?, sim.nodes())?,
        2.0 * 400.0 * 0.105_f64.powi(2),
        1e-9,
    );
    Ok(())
}
