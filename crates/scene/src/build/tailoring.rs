//! The shape of a cloth: from a grid, a mesh or a pattern, with its seams, its rest shape, its materials and its paint.

use tautcloth_core::Rounded;
use tautcloth_simulation::{Cloth, Fabric, Mesh, Paint, Result, Shell, Vec3};

use super::budget::weave;
use super::material::material;
use super::select::{select, weights};
use super::shapes::{Placement, faces};
use super::{Builder, Given};
use crate::description::{self, Grid, Material, ObjectKeys};
use crate::document::Place;

/// A rest shape is doubted, and refused, if the mesh is larger or smaller than it by these factors.
const MISFIT: [f64; 2] = [1.15, 2.0];

/// The grain of a sewing pattern runs up its panels, at this angle from the u axis in degrees.
const UPRIGHT: f64 = 90.0;

/// A cloth as it is cut. Its meshes are turned, and not yet translated.
pub(super) struct Cut {
    /// The mesh that results show, and for each of its vertices the one that is simulated.
    pub shown: Mesh,
    pub vertices: Vec<usize>,
    /// The mesh that is simulated, and for each of its faces the one that is shown.
    pub mesh: Mesh,
    faces: Vec<usize>,
    rest: Option<Mesh>,
}

impl Cut {
    pub fn new(
        builder: &mut Builder,
        (table, at): (&description::Cloth, Place),
        (name, keys): (&str, &ObjectKeys),
    ) -> Result<Self> {
        let placement = Placement::of(keys, at)?;
        at.at_most_one(&["grid", "mesh", "pattern"])?;
        if table.pattern.is_none() {
            at.refuse(&["edge_length"], "is only for a pattern")?;
        }
        if table.mesh.is_none() {
            at.refuse(&["part", "weld", "sew", "rest"], "is only for a mesh")?;
        }
        if table.rest.as_deref() != Some("uv") {
            at.refuse(&["uv_scale"], "is only for rest = \"uv\"")?;
        }
        let mut cut = match (&table.grid, &table.mesh, &table.pattern) {
            (Some(cells), ..) => Self::whole(
                at.key("grid")
                    .check(grid(cells, table.springs.is_none()))?
                    .transformed(|at| placement.turned(at))?,
            ),
            (_, Some(shape), _) => Self::of_mesh(builder, (table, at), (name, keys), shape)?,
            (.., Some(path)) => {
                at.refuse(&["unit", "springs"], "does not go with a pattern")?;
                let edge_length = table.edge_length.map(|length| length / placement.scale);
                let panels = builder.panels(path, edge_length, at)?;
                builder.reserve_sheet(at, &panels, weave(table))?;
                Self::whole(panels.transformed(|at| placement.turned(at))?)
            }
            _ => return Err(at.not_one_of(&["grid", "mesh", "pattern"])),
        };
        if cut.mesh.threads().is_empty() {
            at.refuse(&["sew"], "needs loose edges, and this mesh has none")?;
        }
        let mut start = builder.wardrobe.take(table);
        if builder.wardrobe.joins(table) {
            if table.start.is_none() && start.is_none() {
                start = builder.sew(&placement.moved(&cut.mesh)?)?;
            }
            cut.join_seams(table.pattern.is_some())?;
        }
        if let Some(path) = &table.start {
            let saved = cut.saved_start(builder, path, at)?;
            start = start.or(Some(saved));
        }
        start.map_or(Ok(()), |start| cut.move_to(&start, placement.translation))?;
        Ok(cut)
    }

    fn whole(mesh: Mesh) -> Self {
        let (vertices, faces) =
            ((0..mesh.positions().len()).collect(), (0..mesh.faces().len()).collect());
        Self { shown: mesh.clone(), vertices, mesh, faces, rest: None }
    }

    fn of_mesh(
        builder: &mut Builder,
        (table, at): (&description::Cloth, Place),
        (name, keys): (&str, &ObjectKeys),
        shape: &description::Shape,
    ) -> Result<Self> {
        let placement = Placement::of(keys, at)?;
        let shown = builder.mesh((shape, at.key("mesh")), keys, &table.part, at)?;
        builder.reserve_sheet(at, &shown, weave(table))?;
        let shown = shown.transformed(|at| placement.turned(at))?;
        builder.doubt_size(name, keys, &shown);
        let (repaired, key) = (builder.repair(name, &table.weld, &shown)?, at.key("rest"));
        let rest = match table.rest.as_deref() {
            None => None,
            Some("uv") => Some(key.check(
                shown.flattened(at.key("uv_scale").positive(table.uv_scale.unwrap_or(1.0))?),
            )?),
            Some(path) => Some(
                builder
                    .mesh((&path.into(), key), keys, &table.part, at)?
                    .transformed(|at| placement.turned(at))?,
            ),
        };
        let rest = rest.map(|rest| key.check(repaired.rest_shape(&shown, &rest))).transpose()?;
        if let Some(rest) = &rest {
            let ratio =
                (repaired.mesh.face_areas().sum::<f64>() / rest.face_areas().sum::<f64>()).sqrt();
            let remedy = match table.rest.as_deref() {
                Some("uv") => format!(
                    "uv_scale = {:.4} makes them alike",
                    ratio * table.uv_scale.unwrap_or(1.0)
                ),
                _ => "export both in one unit".into(),
            };
            let problem = format!(
                "the mesh is {} times as large as its rest shape; {remedy}",
                Rounded((1e3 * ratio).round() / 1e3)
            );
            match ratio.max(ratio.recip()) {
                misfit if misfit <= MISFIT[0] => {}
                misfit if misfit <= MISFIT[1] => builder.warn(name, problem),
                _ => return Err(key.error(problem)),
            }
        }
        Ok(Self {
            shown,
            vertices: repaired.vertices,
            mesh: repaired.mesh,
            faces: repaired.faces,
            rest,
        })
    }

    /// Makes one vertex of the ends of each thread. Those that are shown stay apart, unless they are a `pattern`'s.
    fn join_seams(&mut self, pattern: bool) -> Result<()> {
        let joined = self.mesh.stitched();
        if pattern {
            (self.shown, self.vertices) =
                (joined.mesh.clone(), (0..joined.mesh.positions().len()).collect());
        } else {
            self.vertices.iter_mut().for_each(|vertex| *vertex = joined.vertices[*vertex]);
            self.shown = self.shown.clone().with_threads([])?;
        }
        let panels = std::mem::replace(&mut self.mesh, joined.mesh);
        self.rest.get_or_insert(panels);
        Ok(())
    }

    /// The position of each simulated vertex in the mesh at a `path`.
    fn saved_start(&self, builder: &mut Builder, path: &str, table: Place) -> Result<Vec<Vec3>> {
        let (at, keys) = (table.key("start"), description::Cloth::default().object_keys());
        let (saved, mut start) = (
            builder.mesh((&path.into(), at), &keys, &Default::default(), table)?,
            self.mesh.positions().to_vec(),
        );
        let (count, wanted) = (saved.positions().len(), self.vertices.len());
        if count != wanted {
            return Err(at.error(format!(
                "it has {count} vertices, and the cloth has {wanted}; save it again from this mesh, or this pattern and edge_length"
            )));
        }
        self.vertices
            .iter()
            .zip(saved.positions())
            .for_each(|(&vertex, &position)| start[vertex] = position);
        Ok(start)
    }

    /// Gives the simulated vertices these `positions` in the world, less a `translation`. The shape at rest stays.
    fn move_to(&mut self, positions: &[Vec3], translation: Vec3) -> Result<()> {
        let moved = self.mesh.with_positions(positions)?.transformed(|at| at - translation)?;
        self.shown = self.shown.with_positions(&Vec::from_iter(
            self.vertices.iter().map(|&at| moved.positions()[at]),
        ))?;
        let before = std::mem::replace(&mut self.mesh, moved);
        self.rest.get_or_insert(before);
        Ok(())
    }

    /// Gives a `cloth` of a `fabric` the rest shape, the grain, the materials and the paint of its `table`. The mesh must be `shown`
    /// in its place. It also returns the name of the material of each face that is shown.
    pub fn tailor(
        &self,
        cloth: Cloth<Shell>,
        fabric: Fabric,
        (table, at): (&description::Cloth, Place),
        shown: &Mesh,
    ) -> Result<(Cloth<Shell>, Vec<&'static str>)> {
        at.at_most_one(&["warp_along", "grain"])?;
        let mut cloth = cloth
            .given(self.rest.clone(), Cloth::rest_shape)
            .given(table.shrink, Cloth::shrink)
            .given(
                table.grain.or(table.pattern.as_ref().map(|_| UPRIGHT)).map(f64::to_radians),
                Cloth::grain,
            );
        let mut names = vec![material_name(&table.material, "cotton"); shown.faces().len()];
        for (own, at) in at.key("materials").each(&table.materials) {
            at.need("material", own.material.as_ref()).and(at.need("part", own.part.first()))?;
            let part = faces(&own.part, at.key("part"), shown)?;
            part.iter().for_each(|&face| names[face] = material_name(&own.material, "fabric"));
            let simulated =
                (0..self.faces.len()).filter(|&face| part.binary_search(&self.faces[face]).is_ok());
            cloth = cloth.fabric_in(simulated, material(&own.material, at, fabric)?);
        }
        for (own, at) in at.key("paint").each(&table.paint) {
            let painted =
                own.weight.map(|channel| weights(channel, at.key("weight"), shown)).transpose()?;
            let all = || Ok((0..self.vertices.len()).collect());
            let mut shares = vec![0.0; self.mesh.positions().len()];
            for vertex in if own.nodes.is_given() {
                select(&own.nodes, at.key("nodes"), shown)
            } else {
                all()
            }? {
                shares[self.vertices[vertex]] = painted.as_ref().map_or(1.0, |it| it[vertex]);
            }
            if [own.stretch, own.bending, own.shrink, own.damping] == [None; 4] {
                return Err(
                    at.error("paint needs some of the keys stretch, bending, shrink, damping")
                );
            }
            let paint = Paint::new()
                .given(own.stretch, Paint::stretch)
                .given(own.bending, Paint::bending)
                .given(own.shrink, Paint::shrink)
                .given(own.damping, Paint::damping);
            cloth = cloth.paint(shares, paint);
        }
        Ok((cloth, names))
    }
}

/// The name that results give a `material`.
fn material_name(material: &Option<Material>, default: &'static str) -> &'static str {
    match material {
        None => default,
        Some(Material::Preset(preset)) => preset.word(),
        Some(Material::Custom(own)) => {
            own.preset.map(|it| it.word()).or(own.woven.map(|it| it.word())).unwrap_or("fabric")
        }
    }
}

fn grid(&Grid { nodes, size }: &Grid, as_triangles: bool) -> Result<Mesh> {
    let quads = Mesh::grid(nodes, size)?;
    Ok(if as_triangles {
        Mesh::new(quads.positions().iter().copied(), quads.triangles())?
    } else {
        quads
    })
}
