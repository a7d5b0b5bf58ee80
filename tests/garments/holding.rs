//! Supports that take hold later, that morph, or that follow an obstacle.

use tautcloth::{Keys, Mesh, Obstacle, Result, Simulation, Vec3};

use crate::common::*;
use crate::{Folder, mesh};

const PATCH: &str = "[[cloth]]\ngrid = { nodes = [3, 3], size = [0.1, 0.1] }\n";

/// A square 10 mm over the patch, which rises by 0.1 m and grows to twice its size in 0.3 s.
const BODY: &str = "[[obstacle]]\nname = \"body\"\nmesh = \"body.obj\"
motion = { morph = \"pose.obj\", keys = [[0, 0], [0.3, 1]] }\n";

fn with_body() -> Result<Folder> {
    let body = Mesh::grid([3, 3], [0.1, 0.1])?.transformed(|at| at + 0.01 * Vec3::z())?;
    let pose = body.transformed(|at| Vec3::new(2.0 * at.x, 2.0 * at.y, 0.11))?;
    Folder::new().with_mesh("body.obj", &body)?.with_mesh("pose.obj", &pose)
}

#[test]
fn a_fix_takes_hold_where_the_node_has_fallen_to() -> Result<()> {
    for (support, tolerance) in [("[[fix]]", 1e-6), ("[[pin]]\nstiffness = 1e4", 1e-4)] {
        let text = format!("time.frames = 10\n{PATCH}{support}\nnodes = 0\nstart = 0.21");
        let corner = mesh(&Folder::new().play(&text)?, "cloth")?.positions()[0];
        assert_near(corner, [0.0, 0.0, -0.5 * G * 0.21 * 0.21], tolerance);
    }
    Ok(())
}

#[test]
fn a_node_is_passed_from_one_fix_to_another_but_not_shared() -> Result<()> {
    let text =
        |start| format!("time.frames = 9\n{PATCH}[[fix]]\nrelease = 0.1\n[[fix]]\nstart = {start}");
    assert_close(
        mesh(&Folder::new().play(&text(0.2))?, "cloth")?.positions()[4].z,
        -0.005 * G,
        1e-6,
    );
    assert_refused(Folder::new().scene(&text(0.05)), &["node 0", "release it first"]);
    Ok(())
}

#[test]
fn fixed_nodes_follow_a_morph() -> Result<()> {
    let pose = Mesh::grid([3, 3], [0.1, 0.1])?.transformed(|at| at + 0.1 * Vec3::z())?;
    let fix =
        "[[fix]]\nnodes = [0, 1, 2]\nmotion = { morph = \"pose.obj\", keys = [[0, 0], [0.3, 1]] }";
    let scene = Folder::new()
        .with_mesh("pose.obj", &pose)?
        .play(&format!("time.frames = 9\n{PATCH}{fix}"))?;
    (0..3).for_each(|node| {
        assert_near(position(scene.simulation(), node), pose.positions()[node], 1e-12)
    });
    Ok(())
}

#[test]
fn a_node_follows_its_place_on_a_deforming_obstacle_exactly_or_by_a_spring() -> Result<()> {
    let bead = "[[network]]\nnodes = [[0.05, 0.05, 0]]\nmasses = 0.1\n[drag]\nrate = 40\n";
    let spring =
        "[[spring]]\nfrom = { object = \"network\" }\nto = { object = \"body\", nodes = 4 }";
    let cases = [
        ("[[fix]]\non = \"body\"".into(), 0.0),
        ("[[pin]]\non = \"body\"\nstiffness = 50".into(), 0.1 * G / 50.0),
        (format!("{spring}\nstiffness = 50\nrest_length = 0"), 0.1 * G / 50.0 - 0.01),
    ];
    for (support, sag) in cases {
        let scene = with_body()?
            .play(&format!("contact = false\ntime.frames = 30\n{bead}{BODY}{support}"))?;
        assert_near(position(scene.simulation(), 0), [0.1, 0.1, 0.1 - sag], 1e-4);
    }
    let scene = with_body()?.scene(&format!("{PATCH}{BODY}[[fix]]\non = \"bodi\""));
    assert_refused(scene, &["\"bodi\"", "body"]);
    Ok(())
}

#[test]
fn an_attached_node_turns_with_its_obstacle_until_it_is_released() -> Result<()> {
    let (mut sim, keys) = (Simulation::new(), Keys::new([(0.0, 0.0), (1.0, 1.0)])?);
    let node = sim.add_node([0.7, 0.1, 0.0], 1.0)?;
    let block = Obstacle::cuboid([0.0; 3], [1.0; 3]).turn([0.0; 3], [0.0, 0.0, 1.0], keys);
    sim.add_obstacle(block)?.attach(&mut sim, [node])?;
    (0..50).try_for_each(|_| sim.advance(0.01).map(drop))?;
    let (sine, cosine) = 0.5_f64.sin_cos();
    let place = Vec3::new(0.7 * cosine - 0.1 * sine, 0.7 * sine + 0.1 * cosine, 0.0);
    assert_near(position(&sim, node), place, 1e-12);
    sim.nodes_mut().release(node)?;
    sim.advance(0.1)?;
    assert_near(position(&sim, node), place, 1e-12);
    Ok(())
}

/// One part of an obstacle holds a triangle, and a finger of it is to go 10 mm through that.
#[test]
fn a_limb_that_is_carried_along_by_what_it_has_caught_on_is_a_pinch() -> Result<()> {
    let body = |tip: f64| {
        let holder = [[0.0, 0.0, -0.01], [0.1, 0.0, -0.01], [0.0, 0.1, -0.01]];
        let finger = [[0.03, 0.03, tip], [0.035, 0.03, tip + 0.5], [0.03, 0.035, tip + 0.5]];
        Mesh::new(holder.into_iter().chain(finger).map(Vec3::from), [[0, 1, 2], [3, 4, 5]])
    };
    let mut sim = Simulation::new();
    let patch = tautcloth::Cloth::grid([6, 6], [0.06, 0.06]);
    let nodes = sim.add_cloth(patch)?.nodes();
    let keys = Keys::new([(0.0, 0.0), (0.1, 1.0)])?;
    let obstacle = Obstacle::mesh(body(0.02)?).morph(body(-0.005)?.positions(), keys);
    sim.add_obstacle(obstacle)?.attach(&mut sim, nodes)?;
    sim.add_node([1.0, 1.0, 1.0], 1.0)?;
    sim.nodes_mut().release(35)?;
    sim.step(0.1)?;
    let depth = sim.pinches().iter().map(|pinch| pinch.depth).fold(0.0, f64::max);
    assert!(depth >= 0.005 && sim.overlaps().is_empty(), "{:?}", sim.pinches());
    Ok(())
}

#[test]
fn vertex_colours_weight_a_pin() -> Result<()> {
    let folder = Folder::new();
    folder.write("a.obj", "v 0 0 0 1 0 0\nv 1 0 0 0.25 0 0\nv 0 1 0 0 1 0\nf 1 2 3\n");
    let scene =
        folder.scene("[[cloth]]\nmesh = \"a.obj\"\n[[pin]]\nstiffness = 8\nweight = \"red\"")?;
    let pins = scene.simulation().terms::<tautcloth::Pins>().flat_map(|it| it.1.iter());
    assert_eq!(Vec::from_iter(pins.map(|pin| pin.stiffness)), [8.0, 2.0]);
    assert_refused(folder.scene(&format!("{PATCH}fixed = {{ colour = \"red\" }}")), &["colours"]);
    Ok(())
}
