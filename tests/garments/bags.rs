//! Pressure in bags with inner walls, and sealed gas.

use tautcloth::nalgebra::Rotation3;
use tautcloth::{Gas, Mesh, Nodes, Result, Simulation, Vec3, check_derivatives};

use crate::common::*;
use crate::{Folder, mesh};

fn volume(mesh: &Mesh) -> f64 {
    let corners = mesh.triangles().into_iter().map(|it| it.map(|at| mesh.positions()[at]));
    corners.map(|[a, b, c]| a.cross(&b).dot(&c) / 6.0).sum()
}

/// An octahedron of the volume 4/3 m³.
fn octahedron() -> Result<Mesh> {
    let corners = [Vec3::x(), Vec3::y(), -Vec3::x(), -Vec3::y(), Vec3::z(), -Vec3::z()];
    let faces = (0..4).flat_map(|at| [[at, (at + 1) % 4, 4], [(at + 1) % 4, at, 5]]);
    Ok(Mesh::new(corners, faces)?)
}

fn sealed(pressure: f64) -> Result<(Nodes, Gas)> {
    let nodes = nodes_at(octahedron()?.positions().to_vec())?;
    let gas = Gas::sealed(&nodes, octahedron()?.triangles(), pressure)?;
    Ok((nodes, gas))
}

#[test]
fn a_bag_with_an_inner_wall_stays_where_it_is() -> Result<()> {
    let skin = octahedron()?.transformed(|at| 0.1 * at)?;
    for wall in [vec![[0, 1, 2], [0, 2, 3]], vec![[0, 1, 2]]] {
        let bag = Mesh::new(skin.positions().to_vec(), [skin.triangles(), wall].concat())?;
        let text =
            "gravity = [0, 0, 0]\n[[cloth]]\nmesh = \"bag.obj\"\n[[pressure]]\npressure = 50";
        let scene = Folder::new().with_mesh("bag.obj", &bag)?.play(text)?;
        let nodes = scene.simulation().nodes();
        let moment =
            |at: &[Vec3]| at.iter().zip(nodes.masses()).map(|(at, &mass)| mass * at).sum::<Vec3>();
        let mass: f64 = nodes.masses().iter().sum();
        assert_near(moment(nodes.positions()) / mass, moment(bag.positions()) / mass, 1e-4);
        assert!(volume(&skin.with_positions(nodes.positions())?) > volume(&skin));
    }
    Ok(())
}

#[test]
fn a_gas_follows_boyles_law_however_it_is_placed() -> Result<()> {
    let ((mut nodes, gas), turn) = (sealed(500.0)?, Rotation3::new(Vec3::new(0.3, -1.0, 0.7)));
    let (outside, inside, whole) = (101_325.0, 101_825.0, 4.0 / 3.0);
    assert_close(gas.present_pressure(&nodes)?, 500.0, 1e-9);
    deform(&mut nodes, |at| turn * Vec3::new(at.x, at.y, 0.5 * at.z) + Vec3::repeat(40.0))?;
    assert_close(gas.volume(&nodes)?, 0.5 * whole, 1e-12);
    assert_close(gas.present_pressure(&nodes)?, 2.0 * inside - outside, 1e-6);
    assert_close(energy(&gas, &nodes)?, whole * (inside * 2_f64.ln() - 0.5 * outside), 1e-6);
    check_derivatives(&gas, &nodes)?;
    Ok(())
}

#[test]
fn a_gas_needs_a_closed_surface_and_a_true_pressure() -> Result<()> {
    let ((nodes, vacuum), triangles) = (sealed(-2e5)?, octahedron()?.triangles());
    assert_refused(Gas::sealed(&nodes, triangles[1..].to_vec(), 0.0), &["close the surface"]);
    assert_refused(Gas::sealed(&nodes, [[0, 1, 9]], 0.0), &["node 9"]);
    let mut sim = Simulation::new();
    nodes.positions().iter().try_for_each(|&at| sim.add_node(at, 1.0).map(drop))?;
    assert_refused(sim.add(vacuum), &["pressure", "ambient"]);
    Ok(())
}

#[test]
fn a_sealed_balloon_bulges_under_a_plate_and_an_open_one_goes_flat() -> Result<()> {
    let (ball, text) = (Mesh::sphere(0.1, 2)?, include_str!("balloon.toml"));
    let folder = Folder::new().with_mesh("ball.obj", &ball)?;
    let kept =
        |text: &str| Result::<_>::Ok(volume(&mesh(&folder.play(text)?, "cloth")?) / volume(&ball));
    // A skin of 200 N/m that is stretched by a half holds 2 kPa on a radius of 0.05 m, which is 2% of an atmosphere.
    assert!((0.97..1.0).contains(&kept(text)?));
    assert!(kept(&text.replace("sealed = true", ""))? < 0.85);
    Ok(())
}
