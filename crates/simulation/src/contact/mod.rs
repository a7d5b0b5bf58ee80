//! What users say and ask about contact.

mod attachment;
mod collider;
mod motion;
mod obstacle;
mod overlaps;
mod roster;
mod saved;
mod script;
mod stepping;
mod warning;

use tautcloth_contact::{Contacts, find_overlaps, push_apart};

use crate::{BadValue, Contact, ContactForce, ModelError, Pinch, Result, Simulation, Vec3};
pub use collider::Collider;
pub use motion::{Motion, Motions};
pub use obstacle::Obstacle;
pub use obstacle::cuboid;
pub use overlaps::Overlaps;
pub(crate) use roster::{Member, Roster, Source};
pub(crate) use saved::SavedContact;
pub(crate) use script::FormerAnchors;
pub use script::ObstacleHandle;
pub use warning::ContactWarning;

/// # Contact
impl Simulation {
    /// Makes everything collide by these rules, from the next step on: cloth, bodies, colliders, obstacles,
    /// and as particles the free nodes that are none of those.
    pub fn set_contact(&mut self, contact: Contact) -> Result<()> {
        contact.validate()?;
        (self.roster.rules, self.roster.is_on) = (contact, true);
        self.roster.revise();
        Ok(())
    }

    /// Makes nothing collide. The rules are kept, and obstacles go on moving.
    pub fn disable_contact(&mut self) {
        self.roster.is_on = false;
        self.roster.term = None;
    }

    /// Adds an obstacle, and turns contact on if it is off.
    pub fn add_obstacle(&mut self, obstacle: Obstacle) -> Result<ObstacleHandle> {
        let handle = script::add(self, obstacle)?;
        self.roster.is_on = true;
        Ok(handle)
    }

    /// Makes nodes collide as a rope, as beads or as a surface, and turns contact on if it is off.
    pub fn add_collider(&mut self, collider: Collider) -> Result<()> {
        let member = collider.member(&self.state.nodes)?;
        self.roster.members.push(member);
        self.roster.is_on = true;
        Ok(())
    }

    /// The forces of contact in the last step or static solve, place by place.
    pub fn contacts(&self) -> Vec<ContactForce> {
        self.contact_term().map_or_else(Vec::new, |term| term.forces(&self.state.nodes))
    }

    /// Their sum on the objects of this `name`, in N.
    pub fn contact_force_on(&self, name: &str) -> Result<Vec3> {
        if !self.roster.has(name) {
            let names = self.roster.names().map(Into::into).collect();
            return Err(crate::Error::NoSuchObject { name: name.into(), names });
        }
        let on_it = |force: &ContactForce| {
            let [first, second] = force.objects.each_ref().map(|it| f64::from(**it == *name));
            (first - second) * force.total()
        };
        Ok(self.contacts().iter().map(on_it).sum())
    }

    /// Their sum on each node, in N.
    pub fn contact_forces(&self) -> Vec<Vec3> {
        let none = || vec![Vec3::zeros(); self.state.nodes.len()];
        self.contact_term().map_or_else(none, |term| term.forces_on_nodes(&self.state.nodes))
    }

    /// What contact has mended or doubts, each once.
    pub fn contact_warnings(&self) -> &[ContactWarning] {
        &self.roster.warnings
    }

    /// Where obstacles yielded in the last step, since they would have left no room.
    pub fn pinches(&self) -> &[Pinch] {
        &self.roster.pinches
    }

    /// Everything that passes through, meets or lies inside something else now, ignored or not, if contact is on.
    pub fn overlaps(&self) -> Overlaps {
        let found = self.present_contacts().map(|term| find_overlaps(&term, &self.state.nodes));
        Overlaps(found.unwrap_or_default())
    }

    /// Moves free nodes to clear the overlaps of up to `depth` (m), and returns those that are left.
    /// Velocities stay as they are.
    pub fn push_apart(&mut self, depth: f64) -> Result<Overlaps> {
        BadValue::non_negative("depth (m)", depth)
            .map_err(|bad| -> ModelError { bad.of("push_apart") })?;
        self.update_contact();
        if let Some(term) = &self.roster.term {
            push_apart(term, &mut self.state.nodes, depth);
        }
        Ok(self.overlaps())
    }

    /// Ignores the present overlaps until they separate, and returns them. They cannot spread: only
    /// triangles that are in the same tangle now can pass through each other. What lies inside a solid stays there.
    pub fn ignore_overlaps(&mut self) -> Overlaps {
        self.update_contact();
        if let Some(term) = &mut self.roster.term {
            term.excuse_overlaps(&self.state.nodes);
            term.excuse_insides();
        }
        self.overlaps()
    }

    fn contact_term(&self) -> Option<&Contacts> {
        self.roster.term.as_ref()
    }
}
