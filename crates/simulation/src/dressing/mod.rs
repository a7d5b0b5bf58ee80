//! Putting garments on a body before a shot begins: sewing them, easing the body into its first pose, and letting them settle.

mod clearing;
mod sewing;

use std::ops::{ControlFlow, Range};

use crate::contact::Source;
use crate::internal::Internals;
use crate::{Axis, BadValue, ContactWarning, Drag, Gravity, Result, Simulation, StepError, Vec3};

/// The time at which the clock is held meanwhile, in s. All that follows keys has its first value then.
pub(crate) const DRESSING_TIME: f64 = -1.0;

/// The time between two looks at a garment, in s.
const FRAME: f64 = 0.02;

/// The drag that takes the swing out of a garment, in 1/s. That is about critical for a pendulum of its length.
const DRAG: f64 = 8.0;

/// The drag under which a cloth creeps to its rest shape with no snap, in 1/s. That is about critical for its waves of stretch.
const CREEP: f64 = 1e3;

/// A garment has settled once its root mean square speed is under this, in m/s. It is given so many seconds for that.
const SETTLED: f64 = 0.01;
const SETTLING: Range<f64> = 0.1..2.0;

/// The mean speed of the part of a body that eases furthest, in m/s, and the least and the most time that it takes, in s.
const EASING_SPEED: f64 = 1.0;
const EASING: [f64; 2] = [0.4, 10.0];

/// A garment all of which sinks by more than this as it settles, in m, is not where it was meant to be.
const SLIPPED: f64 = 0.2;

/// How far the dressing of a garment is. Each stage has the share of it that is done, from 0 to 1.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Dressing {
    /// Its seams are closing.
    Sewing(f64),
    /// It is going from the shape of its mesh to its rest shape, as far as the obstacles allow.
    Relaxing(f64),
    /// It is settling under its weight, which may end early.
    Settling(f64),
    /// The body is going from the pose of its mesh to the first of its animation.
    Easing(f64),
}

impl std::fmt::Display for Dressing {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let (stage, share) = match self {
            Self::Sewing(share) => ("sewing", share),
            Self::Relaxing(share) => ("relaxing", share),
            Self::Settling(share) => ("settling", share),
            Self::Easing(share) => ("easing into the first pose", share),
        };
        write!(f, "{stage}, {:.0}%", 100.0 * share)
    }
}

/// Sees how far dressing is, and cancels it by returning `Break`.
pub type DressingObserver<'a> = &'a mut dyn FnMut(Dressing) -> ControlFlow<()>;

/// # Dressing
impl Simulation {
    /// Lets all cloth settle on the obstacles before the clock starts, and leaves it at rest. Any obstacle that is
    /// [waiting](crate::Obstacle::waiting_at_rest) then eases into the first pose of its animation, and the cloth settles again.
    ///
    /// All other nodes stand still meanwhile, and keep their velocities. After an error the simulation is as it was.
    pub fn dress(&mut self) -> Result<()> {
        self.dress_observed(|_| ControlFlow::Continue(()))
    }

    /// The same with an `observer`. If that returns `Break`, it ends with [`StepError::Cancelled`].
    pub fn dress_observed(
        &mut self,
        mut observer: impl FnMut(Dressing) -> ControlFlow<()>,
    ) -> Result<()> {
        let garments = Vec::from_iter(self.cloths.iter().map(|cloth| cloth.nodes()));
        self.dress_nodes(&garments, &mut observer).map(drop)
    }

    /// Lets all cloth creep to its [rest shape](crate::Cloth::rest_shape) before the clock starts, with no weight. A stretched
    /// mesh would otherwise snap together in the first frame. All else is as in [`dress`](Self::dress).
    pub fn relax(&mut self) -> Result<()> {
        let garments = Vec::from_iter(self.cloths.iter().map(|cloth| cloth.nodes()));
        self.relax_nodes(&garments, &mut |_| ControlFlow::Continue(()))
    }

    pub(crate) fn relax_nodes(
        &mut self,
        garments: &[Range<usize>],
        observer: DressingObserver,
    ) -> Result<()> {
        let weight: Vec3 = self.terms::<Gravity>().map(|(_, it)| it.acceleration).sum();
        self.before_the_clock(garments, CREEP, |sim| {
            let lift = sim.add(Gravity::new(-weight))?;
            let outcome = sim.settle(garments, Dressing::Relaxing, observer);
            sim.remove(lift).and(outcome)
        })
    }

    /// Dresses the nodes of some `garments`, and returns the positions that all nodes had before any obstacle eased.
    pub(crate) fn dress_nodes(
        &mut self,
        garments: &[Range<usize>],
        observer: DressingObserver,
    ) -> Result<Vec<Vec3>> {
        self.before_the_clock(garments, DRAG, |sim| sim.settle_and_ease(garments, observer))
    }

    /// Does some `work` in which only some `garments` move, under a `drag`, and sets the clock and the velocities back.
    fn before_the_clock<T>(
        &mut self,
        garments: &[Range<usize>],
        drag: f64,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        BadValue::require(
            self.time() == 0.0,
            "the time (s)",
            self.time(),
            "zero: dress before the first step",
        )
        .map_err(|problem| problem.of("dress"))?;
        let (before, nodes) = (self.checkpoint(), self.state.nodes.clone());
        let eases = Vec::from_iter(self.roster.scripts.iter().map(|script| script.ease));
        let is_worn = |node: &usize| garments.iter().any(|garment| garment.contains(node));
        for node in 0..nodes.len() {
            match is_worn(&node) {
                true => self.state.nodes.set_velocity(node, Vec3::zeros())?,
                false => self.state.nodes.fix(node)?,
            }
        }
        let drag = self.add(Drag::new(drag))?;
        let outcome = work(self);
        self.remove(drag)?;
        self.state.time = 0.0;
        if outcome.is_err() {
            self.roster.scripts.iter_mut().zip(eases).for_each(|(script, ease)| script.ease = ease);
            return self.restore(&before).and(outcome);
        }
        for (node, free) in nodes.free_axes().iter().enumerate() {
            self.state.nodes.release(node)?;
            let mut held = Axis::ALL.into_iter().filter(|&axis| !free[axis as usize]);
            held.try_for_each(|axis| self.state.nodes.fix_axis(node, axis))?;
            self.state.nodes.set_velocity(node, nodes.velocities()[node])?;
        }
        self.set_out();
        outcome
    }

    fn settle_and_ease(
        &mut self,
        garments: &[Range<usize>],
        observer: DressingObserver,
    ) -> Result<Vec<Vec3>> {
        let before = self.nodes().positions().to_vec();
        self.settle(garments, Dressing::Settling, observer)?;
        let cloths =
            self.roster.members.iter().filter(|member| matches!(member.source, Source::Cloth(..)));
        let fall = |node: usize| {
            (before[node] - self.nodes().positions()[node])[self.nodes().dimension() - 1]
        };
        let least_falls =
            self.cloths.iter().map(|cloth| cloth.nodes().map(fall).reduce(f64::min).unwrap_or(0.0));
        let drops = cloths.map(|it| it.name.to_string()).zip(least_falls);
        for (garment, drop) in Vec::from_iter(drops.filter(|it| it.1 > SLIPPED)) {
            self.roster.warn(ContactWarning::Slipped(garment, drop));
        }

        let at_rest = self.nodes().positions().to_vec();
        let way = self
            .roster
            .scripts
            .iter()
            .try_fold(0.0, |most, it| it.way_to_ease().map(|way| way.max(most)))?;
        let frames = ((way / EASING_SPEED).clamp(EASING[0], EASING[1]) / FRAME).ceil();
        for share in (1..=frames as usize).map(|frame| frame as f64 / frames).filter(|_| way > 0.0)
        {
            let eased = share * share * (3.0 - 2.0 * share);
            self.roster.scripts.iter_mut().for_each(|script| script.ease = script.ease.max(eased));
            self.state.time = DRESSING_TIME;
            self.pass_frame(Dressing::Easing(share), observer)?;
        }
        if way > 0.0 {
            self.settle(garments, Dressing::Settling, observer)?;
        }
        Ok(at_rest)
    }

    fn settle(
        &mut self,
        garments: &[Range<usize>],
        stage: fn(f64) -> Dressing,
        observer: DressingObserver,
    ) -> Result<()> {
        for time in (1..).map(|frame| f64::from(frame) * FRAME).take_while(|&it| it <= SETTLING.end)
        {
            let before = self.nodes().positions().to_vec();
            self.state.time = DRESSING_TIME;
            self.pass_frame(stage(time / SETTLING.end), observer)?;
            let has_settled = |garment: &Range<usize>| {
                let moves = garment
                    .clone()
                    .map(|node| (self.nodes().positions()[node] - before[node]).norm_squared());
                moves.sum::<f64>() <= garment.len() as f64 * (SETTLED * FRAME).powi(2)
            };
            if time >= SETTLING.start && garments.iter().all(has_settled) {
                break;
            }
        }
        Ok(())
    }

    /// Lets one frame of a `stage` pass.
    fn pass_frame(&mut self, stage: Dressing, observer: DressingObserver) -> Result<()> {
        if observer(stage).is_break() {
            return Err(StepError::Cancelled.into());
        }
        self.advance_observed(FRAME, |_| observer(stage)).map(drop)
    }
}
