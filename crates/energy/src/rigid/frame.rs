//! A rigid body as four equal masses, held rigid.
//!
//! They sit at `centre ± b₁ ± b₂ ± b₃` with an even number of minus signs, where the arm `bᵢ` lies
//! along a principal axis and its length `rᵢ` is the spread of the mass along it. That gives the
//! body's mass, centre and inertia exactly, so gyroscopic motion needs no code, and any point of
//! the body is a blend of the four. The strain is `bᵢ·bⱼ` less its value at rest, scaled to a length.

use std::array::from_fn;

use nalgebra::{Matrix6x3, Vector6};
use tautcloth_core::{
    Blocks, ByLaw, Corners, Elastic, Elements, Error, Law, Mat3, Nodes, Point, Strain, Vec3,
};

use crate::Hooke;

/// The most that a body may turn in one step, in rad. At π it would seem to turn backward.
const MOST_TURN: f64 = 1.0;

/// The pairs of arms whose products make the strain.
const PAIRS: [(usize, usize); 6] = [(0, 0), (1, 1), (2, 2), (0, 1), (1, 2), (2, 0)];

/// The four nodes of a body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    /// The first of them.
    pub first: usize,
    /// The lengths of the arms, in m.
    pub radii: Vec3,
}

impl Frame {
    /// The signs of the arms at each node.
    pub const SIGNS: [Vec3; 4] = [
        Vec3::new(1.0, 1.0, 1.0),
        Vec3::new(1.0, -1.0, -1.0),
        Vec3::new(-1.0, 1.0, -1.0),
        Vec3::new(-1.0, -1.0, 1.0),
    ];

    /// Its nodes.
    pub fn points(&self) -> [Point; 4] {
        from_fn(|node| Point::Node(self.first + node))
    }

    /// The blend for the point at `offset` (m) from the centre along the principal axes.
    pub fn weights(&self, offset: Vec3) -> [(usize, f64); 4] {
        let scaled = offset.component_div(&self.radii);
        from_fn(|node| (self.first + node, 0.25 * (1.0 + Self::SIGNS[node].dot(&scaled))))
    }

    /// The principal axes, as the columns of a rotation.
    pub fn axes(&self, nodes: &Nodes) -> Result<Mat3, Error> {
        let arms = arms(&nodes.corners(self.points())?);
        // The shortest arm has the fewest good digits, so it follows from the others.
        let long = self.radii.imax();
        let [next, last] = [(long + 1) % 3, (long + 2) % 3];
        let mut axes = [arms[long].normalize(); 3];
        if self.radii[next] >= self.radii[last] {
            axes[last] = axes[long].cross(&arms[next]).normalize();
            axes[next] = axes[last].cross(&axes[long]);
        } else {
            axes[next] = arms[last].cross(&axes[long]).normalize();
            axes[last] = axes[long].cross(&axes[next]);
        }
        Ok(Mat3::from_columns(&axes))
    }

    /// The principal moments of inertia per mass, in m².
    pub fn gyration(&self) -> Vec3 {
        Vec3::from_fn(|axis, _| {
            self.radii[(axis + 1) % 3].powi(2) + self.radii[(axis + 2) % 3].powi(2)
        })
    }

    /// The angular momentum about the centre per mass, in m²/s.
    pub fn swirl(&self, nodes: &Nodes) -> Result<Vec3, Error> {
        let (arms, mut swirl) = (arms(&nodes.corners(self.points())?), Vec3::zeros());
        for (point, signs) in self.points().into_iter().zip(Self::SIGNS) {
            let relative = nodes.velocity(point)? - nodes.velocity(self.first)?;
            swirl += 0.25 * (Mat3::from_columns(&arms) * signs).cross(&relative);
        }
        Ok(swirl)
    }

    /// The angular velocity, in rad/s.
    pub fn spin(&self, nodes: &Nodes) -> Result<Vec3, Error> {
        let axes = self.axes(nodes)?;
        Ok(axes * axes.tr_mul(&self.swirl(nodes)?).component_div(&self.gyration()))
    }

    /// What makes the product of two arms a length with a slope of about 1.
    fn scale(&self, (i, j): (usize, usize)) -> f64 {
        1.0 / (self.radii[i] + self.radii[j])
    }

    /// The stress as a tensor over the arms.
    fn tensor(&self, stress: &Vector6<f64>) -> Mat3 {
        let mut tensor = Mat3::zeros();
        PAIRS
            .iter()
            .zip(stress)
            .for_each(|(&pair, stress)| tensor[pair] = stress * self.scale(pair));
        tensor + tensor.transpose()
    }
}

fn arms(at: &Corners<4>) -> [Vec3; 3] {
    from_fn(|axis| (1..4).map(|node| 0.25 * Frame::SIGNS[node][axis] * at.span(0, node)).sum())
}

fn blocks(tensor: Mat3) -> Blocks<4> {
    let block =
        |left: Vec3, right: Vec3| Mat3::from_diagonal_element(left.dot(&(tensor * right)) / 16.0);
    Frame::SIGNS.map(|left| Frame::SIGNS.map(|right| block(left, right)))
}

impl Strain<4, 6> for Frame {
    fn measure(&self, at: &Corners<4>) -> Vector6<f64> {
        let arms = arms(at);
        let at_rest = |i: usize, j: usize| if i == j { self.radii[i].powi(2) } else { 0.0 };
        PAIRS.map(|(i, j)| (arms[i].dot(&arms[j]) - at_rest(i, j)) * self.scale((i, j))).into()
    }

    fn jacobian(&self, at: &Corners<4>) -> [Matrix6x3<f64>; 4] {
        let arms = arms(at);
        Self::SIGNS.map(|signs| {
            let row = |(i, j): (usize, usize)| {
                0.25 * self.scale((i, j)) * (signs[i] * arms[j] + signs[j] * arms[i])
            };
            Matrix6x3::from_rows(&PAIRS.map(|pair| row(pair).transpose()))
        })
    }

    fn curvature(&self, _: &Corners<4>, stress: &Vector6<f64>) -> Blocks<4> {
        blocks(self.tensor(stress))
    }

    /// The principal stresses that are tensions.
    fn convex_curvature(&self, _: &Corners<4>, stress: &Vector6<f64>) -> Blocks<4> {
        let tensions =
            self.tensor(stress).try_symmetric_eigen(f64::EPSILON, 100).map(|mut eigen| {
                eigen.eigenvalues.apply(|value| *value = value.max(0.0));
                eigen.recompose()
            });
        blocks(tensions.unwrap_or_default())
    }
}

/// A term that holds bodies rigid.
pub type Rigids = Elements<Rigid, ByLaw<4, 6>>;

/// What holds the four nodes of a body rigid.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Rigid {
    frame: Frame,
    stress: [f64; 6],
}

impl Rigid {
    #[doc(hidden)]
    pub fn new(frame: Frame) -> Self {
        Self { frame, stress: [0.0; 6] }
    }
}

impl Elastic<4, 6> for Rigid {
    const NAME: &'static str = "body";
    const RIGID: bool = true;

    fn points(&self) -> [Point; 4] {
        self.frame.points()
    }

    fn strain(&self) -> impl Strain<4, 6> {
        self.frame
    }

    fn law(&self) -> impl Law<6> {
        Hooke::new(0.0).with_prestress(self.stress)
    }

    /// The shortest arm, as far as the rounding of the longest allows.
    fn rigid_length(&self) -> f64 {
        self.frame.radii.min().max(1e-3 * self.frame.radii.max())
    }

    fn longest_step(&self, nodes: &Nodes) -> f64 {
        self.frame.spin(nodes).map_or(f64::INFINITY, |spin| MOST_TURN / spin.norm())
    }

    fn memory(&self) -> &[f64] {
        &self.stress
    }

    fn memory_mut(&mut self) -> &mut [f64] {
        &mut self.stress
    }

    fn duplicate(&self) -> Option<Self> {
        Some(*self)
    }
}
