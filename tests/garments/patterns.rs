//! GarmentCode's specification files, and the panels that are meshed from them.

use std::f64::consts::PI;

use serde_json::{Value, json};
use tautcloth::{Mesh, Result, SewingPattern, Vec3};

use crate::common::*;

/// A panel with straight edges between some `vertices` in cm.
pub fn panel(vertices: &[[f64; 2]], translation: [f64; 3], rotation: [f64; 3]) -> Value {
    let edges =
        (0..vertices.len()).map(|at| json!({ "endpoints": [at, (at + 1) % vertices.len()] }));
    let edges = Vec::from_iter(edges);
    json!({ "vertices": vertices, "edges": edges, "translation": translation, "rotation": rotation })
}

pub fn pattern(panels: Value, stitches: &[[(&str, usize); 2]]) -> Value {
    let side = |(panel, edge)| json!({ "panel": panel, "edge": edge });
    let stitches = Vec::from_iter(stitches.iter().map(|it| it.map(side)));
    json!({ "pattern": { "panels": panels, "stitches": stitches }, "properties": { "units_in_meter": 100 } })
}

fn square(side: f64, x: f64) -> Value {
    panel(&[[0.0, 0.0], [side, 0.0], [side, side], [0.0, side]], [x, 0.0, 0.0], [0.0; 3])
}

/// A square of 20 cm, sewn to one of 30 cm.
fn pair() -> Value {
    pattern(json!({ "a": square(20.0, 0.0), "b": square(30.0, 25.0) }), &[[("a", 1), ("b", 3)]])
}

fn panels(pattern: &Value, edge_length: f64) -> Result<Mesh> {
    Ok(SewingPattern::parse(&pattern.to_string())?.panels(edge_length)?)
}

/// 3,000 vertices that are 18 mm apart cover 0.84 m².
#[test]
fn the_default_edges_are_longer_on_a_larger_pattern() -> Result<()> {
    for (side, expected) in [(20.0, 0.015), (92.0, 0.018), (200.0, 0.02), (1e7, 0.02)] {
        let text = pattern(json!({ "a": square(side, 0.0) }), &[]).to_string();
        assert_eq!(SewingPattern::parse(&text)?.edge_length(), expected);
    }
    Ok(())
}

#[test]
fn curved_edges_enclose_their_areas() -> Result<()> {
    let segment = |angle: f64| 0.5 * 0.04 * (angle - angle.sin());
    // The edge is the top one, and runs toward -x, so the panel lies to its left.
    let cases = [
        (json!({ "type": "quadratic", "params": [[0.5, -0.6]] }), 0.2 * 0.12 / 3.0),
        (json!([0.5, 0.6]), -0.2 * 0.12 / 3.0),
        (json!({ "type": "cubic", "params": [[0.0, -0.5], [1.0, -0.5]] }), 0.6 * 0.2 * 0.1),
        (json!({ "type": "circle", "params": [20, 0, 1] }), segment(PI / 3.0)),
        (json!({ "type": "circle", "params": [20, false, false] }), -segment(PI / 3.0)),
        (json!({ "type": "circle", "params": [20, 1, 1] }), segment(5.0 * PI / 3.0)),
    ];
    for (curvature, gain) in cases {
        let mut panel = square(20.0, 0.0);
        panel["edges"][2]["curvature"] = curvature;
        let mesh = panels(&pattern(json!({ "a": panel }), &[]), 0.005)?;
        assert_close(mesh.face_areas().sum(), 0.04 + gain, 6e-5);
        assert_close(mesh.flattened(1.0)?.face_areas().sum(), 0.04 + gain, 6e-5);
    }
    Ok(())
}

#[test]
fn a_panel_is_turned_about_x_y_and_z_in_turn_and_has_the_unit_of_its_file() -> Result<()> {
    let panel = panel(&[[0.0, 0.0], [10.0, 0.0], [0.0, 20.0]], [1.0, 2.0, 3.0], [90.0, 90.0, 0.0]);
    let mut file = pattern(json!({ "a": panel }), &[]);
    file["properties"]["units_in_meter"] = 10.into();
    let [low, high] = panels(&file, 0.1)?.bounds();
    assert_near(low, [0.1, 0.2, 0.3 - 1.0], 1e-12);
    assert_near(high, [0.1 + 2.0, 0.2, 0.3], 1e-12);
    Ok(())
}

#[test]
fn a_seam_pairs_its_vertices_and_gathers_the_longer_side() -> Result<()> {
    let mesh = panels(&pair(), 0.02)?;
    assert_eq!((mesh.threads().len(), mesh.groups()), (16, vec!["a", "b"]));
    for &[a, b] in mesh.threads() {
        let [a, b] = [a, b].map(|at| mesh.positions()[at]);
        assert_near(b, Vec3::new(0.25, 1.5 * a.y, 0.0), 1e-12);
        assert_close(a.x, 0.2, 1e-12);
    }
    for [a, b, c] in mesh.triangles().into_iter().map(|it| it.map(|at| mesh.positions()[at])) {
        assert!([b - a, c - b, a - c].iter().all(|it| (0.008..0.035).contains(&it.norm())));
        assert!((b - a).cross(&(c - a)).z > 0.0);
    }
    assert_eq!(mesh.stitched().mesh.positions().len(), mesh.positions().len() - 16);
    Ok(())
}

#[test]
fn a_dart_is_sewn_from_its_tip() -> Result<()> {
    let outline = [[0, 0], [8, 0], [10, 10], [12, 0], [20, 0], [20, 20], [0, 20]];
    let panel = panel(&outline.map(|it| it.map(f64::from)), [0.0; 3], [0.0; 3]);
    let mesh = panels(&pattern(json!({ "a": panel }), &[[("a", 1), ("a", 2)]]), 0.02)?;
    assert_eq!(mesh.threads().len(), 5);
    for [a, b] in mesh.threads().iter().map(|it| it.map(|at| mesh.positions()[at])) {
        assert_near(b, [0.2 - a.x, a.y, 0.0], 1e-12);
    }
    Ok(())
}

#[test]
fn every_spelling_gives_the_same_panels() -> Result<()> {
    for text in spellings(&format!("{:#}", pair())) {
        assert_eq!(SewingPattern::parse(&text)?.panels(0.05)?, panels(&pair(), 0.05)?);
    }
    Ok(())
}

#[test]
fn a_fault_is_named_by_its_panel_and_edge() {
    let circle =
        json!({ "endpoints": [2, 3], "curvature": { "type": "circle", "params": [-1, 0, 0] } });
    let cases: [(&str, Value, &[&str]); 9] = [
        ("/pattern/panels/b/edges/2/endpoints/1", 9.into(), &["\"b\"", "edge 2", "vertex 9"]),
        ("/pattern/panels/b/edges/2/endpoints/0", 0.into(), &["\"b\"", "edge 2", "loop"]),
        ("/pattern/panels/a/edges/2", circle, &["\"a\"", "edge 2", "radius is -1"]),
        ("/pattern/panels/a/vertices/2", json!([10, -20]), &["\"a\"", "edge", "crosses"]),
        ("/pattern/panels/a/translation", json!([0, 0]), &["\"a\"", "length 2"]),
        ("/pattern/stitches/0/1/panel", "c".into(), &["stitch 0", "no panel \"c\""]),
        ("/pattern/stitches/0/1/edge", 4.into(), &["stitch 0", "\"b\"", "no edge 4"]),
        ("/properties/units_in_meter", 0.into(), &["units_in_meter is 0"]),
        ("/properties/units_in_meter", 0.01.into(), &["limit", "units_in_meter"]),
    ];
    for (place, value, words) in cases {
        let mut file = pair();
        *file.pointer_mut(place).unwrap() = value;
        assert_refused(panels(&file, 0.02), words);
    }
    assert_refused(panels(&pair(), f64::NAN), &["edge length is NaN"]);
    assert_refused(SewingPattern::parse(&"[".repeat(1000)), &["GarmentCode"]);
}
