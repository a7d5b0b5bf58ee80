//! What the sizes of recent steps say about the matrix, and the remedy for each fault.

use super::search::Stride;

/// A step size under this shows that the linear model holds for only a small part of the move.
const SHORT: f64 = 0.1;

/// How many times smaller the damping becomes after a full step.
const RELIEF: f64 = 4.0;

#[derive(Default)]
pub(super) struct Pace {
    damping: f64,
    lengthened_in_a_row: usize,
}

impl Pace {
    /// How many more times its inertia to give each node in the matrix.
    ///
    /// In a long step inertia is slight, and the direction overshoots so far that no search can
    /// use it. More inertia gives the direction of a shorter step, which the model does cover.
    pub fn damping(&self) -> f64 {
        self.damping
    }

    /// Whether the matrix is so much too stiff that the search keeps having to go further.
    pub fn is_crawling(&self) -> bool {
        self.damping == 0.0 && self.lengthened_in_a_row >= 2
    }

    /// Takes in the last step size, and whether its move was already `small`.
    pub fn learn(&mut self, stride: Stride, small: bool) {
        let step_size = stride.size;
        self.lengthened_in_a_row = if step_size > 1.0 { self.lengthened_in_a_row + 1 } else { 0 };
        // What a roving term finds in the way is in the next matrix, and is no fault of this one.
        let share = step_size / stride.room;
        if share < SHORT {
            self.damping += (1.0 + self.damping) / share;
        } else if share >= 1.0 {
            self.damping /= RELIEF;
        }
        // Only an undamped move can show that the step has converged, or that it is stuck.
        if small || step_size == 0.0 || self.damping < 1.0 {
            self.damping = 0.0;
        }
    }
}
