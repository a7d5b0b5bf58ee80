//! A body that is in a simulation: its motion, and the points and terms that attach to it.

use std::ops::Range;
use std::sync::Arc;

use nalgebra::Rotation3;
use tautcloth_energy::{Frame, Rigids, Solid};

use crate::{
    BadValue, BodyDrag, BodyDrags, Coordinates, Error, Handle, Liquid, Mat3, Mesh, Nodes, Point,
    Result, Simulation, Vec3, WetBodies, WetBody,
};

/// Names a rigid body in the simulation that it was added to.
///
/// A spring, pin, rod, joint or force at one of its [`point`](Self::point)s gives it a torque.
#[derive(Clone, Debug)]
pub struct BodyHandle {
    pub(crate) placed: Arc<PlacedBody>,
}

/// What a simulation knows about a body.
#[derive(Debug)]
pub(crate) struct PlacedBody {
    pub frame: Frame,
    pub centre: Point,
    pub term: Handle<Rigids>,
    pub solid: Arc<Solid>,
    /// In its own coordinates.
    pub mesh: Mesh,
    pub triangles: Arc<[[usize; 3]]>,
    /// Its radius, if it is a ball.
    pub ball: Option<f64>,
}

impl PlacedBody {
    /// Its four nodes, in its own coordinates.
    pub fn nodes_at_rest(&self) -> [Vec3; 4] {
        let Solid { centre, axes, radii, .. } = *self.solid;
        Frame::SIGNS.map(|signs| centre + axes * radii.component_mul(&signs))
    }
}

/// # Attaching to it
impl BodyHandle {
    /// Its centre of mass, as a point.
    pub fn centre(&self) -> Point {
        self.placed.centre
    }

    /// Adds a point that moves with it, at `position` (m) in its own coordinates.
    pub fn point(&self, sim: &mut Simulation, position: impl Coordinates) -> Result<Point> {
        let (PlacedBody { frame, solid, .. }, position) = (&*self.placed, position.into_vec3());
        self.scene(sim)?;
        BadValue::vector("position (m)", position, 3).map_err(|bad| bad.of("point of a body"))?;
        Ok(sim
            .state
            .nodes
            .add_blend(&frame.weights(solid.axes.tr_mul(&(position - solid.centre))))?)
    }

    /// Adds a point that moves with it, and is now at `position` (m) in the world.
    pub fn point_at(&self, sim: &mut Simulation, position: impl Coordinates) -> Result<Point> {
        let offset = self.rotation(sim)?.inverse() * (position.into_vec3() - self.position(sim)?);
        self.point(sim, self.placed.solid.centre + offset)
    }

    /// A term for its buoyancy in `liquid`.
    pub fn buoyancy(&self, liquid: Liquid) -> WetBodies {
        WetBodies::new([WetBody::new(self.placed.frame, Arc::clone(&self.placed.solid), liquid)])
    }

    /// A term for drag on its travel, `linear` in N s/m, and on its spin, `angular` in N m s/rad.
    pub fn drag(&self, linear: f64, angular: f64) -> BodyDrags {
        BodyDrags::new([BodyDrag::new(self.placed.frame, linear, angular)])
    }

    /// The four nodes inside it that carry its mass. Fixing them fixes the body.
    pub fn nodes(&self) -> Range<usize> {
        self.placed.frame.first..self.placed.frame.first + 4
    }
}

/// # Its motion
impl BodyHandle {
    /// Where its centre of mass is, in m.
    pub fn position(&self, sim: &Simulation) -> Result<Vec3> {
        Ok(self.scene(sim)?.position(self.centre())?)
    }

    /// The rotation that takes its own axes to those of the world.
    pub fn rotation(&self, sim: &Simulation) -> Result<Rotation3<f64>> {
        let axes = self.placed.frame.axes(self.scene(sim)?)?;
        Ok(Rotation3::from_matrix_unchecked(axes * self.placed.solid.axes.transpose()))
    }

    /// The velocity of its centre of mass, in m/s.
    pub fn velocity(&self, sim: &Simulation) -> Result<Vec3> {
        Ok(self.scene(sim)?.velocity(self.centre())?)
    }

    /// In rad/s, about the axes of the world.
    pub fn angular_velocity(&self, sim: &Simulation) -> Result<Vec3> {
        Ok(self.placed.frame.spin(self.scene(sim)?)?)
    }

    /// About its centre of mass in kg m²/s, in the axes of the world.
    pub fn angular_momentum(&self, sim: &Simulation) -> Result<Vec3> {
        Ok(self.mass(sim)? * self.placed.frame.swirl(&sim.state.nodes)?)
    }

    /// Sets the `velocity` (m/s) of its centre of mass and its `angular_velocity` (rad/s).
    pub fn set_motion(
        &self,
        sim: &mut Simulation,
        velocity: impl Coordinates,
        angular_velocity: impl Coordinates,
    ) -> Result<()> {
        let (centre, velocity, spin) =
            (self.position(sim)?, velocity.into_vec3(), angular_velocity.into_vec3());
        BadValue::vector("velocity (m/s)", velocity, 3)
            .and(BadValue::vector("angular_velocity (rad/s)", spin, 3))
            .map_err(|problem| problem.of("motion of a body"))?;
        for node in self.nodes() {
            let offset = sim.state.nodes.positions()[node] - centre;
            sim.state.nodes.set_velocity(node, velocity + spin.cross(&offset))?;
        }
        Ok(())
    }

    /// Its mass, in kg.
    pub fn mass(&self, sim: &Simulation) -> Result<f64> {
        Ok(self.scene(sim)?.masses()[self.nodes()].iter().sum())
    }

    /// Its inertia tensor about its centre of mass in kg m², in its own axes.
    pub fn inertia(&self, sim: &Simulation) -> Result<Mat3> {
        let (axes, moments) =
            (self.placed.solid.axes, self.mass(sim)? * self.placed.frame.gyration());
        Ok(axes * Mat3::from_diagonal(&moments) * axes.transpose())
    }

    /// Its surface where it now is.
    pub fn mesh(&self, sim: &Simulation) -> Result<Mesh> {
        let (centre, rotation) = (self.position(sim)?, self.rotation(sim)?);
        Ok(self
            .placed
            .mesh
            .transformed(|at| centre + rotation * (at - self.placed.solid.centre))?)
    }

    fn scene<'a>(&self, sim: &'a Simulation) -> Result<&'a Nodes> {
        let belongs =
            sim.term(self.placed.term).is_ok() && self.nodes().end <= sim.state.nodes.len();
        if belongs { Ok(&sim.state.nodes) } else { Err(Error::StaleHandle { what: "body" }) }
    }
}

#[doc(hidden)]
impl BodyHandle {
    /// The surface in the body's own axes.
    pub fn own_mesh(&self) -> &Mesh {
        &self.placed.mesh
    }

    /// The angular velocity in rad/s that some `nodes` give the body.
    pub fn spin_in(&self, nodes: &crate::Nodes) -> Result<Vec3> {
        Ok(self.placed.frame.spin(nodes)?)
    }
}
