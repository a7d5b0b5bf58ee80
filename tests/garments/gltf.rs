//! Skins, morph targets and the animation of nodes, against the formulas of the glTF 2.0 specification.

use std::f64::consts::FRAC_PI_2;

use serde_json::{Value, json};
use tautcloth::{Animation, Mesh, Result, Vec3};

use crate::Folder;
use crate::common::*;

/// A file with one triangle, whose corners are one metre along each axis.
struct File(Value, Vec<u8>);

impl File {
    fn new() -> Self {
        let document = json!({
            "asset": { "version": "2.0" }, "accessors": [], "bufferViews": [], "nodes": [{ "mesh": 0 }],
            "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 } }] }],
        });
        let mut file = Self(document, Vec::new());
        file.add("VEC3", &[[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
        file
    }

    /// Adds an accessor, and returns its number.
    fn add<const N: usize>(&mut self, kind: &str, rows: &[[f32; N]]) -> usize {
        let (Self(document, data), count) = (self, rows.len());
        let view = json!({ "buffer": 0, "byteOffset": data.len(), "byteLength": 4 * N * count });
        data.extend(rows.as_flattened().iter().flat_map(|it| it.to_le_bytes()));
        document["bufferViews"].as_array_mut().unwrap().push(view);
        let all = document["accessors"].as_array_mut().unwrap();
        all.push(
            json!({ "bufferView": all.len(), "componentType": 5126, "count": count, "type": kind }),
        );
        all.len() - 1
    }

    /// Animates the `path` of the last node by the `output` of keys at 0 and 2 s.
    fn animate(&mut self, path: &str, interpolation: &str, output: usize) {
        let (input, node) =
            (self.add("SCALAR", &[[0.0], [2.0]]), self.0["nodes"].as_array().unwrap().len() - 1);
        self.0["animations"] = json!([{
            "name": "move",
            "samplers": [{ "input": input, "output": output, "interpolation": interpolation }],
            "channels": [{ "sampler": 0, "target": { "node": node, "path": path } }],
        }]);
    }

    fn load(&self) -> Result<Animation> {
        let (folder, mut document) = (Folder::new(), self.0.clone());
        document["buffers"] = json!([{ "byteLength": self.1.len(), "uri": "my%20data.bin" }]);
        folder.write("my data.bin", &self.1);
        Ok(Animation::load(folder.write("a.gltf", document.to_string()))?)
    }
}

fn skinned() -> File {
    let (mut file, half) = (File::new(), 0.5_f32.sqrt());
    let joints = file.add("VEC4", &[[0.0, 1.0, 0.0, 0.0]; 3]);
    let weights =
        file.add("VEC4", &[[0.0, 1.0, 0.0, 0.0], [0.5, 0.5, 0.0, 0.0], [1.0, 0.0, 0.0, 0.0]]);
    let unbind = |x| [1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, x, 0.0, 0.0, 1.0];
    let matrices = file.add("MAT4", &[unbind(0.0), unbind(-2.0)]);
    file.0["meshes"][0]["primitives"][0]["attributes"] =
        json!({ "POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights });
    file.0["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": matrices }]);
    // The transform of a skinned mesh's own node is to be ignored.
    file.0["nodes"] = json!([{ "mesh": 0, "skin": 0, "scale": [9, 9, 9] }, { "children": [2] }, { "translation": [2, 0, 0] }]);
    let turns = file.add("VEC4", &[[0.0, 0.0, 0.0, 1.0], [0.0, 0.0, -half, -half]]);
    file.animate("rotation", "LINEAR", turns);
    file
}

#[test]
fn nodes_move_by_each_interpolation() -> Result<()> {
    // At a quarter, Hermite's weights are 5/32 for the end, and 9/64 and -3/64 for the tangents times the interval.
    let cubic = 8.0 * 5.0 / 32.0 + 2.0 * (9.0 - 3.0 * 2.0) / 64.0;
    let cases: [(&str, &[f32], f64); 3] = [
        ("STEP", &[0.0, 8.0], 0.0),
        ("LINEAR", &[0.0, 8.0], 2.0),
        ("CUBICSPLINE", &[7.0, 0.0, 1.0, 2.0, 8.0, 7.0], cubic),
    ];
    for (interpolation, keys, expected) in cases {
        let mut file = File::new();
        let output = file.add("VEC3", &Vec::from_iter(keys.iter().map(|&x| [x, 0.0, 0.0])));
        file.animate("translation", interpolation, output);
        assert_near(file.load()?.positions_at(0.5)?[1], [expected, 1.0, 0.0], 1e-12);
        assert_near(file.load()?.positions_at(3.0)?[1], [8.0, 1.0, 0.0], 1e-12);
    }
    Ok(())
}

#[test]
fn a_skin_blends_joints_that_turn_the_shorter_way() -> Result<()> {
    let (positions, (sine, cosine)) =
        (skinned().load()?.positions_at(0.5)?, (0.25 * FRAC_PI_2).sin_cos());
    let turned = |x: f64, y: f64| {
        Vec3::new(2.0 + cosine * (x - 2.0) - sine * y, sine * (x - 2.0) + cosine * y, 0.0)
    };
    assert_near(positions[0], turned(1.0, 0.0), 1e-7);
    assert_near(positions[1], 0.5 * (Vec3::y() + turned(0.0, 1.0)), 1e-7);
    assert_near(positions[2], Vec3::z(), 1e-7);
    Ok(())
}

#[test]
fn morph_targets_come_before_the_transform_of_their_node() -> Result<()> {
    let mut file = File::new();
    let targets = [[1.0, 0.0, 0.0], [0.0, 0.0, 4.0]]
        .map(|way| json!({ "POSITION": file.add("VEC3", &[way; 3]) }));
    file.0["meshes"][0]["primitives"][0]["targets"] = json!(targets);
    file.0["nodes"][0]["scale"] = json!([2, 2, 2]);
    let weights = file.add("SCALAR", &[[1.0], [0.0], [0.0], [1.0]]);
    file.animate("weights", "LINEAR", weights);
    assert_near(file.load()?.positions_at(0.5)?[1], [1.5, 2.0, 2.0], 1e-12);
    Ok(())
}

#[test]
fn a_fault_is_named_by_its_element() {
    let cases: [(&str, Value, &[&str]); 6] = [
        ("/skins/0/joints", json!([1]), &["primitive 0", "joint 1"]),
        ("/skins/0/joints/1", 7.into(), &["skin 0", "node 7"]),
        ("/nodes/1/children/0", 1.into(), &["ancestors"]),
        ("/accessors/0/count", 4_000_000_000_u32.into(), &["accessor 0"]),
        ("/accessors/4/count", 1.into(), &["animation 0", "channel 0"]),
        ("/animations/0/channels/0/target/node", 5.into(), &["animation 0", "node 5"]),
    ];
    for (place, value, words) in cases {
        let mut file = skinned();
        *file.0.pointer_mut(place).unwrap() = value;
        assert_refused(file.load(), words);
    }
    let mut file = File::new();
    assert_refused(file.load(), &["no animation"]);
    file.0["extensionsRequired"] = json!(["KHR_draco_mesh_compression"]);
    assert_refused(file.load(), &["KHR_draco", "uncompressed"]);

    let (folder, figure) = (Folder::new(), include_bytes!("../../examples/dance/figure.glb"));
    assert_refused(Mesh::load(folder.write("a.glb", &figure[..50_000])), &["cut short"]);
    assert_refused(
        Animation::load_gltf(folder.write("a.glb", figure), Some("walk")),
        &["walk", "twirl"],
    );
    let outside = json!({ "asset": { "version": "2.0" }, "buffers": [{ "byteLength": 1, "uri": "../a.bin" }] });
    assert_refused(
        Mesh::load(folder.write("a.gltf", outside.to_string())),
        &["outside the folder"],
    );
}
