//! Crease patterns, and paper that folds by them.

use std::f64::consts::PI;

use tautcloth::{Assignment, Cloth, CreasePattern, Fabric, Mesh, Result, Scene, Simulation};

use crate::common::*;
use crate::exact::crossings;

/// Three squares in a row, with a valley and then a mountain between them.
pub const CARD: &str = include_str!("../fixtures/v1/card.fold");

/// The signed angle of each mountain and valley in a `shape`, over its full angle, by the formula of FOLD.
fn fractions(pattern: &CreasePattern, shape: &Mesh) -> Vec<f64> {
    let (at, triangles) = (shape.positions(), pattern.mesh().triangles());
    let normal = |from: usize, to: usize| {
        let [a, b, c] = triangles
            .iter()
            .find(|it| (0..3).any(|i| [it[i], it[(i + 1) % 3]] == [from, to]))
            .unwrap()
            .map(|it| at[it]);
        (b - a).cross(&(c - a))
    };
    let fraction = |[a, b]: [usize; 2], full: f64| {
        let (left, right) = (normal(a, b), normal(b, a));
        right.cross(&left).dot(&(at[b] - at[a]).normalize()).atan2(left.dot(&right)) / full
    };
    pattern
        .edges()
        .iter()
        .filter(|edge| edge.angle != 0.0)
        .map(|edge| fraction(edge.ends, edge.angle))
        .collect()
}

fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn shape(scene: &Scene) -> Result<Mesh> {
    scene.objects()[0].mesh(scene.simulation())
}

/// The largest relative change of length along the sides of triangles.
fn strain(start: &Mesh, now: &Mesh) -> f64 {
    let length =
        |mesh: &Mesh, [a, b]: [usize; 2]| (mesh.positions()[a] - mesh.positions()[b]).norm();
    let sides = start.triangles().into_iter().flat_map(|[a, b, c]| [[a, b], [b, c], [c, a]]);
    sides.map(|side| (length(now, side) / length(start, side) - 1.0).abs()).fold(0.0, f64::max)
}

#[test]
fn faces_angles_and_metres_are_derived_in_any_spelling() -> Result<()> {
    let others = [
        CARD.replace("10,", "10.0,"),
        CARD.replace("\"V\"", "\"v\""),
        CARD.replacen('{', "{\"file_title\": \"鶴\",", 1),
    ];
    for text in spellings(CARD).into_iter().chain(others) {
        let pattern = CreasePattern::parse(&text)?;
        assert_eq!(
            (pattern.mesh().faces().len(), pattern.edges()[0].angle, pattern.edges()[1].angle),
            (3, PI, -PI)
        );
        assert_close(pattern.mesh().face_areas().sum(), 0.03, 1e-15);
    }
    Ok(())
}

#[test]
fn a_frame_inherits_and_an_angle_makes_an_assignment() -> Result<()> {
    let text = r#"{"edges_vertices": [[0, 1], [1, 2], [2, 3], [3, 0], [0, 2]], "edges_foldAngles": [null, 0, 0, 0, -90],
        "file_frames": [{"frame_inherit": true, "vertices_coords": [[0, 0], [1, 0], [1, 1], [0, 1]]}]}"#;
    let edge = CreasePattern::parse(text)?.edges()[4];
    assert_eq!((edge.assignment, edge.angle), (Assignment::Mountain, -PI / 2.0));
    assert_refused(
        CreasePattern::parse(&text.replace("true", "true, \"frame_parent\": 1")),
        &["inherits from itself"],
    );
    Ok(())
}

#[test]
fn faults_name_their_edges() {
    assert_refused(
        CreasePattern::parse(&CARD.replace("\"M\"", "\"X\"")),
        &["edges_assignment[1]", "\"X\""],
    );
    assert_refused(CreasePattern::parse(&CARD.replace("[2, 6]", "[5, 1]")), &["edges 0 and 1"]);
    assert_refused(
        CreasePattern::parse(&CARD.replace("[20, 10]", "[20,5, 10,5]")),
        &["vertices_coords[6]", "decimal points"],
    );
    assert_refused(CreasePattern::parse(&"[".repeat(100_000)), &["recursion limit"]);
}

#[test]
fn a_cut_parts_its_sides() -> Result<()> {
    let slit = CreasePattern::parse(&CARD.replace("\"M\"", "\"C\""))?.slit();
    assert_eq!((slit.mesh().positions().len(), slit.mesh().pieces()), (10, 2));
    Ok(())
}

#[test]
fn a_valley_rises_and_a_mountain_drops_by_the_fraction() -> Result<()> {
    let (pattern, mut sim) = (CreasePattern::parse(CARD)?, Simulation::new());
    let card = sim.add_cloth(Cloth::paper(&pattern, Fabric::PAPER, 0.01).fixed([1, 2, 5, 6]))?;
    card.fold(&mut sim, 1.0 / 3.0, 0.0)?;
    settle(&mut sim)?;
    let height = 0.1 * (PI / 3.0).sin();
    assert_near(position(&sim, 0), [0.05, 0.0, height], 1e-7);
    assert_near(position(&sim, 3), [0.25, 0.0, -height], 1e-7);
    assert_close(card.fold_angles(&sim)?[1].1, -PI / 3.0, 1e-6);

    let swapped = CreasePattern::parse(&CARD.replace("\"V\"", "\"M\""))?;
    let mut positions = card.positions(&sim)?.iter();
    assert_eq!(swapped.transformed(|_| *positions.next().unwrap())?.contradictions(), [0]);
    Ok(())
}

#[test]
fn a_keyed_sequence_folds_one_crease_after_the_other_and_stops_at_contact() -> Result<()> {
    let text = "gravity = [0, 0, 0]\ntime = { dt = 0.25, frames = 12 }\ncontact.thickness = 1e-3\n\
        [[paper]]\npattern = 'card.fold'\nfixed = [1, 2, 5, 6]\ncrease_stiffness = 0.1\n\
        fold = [{ edges = 'valleys', keys = [[0, 0], [1, 0.5]] }, { edges = [1], keys = [[1.5, 0], [2.5, 1.1]] },\
        { edges = 0, keys = [[1.5, 0.5], [2, 0.25]] }]";
    let (mut scene, pattern) = (Scene::parse(text, fixture(""))?, CreasePattern::parse(CARD)?);
    while !scene.is_finished() {
        scene.step()?;
        let [valley, mountain] = fractions(&pattern, &shape(&scene)?)[..] else {
            panic!("two creases")
        };
        assert!(scene.frame() != 6 || ((valley - 0.5).abs() < 0.01 && mountain.abs() < 0.01));
        assert!(
            scene.frame() != 12
                || ((0.97..1.0).contains(&mountain) && (valley - 0.25).abs() < 0.01),
            "{mountain}"
        );
    }
    Ok(())
}

/// Folds a pattern of others without gravity, and shows each frame to `look`.
fn fold(
    name: &str,
    fraction: f64,
    mut look: impl FnMut(&Scene, &Mesh, f64),
) -> Result<(Mesh, Mesh)> {
    let text = format!(
        "gravity = [0, 0, 0]\ntime = {{ dt = 0.25, frames = 28 }}\ncontact = {{ thickness = 3e-4, friction = 0 }}\n\
         [[paper]]\npattern = '{name}'\nscale = 0.3\nfold = {fraction}\nfold_time = 5"
    );
    let (mut scene, pattern) =
        (Scene::parse(&text, data("fold"))?, CreasePattern::load(data("fold").join(name))?);
    let start = shape(&scene)?;
    while !scene.is_finished() {
        assert!(scene.step()?.converged());
        let now = shape(&scene)?;
        assert!(crossings(std::slice::from_ref(&now), 1).is_empty());
        look(&scene, &now, mean(&fractions(&pattern, &now)));
    }
    Ok((start, shape(&scene)?))
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn miura_ori_folds_to_four_fifths_without_strain() -> Result<()> {
    let mut reached = 0.0;
    let (start, end) = fold("miura_ori.fold", 0.8, |_, _, fraction| reached = fraction)?;
    println!("mean fraction {reached:.4}, strain {:.1e}", strain(&start, &end));
    assert!((0.78..0.82).contains(&reached) && strain(&start, &end) < 1e-3);
    Ok(())
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn the_waterbomb_folds_until_it_touches_itself() -> Result<()> {
    let (mut touch, mut reached) = (None, 0.0);
    fold("waterbomb.fold", 0.8, |scene, _, fraction| {
        reached = fraction;
        touch = touch.or((!scene.simulation().contacts().is_empty()).then_some(fraction));
    })?;
    println!(
        "it touches at {:.1} degrees, and ends at {:.1}",
        180.0 * touch.unwrap(),
        180.0 * reached
    );
    assert!(0.1 < touch.unwrap() && touch.unwrap() < reached);
    Ok(())
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn the_square_twist_has_our_signs() -> Result<()> {
    let (pattern, mut sim) =
        (CreasePattern::load(data("fold/square_twist.fold"))?, Simulation::new());
    let angles = sim.add_cloth(Cloth::paper(&pattern, Fabric::PAPER, 0.01))?.fold_angles(&sim)?;
    let is_valley = |edge: usize| pattern.edges()[edge].assignment == Assignment::Valley;
    assert!(
        angles.len() == 12
            && angles
                .iter()
                .all(|&(edge, angle)| angle.abs() > 0.1 && (angle > 0.0) == is_valley(edge))
    );
    assert!(pattern.contradictions().is_empty());
    Ok(())
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn derived_faces_are_those_of_the_files() -> Result<()> {
    for name in ["crane", "diagonal_cp", "miura_ori", "waterbomb"] {
        let text = std::fs::read_to_string(data(&format!("fold/{name}.fold"))).unwrap();
        let [given, derived] = [text.clone(), text.replace("\"faces_", "\"other:faces_")]
            .map(|text| CreasePattern::parse(&text).unwrap());
        assert_eq!(derived.mesh().faces().len(), given.mesh().faces().len(), "{name}");
        assert_close(derived.mesh().face_areas().sum(), given.mesh().face_areas().sum(), 1e-9);
    }
    Ok(())
}
