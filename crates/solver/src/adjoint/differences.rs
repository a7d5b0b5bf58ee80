//! The Jacobians of forces that have no potential, such as wind and friction, by central differences within each element.
//!
//! Such a term gives Newton's method only a rough symmetric matrix. The differences need no more of it than its forces.

use rayon::prelude::*;
use tautcloth_core::{
    Buffers, DofVector, Input, Mat3, Nodes, Point, Pose, Pullback, Settled, StageContext, Term,
    Vec3, Want, extent,
};

/// The share of its scale by which an input is moved. Truncation and rounding then both leave under 1e-9.
const STEP: f64 = 1e-6;

/// The same for contact, whose scales are so small beside the positions and velocities that those round more.
const CONTACT_STEP: f64 = 1e-4;

/// The inputs in the order of a [`Block`]'s matrices.
const INPUTS: [Input; 3] = [Input::Displacement, Input::Start, Input::Velocity];

/// The derivatives of one output by the inputs at a point.
struct Block {
    /// The index of the output's multiplier.
    of: usize,
    by: Point,
    slopes: [Mat3; 3],
}

#[derive(Default)]
pub(super) struct Differences(Vec<Vec<Block>>);

/// A function of the pose for each element of a term.
struct Function<'a> {
    term: &'a dyn Term,
    /// Writes the outputs of an element as the gradients of the buffers.
    evaluate: &'a (dyn Fn(usize, &Pose, &mut Buffers) + Sync),
    /// The index of the multiplier of each output of an element with these points.
    outputs: &'a (dyn Fn(usize, &[Point]) -> Vec<usize> + Sync),
    /// The moves for an element with these points, or zero for one that would change nothing: of the position, of the velocity,
    /// and of the displacement, each with the other two held.
    steps: &'a (dyn Fn(&[Point]) -> [f64; 3] + Sync),
}

impl Differences {
    /// Adds those of the gradient of a `term`, at the lagged configuration of a `context`.
    pub fn add_term(&mut self, term: &dyn Term, nodes: &Nodes, context: &StageContext) {
        let (pose, whole) = (context.pose(nodes), extent(nodes.positions().iter().copied()));
        self.add_gradient(term, nodes, context, &|points| {
            let own = extent(points.iter().map(|&point| pose.position(point)));
            let size = [own, whole].into_iter().find(|&size| size > 0.0).unwrap_or(1.0);
            let speed =
                points.iter().map(|&point| pose.velocity(point).amax()).fold(size, f64::max);
            [size, speed, size].map(|scale| STEP * scale)
        });
    }

    /// The same for `contact`.
    pub fn add_contact(&mut self, contact: &dyn Settled, nodes: &Nodes, context: &StageContext) {
        self.add_gradient(contact, nodes, context, &|_| steps_of(contact, context));
    }

    /// Those of the holds that `contact` leaves, where their `weights` are not zero. Each has the index of its pair.
    pub fn of_holds(
        contact: &dyn Settled,
        weights: &[Vec3],
        nodes: &Nodes,
        context: &StageContext,
    ) -> Self {
        let function = Function {
            term: contact,
            evaluate: &|element, pose, buffers| {
                buffers.gradients = vec![contact.next_hold(element, pose)]
            },
            outputs: &|element, _| {
                Vec::from_iter((weights[element] != Vec3::zeros()).then_some(element))
            },
            steps: &|_| steps_of(contact, context),
        };
        Self(function.blocks(nodes, context))
    }

    fn add_gradient(
        &mut self,
        term: &dyn Term,
        nodes: &Nodes,
        context: &StageContext,
        steps: &(dyn Fn(&[Point]) -> [f64; 3] + Sync),
    ) {
        let function = Function {
            term,
            evaluate: &|element, pose, buffers| {
                buffers.evaluate(term, pose, element..element + 1, Want::GRADIENT)
            },
            outputs: &|_, points| {
                points.iter().map(|&point| DofVector::index_of(nodes, point)).collect()
            },
            steps,
        };
        self.0.extend(function.blocks(nodes, context));
    }

    /// Adds the derivatives of the outputs times some `multipliers`: by the displacement, and if `all` are wanted, by the rest.
    pub fn pull_back(&self, multipliers: &[Vec3], all: bool, add: Pullback) {
        for Block { of, by, slopes } in self.0.iter().flatten() {
            for (input, slopes) in INPUTS.into_iter().zip(slopes).take(if all { 3 } else { 1 }) {
                add(input, *by, slopes.tr_mul(&multipliers[*of]));
            }
        }
    }
}

/// Friction reads the velocities, or in statics the displacements.
fn steps_of(contact: &dyn Settled, context: &StageContext) -> [f64; 3] {
    let [length, slip] = contact.scales().map(|scale| CONTACT_STEP * scale);
    if context.rate > 0.0 { [length, slip, 0.0] } else { [length, 0.0, slip] }
}

impl Function<'_> {
    fn blocks(&self, nodes: &Nodes, context: &StageContext) -> Vec<Vec<Block>> {
        let (chunks, rate) = (
            (0..self.term.element_count(nodes)).into_par_iter().chunks(crate::pool::GRAIN / 4),
            context.rate,
        );
        let blocks = chunks.map(|elements| {
            let (mut probe, mut blocks) = (
                Probe {
                    function: self,
                    nodes,
                    context: context.clone(),
                    buffers: Buffers::default(),
                },
                Vec::new(),
            );
            for element in elements {
                let points = self.term.points_of(element);
                let (outputs, [length, speed, way]) =
                    ((self.outputs)(element, &points), (self.steps)(&points));
                for &by in
                    points.iter().filter(|&&point| !(outputs.is_empty() || nodes.is_anchor(point)))
                {
                    let moves = [
                        ([1.0, 0.0, 0.0], length),
                        ([0.0, 1.0, 0.0], speed),
                        ([-1.0, -rate, 1.0], way),
                    ];
                    let [position, velocity, displacement] =
                        moves.map(|(shares, step)| probe.slopes(element, by, shares, step));
                    blocks.extend(outputs.iter().enumerate().map(|(at, &of)| Block {
                        of,
                        by,
                        slopes: [
                            position[at] + rate * velocity[at] + displacement[at],
                            position[at],
                            velocity[at],
                        ],
                    }));
                }
            }
            blocks
        });
        blocks.collect()
    }
}

/// A function with a context of its own to disturb.
struct Probe<'a> {
    function: &'a Function<'a>,
    nodes: &'a Nodes,
    context: StageContext,
    buffers: Buffers,
}

impl Probe<'_> {
    /// The Jacobian of each output of an `element`, for a move of the start, the velocity and the displacement of one `point` by
    /// these `shares`.
    fn slopes(&mut self, element: usize, point: Point, shares: [f64; 3], step: f64) -> Vec<Mat3> {
        let (index, mut slopes) = (
            DofVector::index_of(self.nodes, point),
            vec![Mat3::zeros(); self.function.term.arity()],
        );
        let kept = self.inputs(index).map(|input| *input);
        for (axis, step) in
            (0..3).filter(|_| step > 0.0).flat_map(|axis| [(axis, step), (axis, -step)])
        {
            for ((input, kept), share) in self.inputs(index).into_iter().zip(kept).zip(shares) {
                *input = kept + Vec3::ith(axis, share * step);
            }
            (self.function.evaluate)(element, &self.context.pose(self.nodes), &mut self.buffers);
            for (slopes, output) in slopes.iter_mut().zip(&self.buffers.gradients) {
                slopes.column_mut(axis).axpy(0.5 / step, output, 1.0);
            }
        }
        self.inputs(index).into_iter().zip(kept).for_each(|(input, kept)| *input = kept);
        slopes
    }

    fn inputs(&mut self, index: usize) -> [&mut Vec3; 3] {
        let StageContext { start, velocity, lagged, .. } = &mut self.context;
        [&mut start[index], &mut velocity[index], &mut lagged[index]]
    }
}
