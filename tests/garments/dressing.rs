//! Garments are sewn round a body, and settle before the first frame.

use std::ops::ControlFlow;

use serde_json::json;
use tautcloth::{
    Error, Mesh, Result, Scene, SceneFile, SewingPattern, StepError, Vec3, with_threads,
};

use crate::common::*;
use crate::exact::crossings;
use crate::patterns::{panel, pattern};
use crate::{Folder, mesh, middle, pc2};

/// Its shoulders reach up to 0.42 m.
const TORSO: &str = "
    [[obstacle]]\nname = \"torso\"\ncapsule = { from = [0, 0, -0.3], to = [0, 0, 0.3], radius = 0.11 }
    [[obstacle]]\nname = \"shoulders\"\ncapsule = { from = [-0.2, 0, 0.37], to = [0.2, 0, 0.37], radius = 0.05 }
    [[obstacle]]\nname = \"neck\"\ncapsule = { from = [0, 0, 0.3], to = [0, 0, 0.6], radius = 0.04 }\n";

const VEST: &str = "[[cloth]]\nname = \"vest\"\npattern = \"vest.json\"\nedge_length = 0.05\n";

/// A folder with the pattern of a vest, whose two panels stand 15 cm before and behind the torso.
fn with_vest() -> Folder {
    let outline =
        [[-22, 0], [22, 0], [22, 25], [20, 46], [9, 46], [0, 40], [-9, 46], [-20, 46], [-22, 25]];
    let side =
        |z, turn| panel(&outline.map(|it| it.map(f64::from)), [0.0, 0.0, z], [0.0, turn, 0.0]);
    let stitches =
        [(1, 8), (8, 1), (3, 6), (6, 3)].map(|(front, back)| [("front", front), ("back", back)]);
    let (folder, panels) =
        (Folder::new(), json!({ "front": side(15.0, 0.0), "back": side(-15.0, 180.0) }));
    folder.write("vest.json", pattern(panels, &stitches).to_string());
    folder
}

/// Each edge's length over that in the flat pattern, less one.
pub fn strains(garment: &Mesh) -> Result<Vec<f64>> {
    let lengths = |mesh: &Mesh| {
        let sides = mesh.faces().flat_map(|it| [[it[0], it[1]], [it[1], it[2]], [it[2], it[0]]]);
        Vec::from_iter(sides.map(|[a, b]| (mesh.positions()[a] - mesh.positions()[b]).norm()))
    };
    let flat = lengths(&garment.flattened(1.0)?);
    Ok(lengths(garment).iter().zip(flat).map(|(worn, flat)| worn / flat - 1.0).collect())
}

#[test]
fn a_pattern_starts_sewn_and_at_rest_on_the_shoulders() -> Result<()> {
    let folder = with_vest();
    let mut scene = folder.scene(&format!("{VEST}{TORSO}"))?;
    let (start, panels) =
        (mesh(&scene, "vest")?, SewingPattern::load(folder.path("vest.json"))?.panels(0.05)?);
    assert_eq!(start.positions().len(), panels.positions().len() - panels.threads().len());
    assert!(scene.simulation().time() == 0.0 && strains(&start)?.iter().all(|it| it.abs() < 0.05));
    assert_close(start.bounds()[1].z, 0.43, 0.015);
    (0..5).try_for_each(|_| scene.step().map(drop))?;
    assert_near(middle(&mesh(&scene, "vest")?), middle(&start), 3e-3);
    assert!(crossings(&[mesh(&scene, "vest")?], 1).is_empty() && scene.warnings().is_empty());
    Ok(())
}

#[test]
fn panels_with_sewing_edges_stay_on_with_their_seams_closed() -> Result<()> {
    let folder = with_vest();
    let panels = SewingPattern::load(folder.path("vest.json"))?.panels(0.05)?;
    let text =
        format!("time.frames = 10\n[[cloth]]\nmesh = \"vest.obj\"\nup = \"y\"\nsew = {{}}{TORSO}");
    let worn = mesh(&folder.with_mesh("vest.obj", &panels)?.play(&text)?, "cloth")?;
    assert!(panels.threads().iter().all(|&[a, b]| worn.positions()[a] == worn.positions()[b]));
    assert_close(worn.bounds()[1].z, 0.43, 0.015);
    Ok(())
}

#[test]
fn layers_go_on_in_their_order() -> Result<()> {
    let outer = VEST.replace("\"vest\"", "\"outer\"");
    let scene = with_vest().scene(&format!("{outer}layer = 2\n{VEST}layer = 1\n{TORSO}"))?;
    let layers = [mesh(&scene, "vest")?, mesh(&scene, "outer")?];
    assert!(crossings(&layers, 2).is_empty());
    let [inner, outer] = layers.map(|it| it.bounds());
    assert!(outer[1].z > inner[1].z && outer[0].y < inner[0].y && outer[1].y > inner[1].y);
    Ok(())
}

#[test]
fn dressing_has_the_same_bits_on_any_threads_and_is_not_repeated() -> Result<()> {
    let (folder, text) = (with_vest(), format!("{VEST}{TORSO}"));
    let mut scene = with_threads(1, || folder.scene(&text))?;
    assert_eq!(
        bits(with_threads(3, || folder.scene(&text))?.simulation()),
        bits(scene.simulation())
    );
    let dressed = mesh(&scene, "vest")?;

    scene.step()?;
    let mut resumed = Scene::load_at(folder.path("scene.toml"), &scene.checkpoint())?;
    scene.step().and(resumed.step())?;
    assert_eq!(bits(resumed.simulation()), bits(scene.simulation()));

    scene.save_dressed(folder.path("dressed"), false)?;
    assert_refused(scene.save_dressed(folder.path("dressed"), false), &["vest.obj", "exists"]);
    let open = |text: String| {
        SceneFile::load(folder.write("other.toml", text))?
            .scene_observed(|_| ControlFlow::Break(()))
    };
    let saved = open(format!("{VEST}start = \"dressed/vest.obj\"{TORSO}"))?;
    assert_eq!(mesh(&saved, "vest")?.positions(), dressed.positions());
    assert!(matches!(open(text), Err(Error::Step(StepError::Cancelled))));
    Ok(())
}

#[test]
fn a_body_eases_into_its_first_pose_and_takes_the_garment_along() -> Result<()> {
    let (head, way) = (Mesh::sphere(0.1, 2)?, Vec3::new(0.3, 0.0, 0.2));
    let scarf =
        Mesh::grid([11, 11], [0.4, 0.4])?.transformed(|at| at + Vec3::new(-0.2, -0.2, 0.105))?;
    let folder = Folder::new().with_mesh("head.obj", &head)?.with_mesh("scarf.obj", &scarf)?;
    folder.write("head.pc2", pc2(&[head.transformed(|at| at + way)?.positions().into()], 1.0));
    let scene = folder.scene(
        "contact.friction = 1\n[[cloth]]\nmesh = \"scarf.obj\"\ndress = true\n[[obstacle]]\nmesh = \"head.obj\"\ncache = \"head.pc2\"",
    )?;
    assert_near(middle(&mesh(&scene, "mesh")?), middle(&head) + way, 1e-6);
    assert_close(mesh(&scene, "cloth")?.bounds()[1].z, 0.302, 0.005);
    assert_close(scene.dressed()[0].1.bounds()[1].z, 0.102, 0.005);
    Ok(())
}

#[test]
fn a_seam_that_cannot_close_is_named_by_its_panels() {
    let scene = with_vest().scene(&format!(
        "{VEST}[[obstacle]]\ncuboid = {{ centre = [0, 0, 0], sides = [3, 0.2, 3] }}"
    ));
    assert_refused(scene, &["\"front\"", "\"back\""]);
}
