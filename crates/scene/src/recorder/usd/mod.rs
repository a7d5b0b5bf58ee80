//! USD as text. The samples of one attribute must stand together, so that each may grow at the end of a file, an
//! object has a layer each for its points, its extents and its normals. A small root layer gathers them.

mod materials;

use std::io::Write;

use tautcloth_simulation::{Mesh, Result, Vec3};

use super::names::USD;
use super::{Folder, Look, Shot};
use crate::scene::Names;

/// It closes the samples, the object and the shot.
const TAIL: &str = "        }\n    }\n}\n";

pub(super) fn write_frame(folder: &mut Folder, shot: &Shot) -> Result<()> {
    let (frame, mut prims, mut layers) = (shot.scene.frame(), Names::default(), Vec::new());
    for (stem, object, look) in shot.objects_and_looks() {
        let (mesh, prim) = (object.mesh(shot.sim())?, prims.unique(&identifier(stem)));
        for Attribute { layer, declaration, value, metadata } in attributes(&mesh, look) {
            let (name, mut text) = (format!("{stem}.{layer}.usda"), String::new());
            if frame == 0 {
                let (kind, mut lines) = describe(&mesh, look);
                lines.extend(materials::prims(
                    object,
                    look,
                    &format!("/Shot/{prim}"),
                    &folder.path(""),
                ));
                text = format!(
                    "{}def Xform \"Shot\"\n{{\n    def {kind} \"{prim}\"\n    {{\n",
                    header(shot, "")
                );
                text.extend(
                    lines
                        .iter()
                        .filter(|_| layer == "points")
                        .map(|line| format!("        {line}\n")),
                );
                text += &format!(
                    "        {declaration} = {value}{metadata}\n        {declaration}.timeSamples = {{\n"
                );
            } else if !folder.is_growing(&name) {
                // A run that version 0.1 began has no normals.
                continue;
            }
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

/// One sample of an attribute that changes with time.
struct Attribute {
    layer: &'static str,
    declaration: &'static str,
    value: String,
    metadata: &'static str,
}

fn attributes(mesh: &Mesh, look: &Look) -> Vec<Attribute> {
    let (at, [low, high]) = (mesh.positions(), mesh.bounds());
    let margin = Vec3::repeat(if mesh.faces().len() == 0 { 0.5 * width(mesh) } else { 0.0 });
    let plain = |layer, declaration, value| Attribute { layer, declaration, value, metadata: "" };
    let mut attributes = vec![
        plain(
            "points",
            "point3f[] points",
            vectors(order(mesh).into_iter().map(|vertex| at[vertex])),
        ),
        plain("extents", "float3[] extent", vectors([low - margin, high + margin])),
    ];
    if mesh.faces().len() > 0 {
        let (shading, normals) = (&look.shading, look.shading.normals(mesh, at));
        let (numbers, metadata) = match normal_of_each_vertex(mesh, look) {
            Some(numbers) => (numbers, " (interpolation = \"vertex\")"),
            None => (
                corners(mesh, look).map(|it| shading.corners[it]).collect(),
                " (interpolation = \"faceVarying\")",
            ),
        };
        let value = vectors(numbers.into_iter().map(|number| normals[number]));
        attributes.push(Attribute {
            layer: "normals",
            declaration: "normal3f[] normals",
            value,
            metadata,
        });
    }
    attributes
}

/// The number of each vertex's normal, unless one has several.
fn normal_of_each_vertex(mesh: &Mesh, look: &Look) -> Option<Vec<usize>> {
    let mut numbers = vec![None; mesh.positions().len()];
    let mut corners = mesh.faces().flatten().zip(&look.shading.corners);
    let is_smooth =
        corners.all(|(&vertex, &normal)| *numbers[vertex].get_or_insert(normal) == normal);
    is_smooth.then(|| numbers.into_iter().map(Option::unwrap_or_default).collect())
}

/// The corners of all faces, each wound as its normals are.
fn corners(mesh: &Mesh, look: &Look) -> impl Iterator<Item = usize> {
    (0..mesh.faces().len()).flat_map(|face| look.shading.ring(mesh, face))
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
fn describe(mesh: &Mesh, look: &Look) -> (&'static str, Vec<String>) {
    let widths =
        format!("float[] widths = [{:?}] (interpolation = \"constant\")", width(mesh) as f32);
    if mesh.faces().len() == 0 && mesh.threads().is_empty() {
        return ("Points", vec![widths]);
    } else if mesh.faces().len() == 0 {
        let counts =
            format!("int[] curveVertexCounts = {}", list(order(mesh).chunks(2).map(<[_]>::len)));
        return ("BasisCurves", vec!["uniform token type = \"linear\"".into(), counts, widths]);
    }
    let (vertices, uvs) =
        (Vec::from_iter(mesh.faces().flatten()), Vec::from_iter(mesh.corner_uvs()));
    let mut lines = vec![
        "uniform bool doubleSided = 1".into(),
        "uniform token subdivisionScheme = \"none\"".into(),
        format!("int[] faceVertexCounts = {}", list(mesh.faces().map(<[_]>::len))),
        format!("int[] faceVertexIndices = {}", list(corners(mesh, look).map(|it| vertices[it]))),
    ];
    if uvs.iter().any(Option::is_some) {
        let uvs = corners(mesh, look)
            .map(|corner| uvs[corner].unwrap_or_default())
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
