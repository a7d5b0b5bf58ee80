//! glTF 2.0: the triangles of a scene, and the nodes, skins, morph targets and animations that move them.
//!
//! The document is `gltf-json`'s. Accessors are read here, since those of the crate `gltf` panic on some damaged files.

mod accessor;
mod clip;
mod container;
mod rig;

use std::path::Path;

use gltf_json::mesh::{Mode, Primitive, Semantic};
use gltf_json::validation::Checked::Valid;
use gltf_json::{Index, Root};
use nalgebra::{Matrix4, Quaternion, UnitQuaternion};

use super::UNPAINTED;
use super::text::{check_vertex_count, quote};
use crate::groups::Kind;
use crate::{Error, Mesh, Vec3};
use accessor::Reader;
use clip::Clip;
pub(crate) use rig::Rig;
use rig::{Node, Part, Pose};

/// The extensions that a file may require, which leave its geometry as it is read here.
const HARMLESS: [&str; 5] =
    ["KHR_materials_", "KHR_texture_", "EXT_texture_", "KHR_lights_", "KHR_mesh_quantization"];

/// The mesh of a file's scene at rest, with a group for each node, and what moves it.
pub(crate) fn load(path: &Path) -> Result<(Mesh, Rig), Error> {
    let container::Contents { root, buffers, files, checksum } = container::load(path)?;
    let rig = Rig { files, checksum, ..Rig::default() };
    let (mesh, rig) = read(&mut Reader::new(&root, &buffers), rig)
        .map_err(|it| Error::invalid(path.display(), it))?;
    crate::mesh::check_positions(&mesh.positions)
        .map_err(|it| Error::invalid(path.display(), it.to_string()))?;
    Ok((mesh, rig))
}

/// The item of a `list` at an `index`, or an error that calls it a `kind`.
fn item<'a, T>(list: &'a [T], index: Index<T>, kind: &str) -> Result<&'a T, String> {
    let count = list.len();
    list.get(index.value())
        .ok_or_else(|| format!("{kind} {index} does not exist; the {count} count from 0"))
}

fn read(reader: &mut Reader, mut rig: Rig) -> Result<(Mesh, Rig), String> {
    let root = reader.root;
    let mut required = root.extensions_required.iter();
    if let Some(name) = required.find(|name| !HARMLESS.iter().any(|it| name.starts_with(it))) {
        return Err(format!(
            "it needs the extension {}; export it without that, and uncompressed",
            quote(name)
        ));
    }
    rig.nodes = root.nodes.iter().map(node).collect();
    rig.order = hierarchy(root, &mut rig.nodes)?;
    for (index, skin) in root.skins.iter().enumerate() {
        rig.skins.push(joints(reader, skin).map_err(|problem| format!("skin {index}: {problem}"))?);
    }
    let (mut mesh, mut mirrors) = (Mesh::default(), Vec::new());
    for index in shown(root, &rig)? {
        let (node, first_corner) = (&root.nodes[index], mesh.corners.len());
        let Some(number) = node.mesh else { continue };
        let own = item(&root.meshes, number, "mesh")?;
        let weights = node.weights.iter().chain(&own.weights).next();
        rig.nodes[index].pose.weights =
            weights.into_iter().flatten().map(|&it| it.into()).collect();
        let skin = node
            .skin
            .map(|skin| item(&root.skins, skin, "skin").map(|_| skin.value()))
            .transpose()?;
        for (place, primitive) in own.primitives.iter().enumerate() {
            let part = add_primitive(reader, primitive, (index, skin), &rig, &mut mesh)
                .map_err(|problem| format!("mesh {number}, primitive {place}: {problem}"))?;
            rig.parts.extend(part);
        }
        let name =
            node.name.iter().chain(&own.name).next().map(|it| it.replace(char::is_whitespace, "_"));
        mesh.label(Kind::Group, &name.unwrap_or_default(), first_corner..mesh.corners.len());
        mirrors.extend(skin.is_none().then_some((index, first_corner..mesh.corners.len())));
    }
    if mesh.corners.is_empty() {
        return Err("its scene has no triangles; export it with a mesh".into());
    }
    let transforms = rig.transforms(&rig.poses(None));
    for (_, corners) in
        mirrors.into_iter().filter(|(node, _)| transforms[*node].determinant() < 0.0)
    {
        mesh.corners[corners.clone()].chunks_mut(3).for_each(<[_]>::reverse);
        mesh.corner_uvs[corners].chunks_mut(3).for_each(<[_]>::reverse);
    }
    for (index, animation) in root.animations.iter().enumerate() {
        rig.clips.push(
            Clip::read(reader, animation, index)
                .map_err(|it| format!("animation {index}: {it}"))?,
        );
    }
    mesh.positions = rig.positions(None);
    mesh.complete_colours();
    Ok((mesh, rig))
}

fn node(node: &gltf_json::Node) -> Node {
    let vector = |xyz: [f32; 3]| Vec3::from(xyz.map(f64::from));
    let turn = node.rotation.unwrap_or_default().0.map(f64::from);
    let pose = Pose {
        translation: vector(node.translation.unwrap_or_default()),
        rotation: UnitQuaternion::new_normalize(Quaternion::from(turn)),
        scale: vector(node.scale.unwrap_or([1.0; 3])),
        weights: Vec::new(),
    };
    let matrix = node.matrix.map(|it| Matrix4::from_column_slice(&it.map(f64::from)));
    Node { parent: None, matrix, pose }
}

/// Gives the `nodes` their parents, and lists them so that each comes after its own.
fn hierarchy(root: &Root, nodes: &mut [Node]) -> Result<Vec<usize>, String> {
    let children = |node: usize| root.nodes[node].children.iter().flatten();
    for (parent, &child) in (0..nodes.len()).flat_map(|at| children(at).map(move |it| (at, it))) {
        item(&root.nodes, child, "node")?;
        if nodes[child.value()].parent.replace(parent).is_some() {
            return Err(format!("node {child} has two parents; keep one"));
        }
    }
    let (mut order, mut open) = (
        Vec::new(),
        Vec::from_iter((0..nodes.len()).rev().filter(|&at| nodes[at].parent.is_none())),
    );
    while let Some(node) = open.pop() {
        order.push(node);
        open.extend(children(node).rev().map(Index::value));
    }
    (order.len() == nodes.len())
        .then_some(order)
        .ok_or("its nodes are their own ancestors; break the loop".into())
}

/// The nodes of the default scene, or of the first, or else all.
fn shown(root: &Root, rig: &Rig) -> Result<Vec<usize>, String> {
    let scene = root
        .scene
        .map(|scene| item(&root.scenes, scene, "scene"))
        .transpose()?
        .or(root.scenes.first());
    let mut is_shown = vec![scene.is_none(); rig.nodes.len()];
    for &node in scene.iter().flat_map(|scene| &scene.nodes) {
        item(&root.nodes, node, "node").map(|_| is_shown[node.value()] = true)?;
    }
    for &node in &rig.order {
        is_shown[node] |= rig.nodes[node].parent.is_some_and(|parent| is_shown[parent]);
    }
    Ok(rig.order.iter().copied().filter(|&node| is_shown[node]).collect())
}

/// The node of each joint of a `skin`, with its inverse bind matrix.
fn joints(
    reader: &mut Reader,
    skin: &gltf_json::Skin,
) -> Result<Vec<(usize, Matrix4<f64>)>, String> {
    let matrices = skin.inverse_bind_matrices.map(|it| reader.rows::<16>(it)).transpose()?;
    let joint = |(at, &node): (usize, _)| {
        item(&reader.root.nodes, node, "node")?;
        let matrix = matrices.as_ref().map_or(Some(Matrix4::identity()), |all| {
            all.get(at).map(|it| Matrix4::from_column_slice(it))
        });
        Ok((
            node.value(),
            matrix.ok_or(format!("joint {at} has no inverse bind matrix; export it again"))?,
        ))
    };
    skin.joints.iter().enumerate().map(joint).collect()
}

/// Adds the triangles of a `primitive` to a `mesh`, and returns what moves their vertices. Points and lines are left out.
fn add_primitive(
    reader: &mut Reader,
    primitive: &Primitive,
    (node, skin): (usize, Option<usize>),
    rig: &Rig,
    mesh: &mut Mesh,
) -> Result<Option<Part>, String> {
    let attribute = |semantic| primitive.attributes.get(&Valid(semantic)).copied();
    let (
        Valid(mode @ (Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan)),
        Some(positions),
    ) = (primitive.mode, attribute(Semantic::Positions))
    else {
        return Ok(None);
    };
    let base = Vec::from_iter(reader.rows::<3>(positions)?.into_iter().map(Vec3::from));
    let (first, count) = (mesh.positions.len(), base.len());
    check_vertex_count((first + count) as u64)?;
    mesh.positions.extend(&base);

    let uvs =
        attribute(Semantic::TexCoords(0)).map(|it| reader.each::<2>(it, count)).transpose()?;
    let first_uv = uvs.as_ref().map(|_| mesh.uvs.len());
    mesh.uvs.extend(uvs.into_iter().flatten().map(|[u, v]| [u, 1.0 - v]));
    if let Some(colours) = attribute(Semantic::Colors(0)) {
        let colours = (reader.each::<4>(colours, count)).or_else(|_| {
            reader
                .each(colours, count)
                .map(|all| all.into_iter().map(|[r, g, b]| [r, g, b, 1.0]).collect())
        })?;
        mesh.colours.resize(first, UNPAINTED);
        mesh.colours.extend(colours.into_iter().map(|it| it.map(|part| part as f32)));
    }
    let corners = match primitive.indices {
        Some(indices) => whole(reader.rows::<1>(indices)?.as_flattened(), count, "vertex")?,
        None => (0..count).collect(),
    };
    for triangle in triangles(mode, corners.len()).map(|it| it.map(|at| corners[at])) {
        mesh.push_face(triangle.map(|at| (first + at, first_uv.map(|first| first + at))));
    }

    let mut part = Part { node, skin, base, targets: Vec::new(), influences: Vec::new() };
    for target in primitive.targets.iter().flatten() {
        let moves = target.positions.map(|it| reader.each::<3>(it, count)).transpose()?;
        part.targets.push(moves.into_iter().flatten().map(Vec3::from).collect());
    }
    let sets = (0..)
        .map_while(|set| attribute(Semantic::Joints(set)).zip(attribute(Semantic::Weights(set))));
    for (skin, (joints, weights)) in skin.into_iter().cycle().zip(sets) {
        let (joints, weights) =
            (reader.each::<4>(joints, count)?, reader.each::<4>(weights, count)?);
        let joints = whole(joints.as_flattened(), rig.skins[skin].len(), "joint")?;
        let all = joints.into_iter().zip(weights.as_flattened()).enumerate();
        part.influences.extend(
            all.filter(|it| *it.1.1 > 0.0).map(|(at, (joint, &weight))| (at / 4, joint, weight)),
        );
    }
    Ok(Some(part))
}

/// The places of the corners of each triangle, among so many that are drawn in a `mode`.
fn triangles(mode: Mode, count: usize) -> impl Iterator<Item = [usize; 3]> {
    let total = if mode == Mode::Triangles { count / 3 } else { count.saturating_sub(2) };
    (0..total).map(move |at| match mode {
        Mode::TriangleStrip => [at, at + 1 + at % 2, at + 2 - at % 2],
        Mode::TriangleFan => [at + 1, at + 2, 0],
        _ => [3 * at, 3 * at + 1, 3 * at + 2],
    })
}

/// Some `numbers` as indices among so many of a `kind`.
fn whole(numbers: &[f64], count: usize, kind: &str) -> Result<Vec<usize>, String> {
    let index = |&number: &f64| {
        (number.fract() == 0.0 && (0.0..count as f64).contains(&number))
            .then_some(number as usize)
            .ok_or_else(|| format!("{kind} {number} does not exist; the {count} count from 0"))
    };
    numbers.iter().map(index).collect()
}
