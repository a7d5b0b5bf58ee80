//! GMRES (Saad and Schultz 1986) for a matrix that may be indefinite and unsymmetric, with a positive definite preconditioner `P`.
//!
//! It minimises `rᵀ P⁻¹ r`, as conjugate gradients nearly do. That is an energy, which weighs stiff and soft motions fairly.

use tautcloth_core::{DofVector, Solve};

use crate::integrator::combine;

/// The most directions that are kept, and the most times that it starts again from the true residual.
const MOST_DIRECTIONS: usize = 150;
const MOST_RESTARTS: usize = 6;

/// Solves `A x = load`, to a `tolerance` on the residual's share of the load, and returns `x` with the share that is left.
pub(super) fn solve(
    load: &DofVector,
    tolerance: f64,
    mut multiply: impl FnMut(&DofVector) -> DofVector,
    precondition: Solve,
) -> (DofVector, f64) {
    // A force of unit length, the move `P⁻¹` of that, and the length that the force had.
    let mut normalise = |force: DofVector| {
        let mut way = force.clone();
        precondition(&mut way);
        let length = force.dot(&way).abs().sqrt();
        ([combine([(length.recip(), &force)]), combine([(-length.recip(), &way)])], length)
    };
    let (mut x, (mut first, whole)) = (combine([(0.0, load)]), normalise(load.clone()));
    let mut left = whole;
    for _ in (0..MOST_RESTARTS).take_while(|_| whole > 0.0) {
        let (mut basis, mut problem) = (vec![first], LeastSquares::new(left));
        while problem.residual() > tolerance * whole && basis.len() <= MOST_DIRECTIONS {
            let mut force = multiply(&basis[basis.len() - 1][1]);
            let mut column = Vec::from_iter(basis.iter().map(|[other, way]| {
                let share = force.dot(way);
                force.axpby(1.0, -share, other);
                share
            }));
            let (next, length) = normalise(force);
            column.push(length);
            problem.add(column);
            basis.push(next);
        }
        basis.iter().zip(problem.solution()).for_each(|([_, way], share)| x.axpby(1.0, share, way));
        left = problem.residual();
        if left <= tolerance * whole || left.is_nan() {
            break;
        }
        (first, left) = normalise(combine([(1.0, load), (-1.0, &multiply(&x))]));
    }
    (x, if whole == 0.0 { 0.0 } else { left / whole })
}

/// The least of `|H y - β e₁|` for a Hessenberg matrix that grows by columns, kept triangular by Givens rotations.
struct LeastSquares {
    columns: Vec<Vec<f64>>,
    /// The cosine and the sine of each.
    rotations: Vec<[f64; 2]>,
    right: Vec<f64>,
}

impl LeastSquares {
    fn new(beta: f64) -> Self {
        Self { columns: Vec::new(), rotations: Vec::new(), right: vec![beta] }
    }

    fn add(&mut self, mut column: Vec<f64>) {
        let rotate = |pair: &mut [f64], [cos, sin]: [f64; 2]| {
            (pair[0], pair[1]) = (cos * pair[0] + sin * pair[1], cos * pair[1] - sin * pair[0]);
        };
        let last = self.columns.len();
        (0..last).for_each(|row| rotate(&mut column[row..], self.rotations[row]));
        let length = column[last].hypot(column[last + 1]);
        let rotation = [column[last] / length, column[last + 1] / length];
        self.right.push(0.0);
        rotate(&mut column[last..], rotation);
        rotate(&mut self.right[last..], rotation);
        self.rotations.push(rotation);
        self.columns.push(column);
    }

    fn residual(&self) -> f64 {
        self.right[self.columns.len()].abs()
    }

    fn solution(&self) -> Vec<f64> {
        let mut shares = self.right[..self.columns.len()].to_vec();
        for (last, column) in self.columns.iter().enumerate().rev() {
            shares[last] /= column[last];
            (0..last).for_each(|row| shares[row] -= column[row] * shares[last]);
        }
        shares
    }
}
