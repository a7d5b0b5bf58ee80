//! All that affects a simulation's later bits, and the fingerprint of the scene that it belongs to.

use tautcloth_core::{NodeState, Record, record};

use super::{Checkpoint, VERSION, malformed, refusal};
use crate::contact::SavedContact;
use crate::{Result, Simulation};

pub(super) struct State {
    /// What the scene is made of: each part in words, with a checksum of its details.
    pub fingerprint: Vec<(String, u32)>,
    pub nodes: NodeState,
    pub terms: Vec<Vec<f64>>,
    pub stepper: Vec<u8>,
    pub contact: SavedContact,
}

/// The parts of a fingerprint before those of the terms, and the one among them that counts anchors and blends.
pub(super) const HEAD_PARTS: usize = 3;
pub(super) const PLACES_PART: usize = 1;

record!(State { fingerprint, nodes, terms, stepper, contact });

/// # Checkpoints
impl Simulation {
    /// The state of the simulation: the nodes, the clock, the last step, carried stress, friction, ignored overlaps,
    /// where the obstacles are, and what each term [saves](crate::Term::save), such as plastic strain.
    pub fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            version: VERSION,
            simulation: self.snapshot().to_record(),
            scene: None,
            recorder: None,
        }
    }

    /// Goes to a `checkpoint`, from which it continues bit for bit as the original did.
    ///
    /// It must have the same nodes, masses, elements and colliders, or the checkpoint is refused and nothing
    /// changes. Settings and parameters, such as stiffnesses and the targets of pins, stay as they are.
    pub fn restore(&mut self, checkpoint: &Checkpoint) -> Result<()> {
        let lacking = match checkpoint.version {
            1 => SavedContact::lacking_in_format_1(&self.roster),
            _ => Vec::new(),
        };
        let mut state = State::from_record(&[&checkpoint.simulation[..], &lacking].concat())
            .ok_or_else(malformed)?;
        if checkpoint.version == 1 {
            self.upgrade_from_1(&mut state, &self.snapshot());
        }
        require_same(&state.fingerprint, &self.fingerprint())?;
        let before = self.snapshot();
        self.terms.model.unshare_state()?;
        self.set_state(state).ok_or_else(|| {
            self.set_state(before);
            malformed()
        })
    }

    fn snapshot(&self) -> State {
        State {
            fingerprint: self.fingerprint(),
            nodes: self.state.nodes.state(),
            terms: self.terms.model.save(),
            stepper: self.state.save(),
            contact: self.save_contact(),
        }
    }

    fn set_state(&mut self, state: State) -> Option<()> {
        self.state.nodes.set_state(state.nodes)?;
        self.state = tautcloth_solver::State::restored(self.state.nodes.clone(), &state.stepper)?;
        self.terms.model.restore(&state.terms);
        self.restore_contact(state.contact)
    }

    fn fingerprint(&self) -> Vec<(String, u32)> {
        let (nodes, count) = (&self.state.nodes, self.state.nodes.len());
        // Single precision forgives another platform's rounding.
        let masses: Vec<u32> = nodes.masses().iter().map(|&mass| (mass as f32).to_bits()).collect();
        let mut parts = vec![
            (format!("{count} nodes in {}D", nodes.dimension()), 0),
            (format!("{} anchors and blends", nodes.places().len()), 0),
            ("masses".into(), crc32fast::hash(&masses.to_record())),
        ];
        for term in self.terms.iter() {
            let mut points = Vec::new();
            term.stencils(nodes, &mut points);
            let words = format!("{} elements of term {:?}", term.element_count(nodes), term.name());
            parts.push((words, crc32fast::hash(&points.to_record())));
        }
        let colliders = self.colliders().into_iter();
        parts.extend(
            colliders.map(|(name, count)| (format!("{count} colliding vertices of {name:?}"), 0)),
        );
        parts.push(("nothing more".into(), 0));
        parts
    }
}

fn require_same(theirs: &[(String, u32)], ours: &[(String, u32)]) -> Result<()> {
    let difference = match theirs.iter().zip(ours).find(|(a, b)| a != b) {
        Some(((a, _), (b, _))) if a == b => format!("its {b} differ from this one's"),
        Some(((a, _), (b, _))) => {
            format!("it has {} where this one has {b}", a.replace(char::is_control, " "))
        }
        None if theirs.len() == ours.len() => return Ok(()),
        None => return Err(malformed()),
    };
    Err(refusal(format!("it is another scene's: {difference}; build the scene as it was")))
}
