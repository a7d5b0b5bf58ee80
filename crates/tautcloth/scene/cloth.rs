//! The table `cloth`, and what `paper` shares with it.

use std::sync::Arc;

use super::bends::{CREASE, adjust_creases};
use super::builder::Builder;
use super::links::STITCHES;
use super::material::material;
use super::object::{Kind, SceneObject};
use super::select::select;
use super::shapes::{PLACEMENT, Placement};
use super::table::Table;
use super::value::Value;
use crate::cloth::Clamp;
use crate::{Build, Cloth, ClothHandle, ClothWarning, Fabric, Mesh, Point, Result, Shell, Vec3};

/// The keys of any sheet, and of one of fabric.
pub(super) const SHEET: &str =
    "name write velocity fixed skin stretch_damping bend_damping equal_masses";
pub(super) const FABRIC: &str = "material bending_model clamped warp_along flat_at_rest";

/// A sheet on its way into a scene.
pub(super) struct Sheet<'a> {
    name: String,
    table: Table<'a>,
    translation: Vec3,
    /// As its file has it, where it is to be.
    shown: Mesh,
    /// For each vertex of that, the one that is simulated.
    vertices: Vec<usize>,
}

pub(super) fn cloth(builder: &mut Builder, value: Value) -> Result<()> {
    let table =
        value.table(&["grid mesh part weld sew springs creases", PLACEMENT, SHEET, FABRIC])?;
    let (name, placement) = (builder.name(table, "cloth")?, Placement::of(table)?);
    let (shape, springs) = (table.one_of("grid mesh")?, table.value("springs"));
    let (sheet, mesh) = if shape.key == "grid" {
        table.refuse("part weld sew", "is only for a mesh")?;
        let mesh = grid(shape, springs.is_none())?.transformed(|at| placement.turned(at))?;
        (Sheet::new(name, table, &placement, &mesh, (0..mesh.positions().len()).collect())?, mesh)
    } else {
        let mesh = builder.mesh(table, shape)?;
        builder.reserve_sheet(table, &mesh)?;
        let mesh = mesh.transformed(|at| placement.turned(at))?;
        builder.doubt_size(&name, table, &mesh);
        let repaired = builder.repair(&name, table, &mesh)?;
        (Sheet::new(name, table, &placement, &mesh, repaired.vertices)?, repaired.mesh)
    };

    let (first, threads, sew) =
        (builder.sim().state.nodes.len(), mesh.threads().to_vec(), table.value("sew"));
    if threads.is_empty() {
        table.refuse("sew", "needs loose edges, and this mesh has none")?;
    }
    let cloth = Cloth::from_mesh(if sew.is_some() { mesh.with_threads([])? } else { mesh });
    match springs {
        Some(springs) => sheet.add_net(builder, cloth, springs)?,
        None => {
            let fabric = material(table, Fabric::COTTON)?;
            let cloth = cloth.fabric(fabric);
            let cloth = if shape.key == "grid" {
                cloth.warp_along(placement.rotation * Vec3::x())
            } else {
                cloth
            };
            sheet.add_creased(builder, cloth, &fabric)?;
        }
    }
    let pairs = threads.into_iter().map(|ends| ends.map(|vertex| Point::Node(first + vertex)));
    sew.map_or(Ok(()), |sew| builder.stitch(sew.table(&[STITCHES])?, pairs.collect()))
}

fn grid(value: Value, as_triangles: bool) -> Result<Mesh> {
    let table = value.table(&["nodes size"])?;
    let quads = Mesh::grid(table.need("nodes")?, table.need("size")?)
        .map_err(|error| value.blame(error))?;
    Ok(if as_triangles {
        Mesh::new(quads.positions().iter().copied(), quads.triangles())?
    } else {
        quads
    })
}

impl<'a> Sheet<'a> {
    /// `mesh` has had all of its `placement` but the translation.
    pub fn new(
        name: String,
        table: Table<'a>,
        placement: &Placement,
        mesh: &Mesh,
        vertices: Vec<usize>,
    ) -> Result<Self> {
        let translation = placement.translation;
        Ok(Self {
            name,
            table,
            translation,
            shown: mesh.transformed(|at| at + translation)?,
            vertices,
        })
    }

    pub fn add_fabric(
        &self,
        builder: &mut Builder,
        cloth: Cloth<Shell>,
        fabric: &Fabric,
    ) -> Result<ClothHandle<Shell>> {
        let table = self.table;
        builder.refuse_idle(
            fabric.is_isotropic(),
            table,
            "warp_along",
            "on a material that is the same in every direction",
        )?;
        let is_planar = table.0.dimension() == 2;
        builder.refuse_idle(
            is_planar,
            table,
            "bending_model flat_at_rest bend_damping",
            "on fabric in a planar scene",
        )?;
        builder.refuse_idle(
            fabric.bending == 0.0,
            table,
            "bending_model flat_at_rest",
            "on a material with no bending",
        )?;
        // Format 1 lets a scene name either of two models, and both are the plate.
        table
            .value("bending_model")
            .map_or(Ok(()), |it| it.choose(&[("hinge", ()), ("plate", ())]))?;
        let cloth = if table.or("flat_at_rest", false)? { cloth.flat_at_rest() } else { cloth };
        let cloth = table
            .apply("warp_along", cloth, |cloth, direction: Vec3| cloth.warp_along(direction))?;
        self.add(builder, cloth.clamped(self.select(table.value("clamped"))?), ClothHandle::clamps)
    }

    fn add_creased(
        &self,
        builder: &mut Builder,
        mut cloth: Cloth<Shell>,
        fabric: &Fabric,
    ) -> Result<()> {
        let lines = self
            .table
            .list("creases")
            .into_iter()
            .map(|line| line.table(&["nodes stiffness", CREASE]));
        let lines = lines.collect::<Result<Vec<Table>>>()?;
        for line in &lines {
            cloth = cloth.crease(self.select(Some(line.need("nodes")?))?, line.need("stiffness")?);
        }
        let handle = self.add_fabric(builder, cloth, fabric)?;
        lines
            .iter()
            .zip(handle.creases())
            .try_for_each(|(&line, &creases)| adjust_creases(builder, line, creases))
    }

    fn add_net(&self, builder: &mut Builder, cloth: Cloth, springs: Value) -> Result<()> {
        self.table.refuse(
            &format!("{FABRIC} creases"),
            "is for fabric, and this cloth is made of springs",
        )?;
        let table = springs.table(&["area_density stiffness shear_stiffness bend_stiffness"])?;
        let cloth = table.apply("area_density", cloth, Cloth::area_density)?;
        let cloth = table.apply("stiffness", cloth, Cloth::stiffness)?;
        let cloth = table.apply("shear_stiffness", cloth, Cloth::shear_stiffness)?;
        let cloth = table.apply("bend_stiffness", cloth, Cloth::bend_stiffness)?;
        self.add(builder, cloth, |_| Vec::new()).map(drop)
    }

    fn add<B: Build>(
        &self,
        builder: &mut Builder,
        cloth: Cloth<B>,
        clamps: fn(&ClothHandle<B>) -> Vec<Clamp>,
    ) -> Result<ClothHandle<B>> {
        let table = self.table;
        let cloth = cloth
            .named(&self.name)
            .translate(self.translation)
            .fixed(self.select(table.value("fixed"))?);
        let cloth =
            table.apply("velocity", cloth, |cloth, velocity: Vec3| cloth.velocity(velocity))?;
        let cloth = table.apply("skin", cloth, Cloth::skin)?;
        let cloth = table.apply("stretch_damping", cloth, Cloth::stretch_damping)?;
        let cloth = table.apply("bend_damping", cloth, Cloth::bend_damping)?;
        let handle = builder.sim().add_cloth(if table.or("equal_masses", false)? {
            cloth.equal_masses()
        } else {
            cloth
        })?;
        // The summary of repairs has the other kinds.
        let lone_clamps = handle
            .warnings()
            .iter()
            .filter(|warning| matches!(warning, ClothWarning::LoneClamps(_)));
        lone_clamps.for_each(|warning| builder.warn(&self.name, warning));

        let kind = Kind::Cloth(Arc::clone(&handle.placed), clamps(&handle));
        let nodes = self.vertices.iter().map(|vertex| handle.nodes().start + vertex);
        let object = SceneObject::new(self.name.clone(), kind, &self.shown, nodes, builder.sim())?;
        builder.add_object(table, object).map(|()| handle)
    }

    fn select(&self, selection: Option<Value>) -> Result<Vec<usize>> {
        let shown = selection.map_or(Ok(Vec::new()), |selection| select(selection, &self.shown))?;
        Ok(shown.into_iter().map(|vertex| self.vertices[vertex]).collect())
    }
}
