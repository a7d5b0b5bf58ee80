//! What a checkpoint keeps of contact.

use std::borrow::Cow;
use std::ops::Range;

use tautcloth_core::{NodeState, Record, Term, Vec3, record};

use super::Roster;
use super::attachment::Attachment;
use super::script::{FormerAnchors, Orders, Placed};
use crate::Simulation;

pub(crate) struct SavedContact {
    duals: Vec<f64>,
    tangles: Vec<Vec<(u32, u32)>>,
    left: Option<NodeState>,
    is_new: bool,
    obstacles: Vec<Orders>,
    placements: Vec<Placed>,
    proxies: (usize, bool),
    attachments: Vec<Attachment>,
}

record!(SavedContact { duals, tangles, left, is_new, obstacles, placements, proxies, attachments });

impl SavedContact {
    /// The record of the parts that format 1 lacks, for a simulation with this `roster`. Its obstacles had no proxies.
    pub fn lacking_in_format_1(roster: &Roster) -> Vec<u8> {
        ((Vec::<Placed>::new(), (roster.members.len(), false)), Vec::<Attachment>::new())
            .to_record()
    }

    /// See [`NodeState::drop_places`].
    pub fn drop_places(&mut self, places: Range<usize>) {
        self.left.as_mut().and_then(|left| left.drop_places(places));
    }
}

impl Simulation {
    pub(crate) fn save_contact(&self) -> SavedContact {
        let term = self.present_contacts();
        SavedContact {
            duals: term.as_ref().map(|term| term.save()).unwrap_or_default(),
            tangles: term.as_ref().map(|term| term.tangles()).unwrap_or_default(),
            left: self.roster.left.clone(),
            is_new: self.roster.is_new || matches!(term, Some(Cow::Owned(_))),
            obstacles: self.roster.scripts.iter().map(|script| script.orders()).collect(),
            placements: self.roster.scripts.iter().map(|script| script.placed()).collect(),
            proxies: self.roster.proxies,
            attachments: self.roster.attachments.clone(),
        }
    }

    /// The nodes must have been restored. It fails if what was `saved` does not fit the scene.
    pub(crate) fn restore_contact(&mut self, saved: SavedContact) -> Option<()> {
        let placements = saved.placements.into_iter().chain(std::iter::repeat(None));
        for ((script, orders), placed) in
            self.roster.scripts.iter_mut().zip(saved.obstacles).zip(placements)
        {
            script.set_orders(orders).and_then(|()| script.set_placed(placed))?;
            self.roster.members[script.member] = script.member();
        }
        saved
            .attachments
            .iter()
            .all(|it| it.fits(&self.state.nodes, &self.roster.scripts))
            .then_some(())?;
        (self.roster.proxies, self.roster.attachments) = (saved.proxies, saved.attachments);
        self.roster.revise();
        self.update_contact();
        self.stop_obstacles();
        if let Some(term) = &mut self.roster.term {
            term.restore(&saved.duals);
            term.set_tangles(saved.tangles)?;
        }
        (self.roster.left, self.roster.is_new) = (saved.left, saved.is_new);
        Some(())
    }

    /// Gives a `saved` contact of format 1 the placement of the obstacle that some `anchors` carried to these `positions`.
    pub(crate) fn place_by_anchors(
        &self,
        saved: &mut SavedContact,
        anchors: &FormerAnchors,
        positions: &[Vec3],
    ) {
        saved.placements.resize(self.roster.scripts.len(), None);
        for (script, placed) in self
            .roster
            .scripts
            .iter()
            .zip(&mut saved.placements)
            .filter(|it| it.0.member == anchors.member)
        {
            // An obstacle that has been deformed no longer follows its frame.
            if placed.is_none() || !anchors.is_frame {
                *placed = script.placed_by(anchors.is_frame, positions);
            }
        }
    }

    /// The name and the number of vertices of all that can collide, if contact is on.
    pub(crate) fn colliders(&self) -> Vec<(String, usize)> {
        let members = self.roster.members.iter().filter(|_| self.roster.is_on);
        let objects = members.map(|member| member.object(self.is_planar()));
        objects.map(|object| (object.name.to_string(), object.shape.rest().len())).collect()
    }
}
