//! The table `cloth`, and what `paper` shares with it.

use tautcloth_simulation::internal::Clamp;
use tautcloth_simulation::{
    Build, Cloth, ClothHandle, ClothWarning, Fabric, Mesh, Point, Result, Shell, Vec3,
};

use super::bends::adjust_creases;
use super::contact::skin;
use super::material::material;
use super::select::select;
use super::shapes::Placement;
use super::tailoring::Cut;
use super::{Builder, Given};
use crate::description::{self, Crease, ObjectKeys, Selector, SheetKeys, SpringNet, Up, Vector};
use crate::document::Place;
use crate::scene::{Kind, SceneObject};

/// A sheet on its way into a scene.
pub(super) struct Sheet<'a> {
    pub name: String,
    pub object: ObjectKeys,
    pub keys: SheetKeys,
    pub at: Place<'a>,
    pub translation: Vec3,
    /// The mesh as its file has it, where it is to be.
    pub shown: Mesh,
    /// For each vertex of that, the one that is simulated.
    pub vertices: Vec<usize>,
}

pub(super) fn cloth(builder: &mut Builder, table: &description::Cloth, at: Place) -> Result<()> {
    let mut object = table.object_keys().of_file(&table.mesh);
    object.up = object.up.or(table.pattern.as_ref().map(|_| Up::Y));
    let (name, placement) = (builder.name(&object, at, "cloth")?, Placement::of(&object, at)?);
    if table.springs.is_some() {
        let tailoring = ["rest", "shrink", "grain", "materials", "paint", "start", "layer"];
        at.refuse(&tailoring, "is for fabric, and this cloth is made of springs")?;
    }
    let cut = Cut::new(builder, (table, at), (&name, &object))?;
    let mut sheet = Sheet {
        name,
        object,
        keys: table.sheet_keys(),
        at,
        translation: placement.translation,
        shown: placement.moved(&cut.shown)?,
        vertices: cut.vertices.clone(),
    };

    let (first, threads, mesh) =
        (builder.nodes().len(), cut.mesh.threads().to_vec(), cut.mesh.clone());
    let cloth = Cloth::from_mesh(if table.sew.is_some() { mesh.with_threads([])? } else { mesh });
    if let Some(springs) = &table.springs {
        sheet.add_net(builder, cloth, springs)?;
    } else {
        let fabric = material(&table.material, at, Fabric::COTTON)?;
        let along_grid = table.grid.as_ref().map(|_| placement.rotation * Vec3::x());
        let cloth = cloth.fabric(fabric).given(along_grid, Cloth::warp_along);
        let (cloth, materials) = cut.tailor(cloth, fabric, (table, at), &sheet.shown)?;
        if table.pattern.is_some() || !table.materials.is_empty() {
            sheet.shown = sheet.shown.with_materials(&materials);
        }
        sheet.add_creased(builder, cloth, &fabric, &table.creases)?;
    }
    let Some(sew) = table.sew.as_ref().filter(|_| !threads.is_empty()) else { return Ok(()) };
    let pairs = threads.into_iter().map(|ends| ends.map(|vertex| Point::Node(first + vertex)));
    at.key("sew").check(builder.stitch(pairs.collect(), sew.stiffness, sew.closing))
}

impl Sheet<'_> {
    pub fn add_fabric(
        &self,
        builder: &mut Builder,
        cloth: Cloth<Shell>,
        fabric: &Fabric,
    ) -> Result<ClothHandle<Shell>> {
        let Self { keys, at, .. } = self;
        let bending = ["bending_model", "flat_at_rest", "bend_damping"];
        builder.refuse_idle(
            fabric.is_isotropic(),
            *at,
            &["warp_along"],
            "on a material that is the same in every direction",
        )?;
        builder.refuse_idle(at.dimension() == 2, *at, &bending, "on fabric in a planar scene")?;
        builder.refuse_idle(
            fabric.bending == 0.0,
            *at,
            &bending[..2],
            "on a material with no bending",
        )?;
        let cloth = if keys.flat_at_rest == Some(true) { cloth.flat_at_rest() } else { cloth };
        let cloth = cloth.given(keys.warp_along.map(Vector::get), Cloth::warp_along);
        self.add(
            builder,
            cloth.clamped(self.select(&keys.clamped, at.key("clamped"))?),
            ClothHandle::clamps,
        )
    }

    fn add_creased(
        &self,
        builder: &mut Builder,
        mut cloth: Cloth<Shell>,
        fabric: &Fabric,
        creases: &[Crease],
    ) -> Result<()> {
        let lines = || self.at.key("creases").each(creases);
        for (line, at) in lines() {
            at.need("nodes", line.nodes.is_given().then_some(()))?;
            cloth = cloth.crease(self.select(&line.nodes, at.key("nodes"))?, line.stiffness);
        }
        let handle = self.add_fabric(builder, cloth, fabric)?;
        lines().zip(handle.creases()).try_for_each(|((line, at), &creases)| {
            adjust_creases(builder, &line.crease_keys(), at, creases)
        })
    }

    fn add_net(&self, builder: &mut Builder, cloth: Cloth, springs: &SpringNet) -> Result<()> {
        let of_fabric =
            ["material", "bending_model", "clamped", "warp_along", "flat_at_rest", "creases"];
        self.at.refuse(&of_fabric, "is for fabric, and this cloth is made of springs")?;
        let cloth = cloth
            .given(springs.area_density, Cloth::area_density)
            .given(springs.stiffness, Cloth::stiffness)
            .given(springs.shear_stiffness, Cloth::shear_stiffness)
            .given(springs.bend_stiffness, Cloth::bend_stiffness);
        self.add(builder, cloth, |_| Vec::new()).map(drop)
    }

    fn add<B: Build>(
        &self,
        builder: &mut Builder,
        cloth: Cloth<B>,
        clamps: fn(&ClothHandle<B>) -> Vec<Clamp>,
    ) -> Result<ClothHandle<B>> {
        let Self { name, object, keys, at, .. } = self;
        let cloth = cloth
            .named(name)
            .translate(self.translation)
            .fixed(self.select(&keys.fixed, at.key("fixed"))?)
            .skin(skin(&object.skin))
            .given(keys.velocity.map(Vector::get), Cloth::velocity)
            .given(keys.stretch_damping, Cloth::stretch_damping)
            .given(keys.bend_damping, Cloth::bend_damping);
        let handle = builder.sim().add_cloth(if keys.equal_masses == Some(true) {
            cloth.equal_masses()
        } else {
            cloth
        })?;
        // The summary of repairs has the other kinds.
        let lone_clamps = handle
            .warnings()
            .iter()
            .filter(|warning| matches!(warning, ClothWarning::LoneClamps(_)));
        lone_clamps.for_each(|warning| builder.warn(name, warning));

        let kind = Kind::Cloth(handle.placed(), clamps(&handle));
        let nodes = self.vertices.iter().map(|vertex| handle.nodes().start + vertex);
        let shape = SceneObject::new(name.clone(), kind, &self.shown, nodes, builder.sim())?;
        builder.add_object(object, *at, shape).map(|()| handle)
    }

    fn select(&self, selection: &[Selector], at: Place) -> Result<Vec<usize>> {
        Ok(select(selection, at, &self.shown)?
            .into_iter()
            .map(|vertex| self.vertices[vertex])
            .collect())
    }
}
