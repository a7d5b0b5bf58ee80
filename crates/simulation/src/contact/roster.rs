//! All that could collide, and the term that is made of it once contact is on.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use tautcloth_contact::{Contacts, Frame, Mount, Object, Shape, World, find_overlaps};
use tautcloth_core::{NodeState, Version};

use super::attachment::Attachment;
use super::script::{FormerAnchors, Script};
use super::{Collider, ContactWarning};
use crate::body::PlacedBody;
use crate::cloth::Placed;
use crate::{Contact, Joint, Mesh, Pinch, Point, Seam, Simulation, Skin, Spring, Vec3};

/// The name of the free nodes that are no part of anything else.
const PARTICLES: &str = "particles";

#[derive(Clone, Default)]
pub(crate) struct Roster {
    pub is_on: bool,
    pub rules: Contact,
    pub members: Vec<Member>,
    pub scripts: Vec<Script>,
    pub(super) attachments: Vec<Attachment>,
    pub(super) term: Option<Contacts>,
    /// The versions of the model and the nodes, and the number of members, that the term is known to fit.
    fits: Option<(Version, Version, usize)>,
    pub former_anchors: Vec<FormerAnchors>,
    pub(super) warnings: Vec<ContactWarning>,
    pub(super) pinches: Vec<Pinch>,
    /// The nodes as the last step left them, and whether the term has been made anew since.
    pub left: Option<NodeState>,
    pub(super) is_new: bool,
    /// The number of members for which it was decided whether fine obstacles have proxies, and the decision.
    pub(super) proxies: (usize, bool),
}

#[derive(Clone)]
pub(crate) struct Member {
    pub name: Arc<str>,
    skin: Skin,
    pub source: Source,
    /// A scene without contact never pays for this.
    object: OnceLock<Object>,
}

#[derive(Clone)]
pub(crate) enum Source {
    /// With the translation from its mesh to its nodes.
    Cloth(Arc<Placed>, Vec3),
    Body(Arc<PlacedBody>),
    Ready(Box<Object>),
}

impl Member {
    pub fn new(name: &str, skin: Skin, source: Source) -> Self {
        Self { name: name.into(), skin, source, object: OnceLock::new() }
    }

    pub(super) fn object(&self, planar: bool) -> &Object {
        let object = |shape: Shape, mount: Mount| Object {
            name: Arc::clone(&self.name),
            skin: self.skin.clone(),
            shape: shape.into(),
            is_solid: matches!(mount, Mount::Frame(_)),
            mount,
            path: Default::default(),
        };
        match &self.source {
            Source::Ready(object) => object,
            Source::Cloth(cloth, translation) => self.object.get_or_init(|| {
                let rest = cloth.mesh.positions().iter().map(|at| at + translation).collect();
                let shape = Shape::new(rest, cells(&cloth.mesh, planar), 0.0);
                object(shape, Mount::Points(cloth.nodes().map(Point::Node).collect()))
            }),
            Source::Body(body) => self.object.get_or_init(|| {
                let shape = match body.ball {
                    Some(radius) => Shape::new(vec![Vec3::zeros()], [[0]], radius),
                    None => Shape::new(body.mesh.positions().to_vec(), body.triangles.iter(), 0.0),
                };
                let frame = Frame::new(body.frame.points().into(), &body.nodes_at_rest());
                object(shape, Mount::Frame(frame))
            }),
        }
    }
}

/// The triangles of `mesh`, or in a planar scene its border, and its threads.
pub(super) fn cells(mesh: &Mesh, planar: bool) -> Vec<Vec<usize>> {
    let threads = mesh.threads().iter().map(Vec::from);
    if planar {
        mesh.border_edges().map(Vec::from).chain(threads).collect()
    } else {
        mesh.triangles().into_iter().map(Vec::from).chain(threads).collect()
    }
}

impl Roster {
    /// Has the term compared with the scene again, after the rules or a member have changed.
    pub(super) fn revise(&mut self) {
        self.fits = None;
    }

    pub(super) fn names(&self) -> impl Iterator<Item = &str> {
        self.members.iter().map(|member| &*member.name).chain([PARTICLES])
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    /// Keeps the `pinches` of a step, and warns of the first between any objects.
    pub(super) fn report_pinches(&mut self, pinches: Vec<Pinch>) {
        for pinch in &pinches {
            if !self.warnings.iter().any(
                |it| matches!(it, ContactWarning::Pinched(known) if known.objects == pinch.objects),
            ) {
                self.warnings.push(ContactWarning::Pinched(pinch.clone()));
            }
        }
        self.pinches = pinches;
    }

    pub fn warn(&mut self, warning: ContactWarning) {
        if !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }
}

impl Simulation {
    /// Brings the term of contact up to date with the scene, and returns the one that it replaces.
    pub(crate) fn update_contact(&mut self) -> Option<Contacts> {
        let term = self
            .present_contacts()
            .and_then(|term| if let Cow::Owned(new) = term { Some(new) } else { None });
        self.roster.fits = Some(self.contact_inputs());
        let term = term?;
        self.roster.warnings.retain(|warning| !matches!(warning, ContactWarning::UnknownName(_)));
        let thick = term
            .world()
            .too_thick()
            .map(|it| ContactWarning::ThickerThanEdges(it.name.to_string()));
        let unknown = term.world().unknown_names().into_iter().map(ContactWarning::UnknownName);
        thick.chain(unknown).for_each(|warning| self.roster.warn(warning));
        self.roster.is_new = true;
        self.roster.term.replace(term)
    }

    /// The term for the scene as it is now, if contact is on. After an edit, comparing the scene with what the term
    /// was made of decides whether that is the one in hand.
    pub(crate) fn present_contacts(&self) -> Option<Cow<'_, Contacts>> {
        let (rules, old) =
            (self.roster.is_on.then(|| self.roster.rules.clone())?, self.contact_term());
        if old.is_some() && self.roster.fits == Some(self.contact_inputs()) {
            return old.map(Cow::Borrowed);
        }
        let mut world = self.world(rules);
        if self.roster.proxies == (self.roster.members.len(), true) {
            world.use_proxies();
        }
        Some(match old {
            Some(old) if *old.world() == world => Cow::Borrowed(old),
            old => Cow::Owned(Contacts::new(world, old)),
        })
    }

    /// The objects with their true shapes, under some `rules`.
    fn world(&self, rules: Contact) -> World {
        let members = self.roster.members.iter();
        let mut objects: Vec<Object> =
            members.map(|it| it.object(self.is_planar()).clone()).collect();
        self.roster
            .scripts
            .iter()
            .for_each(|script| objects[script.member].path = script.still_path());
        objects.insert(0, self.particles(&objects, self.contact_term()));
        World::new(&self.state.nodes, objects, rules, &self.joined())
    }

    /// Decides, once for each set of members, whether fine obstacles get proxies. They do not if anything starts within one.
    pub(super) fn choose_proxies(&mut self) {
        let count = self.roster.members.len();
        if !self.roster.is_on || self.roster.proxies.0 == count {
            return;
        }
        let mut world = self.world(self.roster.rules.clone());
        let is_clear = world.use_proxies() && {
            let obstacles = Vec::from_iter(self.roster.scripts.iter().map(Script::handle));
            let is_obstacle = |name: &str| obstacles.iter().any(|it| it.name() == name);
            let overlaps = find_overlaps(&Contacts::new(world, None), &self.state.nodes);
            !overlaps.iter().flat_map(|it| &it.parts).any(|part| is_obstacle(&part.object))
        };
        self.roster.proxies = (count, is_clear);
        self.roster.revise();
    }

    fn contact_inputs(&self) -> (Version, Version, usize) {
        (self.terms.model.version(), self.nodes().topology(), self.roster.members.len())
    }

    /// The object of the free nodes that the `others` leave.
    fn particles(&self, others: &[Object], old: Option<&Contacts>) -> Object {
        let mut loose: Vec<bool> =
            self.state.nodes.free_axes().iter().map(|axes| axes.contains(&true)).collect();
        for point in others.iter().flat_map(|object| object.mount.points()) {
            self.state.nodes.weights(*point).for_each(|(node, _)| loose[node] = false);
        }
        let loose = (0..loose.len()).filter(|&node| loose[node]);
        let is_same =
            |old: &&Object| old.mount.points().iter().copied().eq(loose.clone().map(Point::Node));
        let old = old.and_then(|old| old.world().objects().first()).filter(is_same).cloned();
        old.unwrap_or_else(|| {
            Collider::beads(loose, 0.0).named(PARTICLES).object(&self.state.nodes)
        })
    }

    /// The points that a term draws onto each other.
    fn joined(&self) -> Vec<[Point; 2]> {
        let seams = self.terms.elements::<Seam, _>().map(|seam| seam.ends);
        let joints = self.terms.elements::<Joint, _>().map(|joint| joint.ends);
        let springs = self.terms.elements::<Spring, _>().filter(|spring| spring.rest_length == 0.0);
        let all = seams.chain(joints).chain(springs.map(|spring| spring.ends));
        // The step will refuse a term that names a point that is not there.
        all.filter(|ends| ends.iter().all(|&end| self.state.nodes.position(end).is_ok())).collect()
    }

    #[doc(hidden)]
    pub fn is_planar(&self) -> bool {
        self.state.nodes.dimension() == 2
    }
}
