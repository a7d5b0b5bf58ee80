//! USD as text. The samples of one attribute must stand together, so that each may grow at the end of a file, an
//! object has one layer for its points and another for its extents. A small root layer gathers them.

use std::io::Write;

use super::names::USD;
use super::{Folder, Shot};
use crate::scene::Names;
use crate::{Mesh, Result, Vec3};

/// It closes the samples, the object and the shot.
const TAIL: &str = "        }\n    }\n}\n";

pub(super) fn write_frame(folder: &mut Folder, shot: &Shot) -> Result<()> {
    let (frame, mut prims, mut layers) = (shot.scene.frame(), Names::default(), Vec::new());
    for (stem, object) in shot.objects() {
        let (mesh, prim) = (object.mesh(shot.sim())?, prims.unique(&identifier(stem)));
        let (order, at) = (order(&mesh), mesh.positions());
        let margin =
            Vec3::repeat(if mesh.faces().len() == 0 { 0.5 * width(&object.start) } else { 0.0 });
        let [low, high] = mesh.bounds();
        let attributes = [
            ("points", "point3f[] points", vectors(order.iter().map(|&vertex| at[vertex]))),
            ("extents", "float3[] extent", vectors([low - margin, high + margin])),
        ];
        for (layer, attribute, value) in attributes {
            let mut text = String::new();
            if frame == 0 {
                let (kind, topology) = describe(&mesh, &order);
                let topology = if layer == "points" { topology } else { Vec::new() };
                text = format!(
                    "{}def Xform \"Shot\"\n{{\n    def {kind} \"{prim}\"\n    {{\n",
                    header(shot, "")
                );
                text.extend(topology.iter().map(|line| format!("        {line}\n")));
                text += &format!(
                    "        {attribute} = {value}\n        {attribute}.timeSamples = {{\n"
                );
            }
            let name = format!("{stem}.{layer}.usda");
            folder.append(
                &name,
                &[],
                format!("{text}            {frame}: {value},\n").as_bytes(),
                TAIL,
            )?;
            layers.push(format!("@./{name}@"));
        }
    }
    let root = format!(
        "    startTimeCode = 0\n    endTimeCode = {frame}\n    subLayers = {}\n",
        list(layers)
    );
    folder.write(USD, |out| writeln!(out, "{}def Xform \"Shot\"\n{{\n}}", header(shot, &root)))
}

/// A time code is a frame.
fn header(shot: &Shot, more: &str) -> String {
    let (up, rate) = (if shot.sim().is_planar() { "Y" } else { "Z" }, 1.0 / shot.scene.dt());
    format!(
        "#usda 1.0\n(\n    defaultPrim = \"Shot\"\n    metersPerUnit = 1\n    upAxis = \"{up}\"\n    \
         timeCodesPerSecond = {rate:?}\n    framesPerSecond = {rate:?}\n{more})\n\n"
    )
}

/// Letters, digits and underscores of ASCII, with no digit first.
fn identifier(stem: &str) -> String {
    let start = if stem.starts_with(|first: char| first.is_ascii_digit()) { "_" } else { "" };
    start.to_string() + &stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

/// The vertex of each point. A curve has its own points, and a lone vertex among curves is one of no length.
fn order(mesh: &Mesh) -> Vec<usize> {
    if mesh.faces().len() > 0 || mesh.threads().is_empty() {
        return (0..mesh.positions().len()).collect();
    }
    mesh.threads()
        .iter()
        .copied()
        .chain(mesh.lone_vertices().into_iter().map(|vertex| [vertex; 2]))
        .flatten()
        .collect()
}

/// The type of its prim, and the attributes that never change.
fn describe(mesh: &Mesh, order: &[usize]) -> (&'static str, Vec<String>) {
    let widths =
        format!("float[] widths = [{:?}] (interpolation = \"constant\")", width(mesh) as f32);
    if mesh.faces().len() == 0 && mesh.threads().is_empty() {
        return ("Points", vec![widths]);
    } else if mesh.faces().len() == 0 {
        let counts = format!("int[] curveVertexCounts = {}", list(order.chunks(2).map(<[_]>::len)));
        return ("BasisCurves", vec!["uniform token type = \"linear\"".into(), counts, widths]);
    }
    let mut lines = vec![
        "uniform bool doubleSided = 1".into(),
        "uniform token subdivisionScheme = \"none\"".into(),
        format!("int[] faceVertexCounts = {}", list(mesh.faces().map(<[_]>::len))),
        format!("int[] faceVertexIndices = {}", list(mesh.faces().flatten())),
    ];
    if mesh.corner_uvs().any(|uv| uv.is_some()) {
        let uvs = mesh
            .corner_uvs()
            .map(Option::unwrap_or_default)
            .map(|[u, v]| format!("({:?}, {:?})", u as f32, v as f32));
        lines.push(format!(
            "texCoord2f[] primvars:st = {} (interpolation = \"faceVarying\")",
            list(uvs)
        ));
    }
    ("Mesh", lines)
}

/// How wide its curves or points are drawn, in m.
fn width(mesh: &Mesh) -> f64 {
    let [low, high] = mesh.bounds();
    (0.01 * (high - low).norm()).max(1e-3)
}

fn vectors(vectors: impl IntoIterator<Item = Vec3>) -> String {
    list(
        vectors
            .into_iter()
            .map(|it| format!("({:?}, {:?}, {:?})", it.x as f32, it.y as f32, it.z as f32)),
    )
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}
