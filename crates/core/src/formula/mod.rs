//! Elements given as one formula, differentiated automatically with dual numbers.

mod field;
mod smooth;

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Sub};

use nalgebra::{Const, RealField, SMatrix, Vector3};

use crate::{BadValue, Blocks, Convexity, Element, Mat3, Nodes, Output, Point, Pose, Vec3};
use smooth::{Dual, FirstOrder, SecondOrder, Smooth};

/// The number type of a [`Formula`]: `f64`, or a number that carries derivatives along.
///
/// It has the functions of nalgebra's `RealField` (`sqrt`, `powi`, `exp`, `atan2`, ...), so its
/// vectors have `dot`, `cross` and `norm`. An `f64` can stand on the right of `+ - * /`, and
/// `T::from(0.5)` makes a constant.
pub trait Real:
    RealField
    + Copy
    + From<f64>
    + Add<f64, Output = Self>
    + Sub<f64, Output = Self>
    + Mul<f64, Output = Self>
    + Div<f64, Output = Self>
    + sealed::Sealed
{
    /// A constant vector.
    fn vector(constant: Vec3) -> Vector3<Self> {
        constant.map(<Self as From<f64>>::from)
    }
}

mod sealed {
    pub trait Sealed {}
}

impl sealed::Sealed for f64 {}
impl<D> sealed::Sealed for Smooth<D> {}
impl Real for f64 {}
#[doc(hidden)]
impl<D: Dual> Real for Smooth<D> {}

/// The energy of one element of `N` points as a single formula. Its derivatives are automatic
/// and exact.
///
/// Put such elements in an [`Elements`](crate::Elements) to make a term.
pub trait Formula<const N: usize>: Send + Sync + 'static {
    /// The term's name in reports and errors.
    const NAME: &'static str;

    /// The points whose positions [`energy`](Self::energy) receives.
    fn points(&self) -> [Point; N];

    /// The energy in J, from positions in m.
    fn energy<T: Real>(&self, x: &[Vector3<T>; N]) -> T;

    /// Checks the parameters.
    fn validate(&self, _nodes: &Nodes) -> Result<(), BadValue> {
        Ok(())
    }

    /// A copy, such as `Some(self.clone())`. A clone of a simulation shares its terms, and copies one when that has to change:
    /// in `term_mut`. Without a copy, that is an error while the term is shared.
    fn duplicate(&self) -> Option<Self>
    where
        Self: Sized,
    {
        None
    }
}

/// The kind of an [`Elements`](crate::Elements) term of [`Formula`] elements.
#[derive(Debug)]
pub enum ByFormula<const N: usize> {}

impl<E: Formula<N>, const N: usize> Element<ByFormula<N>> for E {
    const TERM_NAME: &'static str = E::NAME;
    const ARITY: usize = N;
    const TERM_CONVEXITY: Convexity = Convexity::Unknown;

    fn write_stencil(&self, points: &mut [Point]) {
        points.copy_from_slice(&self.points());
    }

    fn check_parameters(&self, nodes: &Nodes) -> Result<(), BadValue> {
        self.validate(nodes)
    }

    fn duplicate_element(&self) -> Option<Self> {
        self.duplicate()
    }

    fn write_energy(&self, pose: &Pose, e: usize, output: &mut Output) {
        let x = pose.corners(self.points()).positions();
        let gradient = || first_derivatives(&x, |x| [self.energy(x)]).map(|row| row.transpose());
        output.write(
            e,
            || self.energy(&x),
            gradient,
            || second_derivatives(&x, |x| self.energy(x)),
        );
    }
}

/// The derivatives of the `M` results of `formula` by each point.
pub(crate) fn first_derivatives<const N: usize, const M: usize>(
    x: &[Vec3; N],
    formula: impl Fn(&[Vector3<FirstOrder>; N]) -> [FirstOrder; M],
) -> [SMatrix<f64, M, 3>; N] {
    from_fn(|i| {
        let mut seeded = x.map(FirstOrder::vector);
        seeded[i] = seeded[i].map_with_location(|axis, _, x| Smooth(x.0.derivative(axis)));
        let slopes: [Vec3; M] =
            formula(&seeded).map(|result| result.0.eps.unwrap_generic(Const, Const));
        SMatrix::from_fn(|result, axis| slopes[result][axis])
    })
}

/// One pass for each pair of points: narrow duals, mostly zero, beat one dual as wide as the
/// whole element.
pub(crate) fn second_derivatives<const N: usize>(
    x: &[Vec3; N],
    formula: impl Fn(&[Vector3<SecondOrder>; N]) -> SecondOrder,
) -> Blocks<N> {
    let mut blocks = [[Mat3::zeros(); N]; N];
    for (i, j) in (0..N).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let mut seeded = x.map(SecondOrder::vector);
        seeded[i] = seeded[i].map_with_location(|axis, _, x| Smooth(x.0.derivative1(axis)));
        seeded[j] = seeded[j].map_with_location(|axis, _, x| Smooth(x.0.derivative2(axis)));
        let block: Mat3 = formula(&seeded).0.eps1eps2.unwrap_generic(Const, Const);
        blocks[j][i] = block.transpose();
        blocks[i][j] = block;
    }
    blocks
}
