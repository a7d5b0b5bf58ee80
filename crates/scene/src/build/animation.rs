//! The animation of an obstacle: a cache, a sequence of meshes, or that of its glTF file.

use std::collections::BTreeSet;

use tautcloth_simulation::{Animation, Mesh, Obstacle, Result};

use super::Builder;
use super::shapes::{Placement, faces};
use crate::description::{self, Clip};
use crate::document::Place;

/// A body starts in another pose than its mesh if a vertex is further off than this share of its size.
const SAME_POSE: f64 = 1e-4;

/// The obstacle of a `table` with the mesh of a `shape`.
pub(super) fn mesh_obstacle(
    builder: &mut Builder,
    (table, at): (&description::Obstacle, Place),
    shape: &description::Shape,
    placement: Placement,
) -> Result<(Obstacle, Mesh)> {
    let whole =
        builder.mesh((shape, at.key("mesh")), &table.object_keys(), &Default::default(), at)?;
    let chosen =
        table.part.is_given().then(|| faces(&table.part, at.key("part"), &whole)).transpose()?;
    let part = chosen.as_ref().map(|faces| whole.part(faces.iter().copied())).transpose()?;
    let mesh = part.as_ref().unwrap_or(&whole).transformed(|at| placement.placed(at))?;
    if mesh.faces().len() + mesh.threads().len() == 0 {
        return Err(at.key("mesh").error("this mesh has no faces; export it with them"));
    }
    let obstacle = Obstacle::mesh(mesh.clone());
    let Some((mut animation, at)) =
        animation(builder, table, at, shape.path().unwrap_or_default())?
    else {
        return Ok((obstacle, mesh));
    };
    at.check(animation.require_fit(&whole))?;
    if let Some(chosen) = chosen {
        let faces =
            whole.faces().enumerate().filter(|(face, _)| chosen.binary_search(face).is_ok());
        animation = animation
            .part(BTreeSet::from_iter(faces.flat_map(|it| it.1).copied()).into_iter().collect());
    }
    let animation = animation.transformed(move |at| placement.placed(at));
    let ([low, high], first) = (mesh.bounds(), at.check(animation.positions_at(0.0))?);
    let is_posed = first
        .iter()
        .zip(mesh.positions())
        .any(|(a, b)| (a - b).norm() > SAME_POSE * (high - low).norm());
    let obstacle = obstacle.play(animation);
    Ok((
        if is_posed && builder.has_garments_for(&mesh) {
            obstacle.waiting_at_rest()
        } else {
            obstacle
        },
        mesh,
    ))
}

/// The animation that a `table` with a `mesh` file asks for, in the coordinates of that file, and the key that names it.
fn animation<'a>(
    builder: &mut Builder,
    table: &description::Obstacle,
    at: Place<'a>,
    mesh: &str,
) -> Result<Option<(Animation, Place<'a>)>> {
    at.at_most_one(&["cache", "animation"])?;
    let (name, key) =
        table.cache.as_deref().map_or((mesh, at.key("animation")), |it| (it, at.key("cache")));
    let Some(path) = builder.file.path_of(name) else { return Ok(None) };
    let animation = key.check(match &table.animation {
        _ if table.cache.is_some() => Animation::load(&path),
        None if Animation::is_in_gltf(&path) => Animation::load(&path),
        None | Some(Clip::First(false)) => {
            return at.refuse(&["fps"], "needs a cache").map(|()| None);
        }
        Some(_) if !super::shapes::is_gltf(name) => {
            return Err(key.error("\"animation\" is for a glTF mesh; use cache"));
        }
        Some(Clip::First(true)) => Animation::load(&path),
        Some(Clip::Named(clip)) => Animation::load_gltf(&path, Some(clip)),
    })?;
    let (files, checksum) = animation.contents();
    builder.scene.inputs.extend(files.iter().filter_map(|file| file.canonicalize().ok()));
    builder.scene.tags.push((format!("the animation of {name}"), checksum));
    let fps = table.fps.or((!animation.has_own_times()).then(|| builder.scene.dt.recip()));
    let animation = fps.into_iter().try_fold(animation, Animation::frame_rate);
    Ok(Some((at.key("fps").check(animation)?, key)))
}
