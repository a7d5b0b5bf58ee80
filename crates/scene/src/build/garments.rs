//! The cloths that are sewn round the obstacles and dressed, before the first frame.
//!
//! A scene is built in the shape that sewing gave its garments, so its checkpoints keep that shape, and resuming need not sew again.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::ControlFlow;

use tautcloth_simulation::internal::Internals;
use tautcloth_simulation::{Dressing, Error, Mesh, Result, StepError, Vec3};

use super::{Builder, begin, cloth, contact, solids};
use crate::description::{Cloth, Description};
use crate::document::Place;
use crate::scene::Kind;

/// The number of each cloth that sewing has moved, with the positions of its nodes in m.
pub(crate) type Sewn = Vec<(usize, Vec<Vec3>)>;

type Observer<'a> = Box<dyn FnMut(Dressing) -> ControlFlow<()> + 'a>;

/// How the garments of a scene get their start.
pub(crate) enum Fitting<'a> {
    /// They are sewn and dressed, in view of an observer if there is one.
    Anew(Option<Observer<'a>>),
    /// They are in this shape, and a checkpoint is about to be restored. One of version 0.1 has none: its seams close in the shot.
    Saved(Option<&'a Sewn>),
}

pub(super) struct Wardrobe<'a> {
    observer: Option<Observer<'a>>,
    is_saved: bool,
    /// Whether the scene has a body to sew round, and sews before the shot.
    has_body: bool,
    /// Whether the scene is only a fitting room, in which each garment is sewn as it is added.
    is_sewing: bool,
    sewn: BTreeMap<usize, Vec<Vec3>>,
    /// The number of the next cloth, the cloths that are dressed, and those that are if a body eases into its pose beside them.
    next: usize,
    worn: BTreeSet<usize>,
    undecided: Vec<usize>,
    /// The cloths that do not start in their rest shapes, and are let go to those.
    strained: Vec<usize>,
}

impl<'a> Wardrobe<'a> {
    pub fn new(description: &Description, fitting: Fitting<'a>) -> Self {
        let has_body =
            description.obstacle.iter().any(|it| it.plane.is_none() && it.floor.is_none());
        let nothing = Sewn::new();
        let (observer, is_saved, sewn) = match fitting {
            Fitting::Anew(observer) => (observer, false, Some(&nothing)),
            Fitting::Saved(sewn) => (None, true, sewn),
        };
        Self {
            observer,
            is_saved,
            has_body: has_body && sewn.is_some() && description.planar != Some(true),
            is_sewing: false,
            sewn: sewn.into_iter().flatten().cloned().collect(),
            next: 0,
            worn: BTreeSet::new(),
            undecided: Vec::new(),
            strained: Vec::new(),
        }
    }

    /// Whether the cloth of a `table` has seams that are joined before the shot.
    pub fn joins(&self, table: &Cloth) -> bool {
        let is_untimed =
            table.sew.as_ref().is_some_and(|sew| sew.closing.is_none() && sew.stiffness.is_none());
        table.pattern.is_some()
            || (is_untimed
                && self.has_body
                && table.springs.is_none()
                && table.dress != Some(false))
    }

    /// Whether that cloth is dressed, whatever the obstacles do.
    fn dresses(&self, table: &Cloth) -> bool {
        let is_garment = table.layer.is_some() || (self.joins(table) && table.start.is_none());
        table.dress.unwrap_or(is_garment && self.has_body)
    }

    /// Counts the cloth of a `table`, and returns the positions that sewing gave it.
    pub fn take(&mut self, table: &Cloth) -> Option<Vec<Vec3>> {
        if self.dresses(table) {
            self.worn.insert(self.next);
        } else if table.dress.is_none() && table.grid.is_none() {
            self.undecided.push(self.next);
        }
        let is_shrunk = table.shrink.is_some() || table.paint.iter().any(|it| it.shrink.is_some());
        if (is_shrunk || table.rest.is_some())
            && table.dress != Some(false)
            && table.start.is_none()
        {
            self.strained.push(self.next);
        }
        self.next += 1;
        self.sewn.get(&(self.next - 1)).cloned()
    }
}

impl Builder<'_> {
    /// Sews each garment of a `description` over those before it, in a scene that has only them and the obstacles.
    pub(super) fn sew_garments(&mut self, description: &Description, root: Place) -> Result<()> {
        let is_unsewn = |table: &Cloth| self.wardrobe.joins(table) && table.start.is_none();
        let mut layers = Vec::from_iter(root.key("cloth").each(&description.cloth).enumerate());
        layers.retain(|(_, (table, _))| self.wardrobe.joins(table) || self.wardrobe.dresses(table));
        layers.sort_by_key(|(_, (table, _))| table.layer.unwrap_or(0));
        let Some(last) = layers
            .iter()
            .rposition(|(_, (table, _))| is_unsewn(table))
            .filter(|_| !self.wardrobe.is_saved)
        else {
            return Ok(());
        };
        let wardrobe = Wardrobe {
            is_sewing: true,
            ..Wardrobe::new(description, Fitting::Anew(self.wardrobe.observer.take()))
        };
        let mut room = begin(description, root, (self.file, true), wardrobe)?;
        for (table, at) in root.key("obstacle").each(&description.obstacle) {
            at.check(solids::obstacle(&mut room, table, at))?;
        }
        contact::set_thickness(&mut room, description.contact.as_ref(), root.key("contact"))?;
        for &(_, (table, at)) in &layers[..=last] {
            at.check(cloth::cloth(&mut room, table, at))?;
        }
        for ((index, _), object) in
            layers.iter().zip(&room.scene.objects[description.obstacle.len()..])
        {
            if let Kind::Cloth(cloth, _) = &object.kind {
                self.wardrobe.sewn.insert(*index, room.nodes().positions()[cloth.nodes()].into());
            }
        }
        self.wardrobe.observer = room.wardrobe.observer;
        Ok(())
    }

    /// The positions of the joined vertices of some `panels` once they are sewn, if this is the scene that sews.
    pub(super) fn sew(&mut self, panels: &Mesh) -> Result<Option<Vec<Vec3>>> {
        let Wardrobe { observer, is_sewing: true, .. } = &mut self.wardrobe else {
            return Ok(None);
        };
        let observe = |stage| observer.as_mut().map_or(ControlFlow::Continue(()), |it| it(stage));
        Ok(Some(self.scene.sim.sew_observed(panels, observe)?.mesh.positions().into()))
    }

    /// Whether a `body` that starts in another pose is to wait at rest. It does if there are garments, and any mesh of cloth
    /// that reaches into its box is one.
    pub(super) fn has_garments_for(&mut self, body: &Mesh) -> bool {
        let ([low, high], Wardrobe { worn, undecided, is_sewing, .. }) =
            (body.bounds(), &mut self.wardrobe);
        worn.extend(undecided.iter().filter(|&&cloth| {
            let [own_low, own_high] = self.scene.objects[cloth].start.bounds();
            own_low <= high && low <= own_high
        }));
        *is_sewing || !worn.is_empty()
    }

    /// Dresses the garments of a scene that is otherwise complete.
    pub(super) fn dress_garments(&mut self, root: Place) -> Result<()> {
        let Self {
            scene, wardrobe: Wardrobe { observer, is_saved, sewn, worn, strained, .. }, ..
        } = self;
        scene.sewn = std::mem::take(sewn).into_iter().collect();
        scene.origin = Some(self.file.clone());
        let nodes = |&cloth: &usize| match &scene.objects[cloth].kind {
            Kind::Cloth(cloth, _) => cloth.nodes(),
            _ => 0..0,
        };
        let [garments, loose] =
            [Vec::from_iter(worn.iter().map(nodes)), strained.iter().map(nodes).collect()];
        let Some(&first) = worn.first().or(strained.first()).filter(|_| !*is_saved) else {
            return Ok(());
        };
        let observe =
            &mut |stage| observer.as_mut().map_or(ControlFlow::Continue(()), |it| it(stage));
        let mut dress = || {
            if !(loose.is_empty() || scene.is_static()) {
                scene.sim.relax_only(&loose, observe)?;
            }
            (!garments.is_empty()).then(|| scene.sim.dress_only(&garments, observe)).transpose()
        };
        let at_rest = dress().map(Option::unwrap_or_default).map_err(|error| match error {
            Error::Step(StepError::Cancelled) => error,
            _ => root.key("cloth").item(first).error(format!(
                "it cannot be dressed: {}\nwith dress = false it starts as it is given, on the first pose of any animation",
                scene.explain(&error)
            )),
        })?;
        for object in worn.iter().map(|&cloth| &scene.objects[cloth]) {
            let positions = Vec::from_iter(object.nodes().iter().map(|&node| at_rest[node]));
            scene.dressed.push((object.name().into(), object.start.with_positions(&positions)?));
        }
        Ok(())
    }
}
