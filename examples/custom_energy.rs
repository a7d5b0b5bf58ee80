//! A ball for cloth to fall on, as an energy of our own: once as a formula, and once with
//! derivatives by hand, where the checker finds a mistake.

use tautcloth::nalgebra::Vector3;
use tautcloth::{
    Blocks, Cloth, Elements, Energy, Film, Formula, Gravity, Mat3, Point, Real, Simulation, Vec3,
    View, check_derivatives,
};

const RADIUS: f64 = 0.3;

/// In N/m².
const HARDNESS: f64 = 1e4;

/// Keeps a node out of a ball at the origin: `E = HARDNESS depth³ / 3`.
struct Ball(usize);

impl Formula<1> for Ball {
    const NAME: &'static str = "ball";

    fn points(&self) -> [Point; 1] {
        [self.0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        let depth = (-x.norm() + RADIUS).max(T::from(0.0));
        depth.powi(3) * (HARDNESS / 3.0)
    }
}

/// The same energy, with a slip in its Hessian.
struct BallByHand(usize);

fn depth(x: &Vec3) -> f64 {
    (RADIUS - x.norm()).max(0.0)
}

impl Energy<1> for BallByHand {
    const NAME: &'static str = "ball by hand";

    fn points(&self) -> [Point; 1] {
        [self.0.into()]
    }

    fn value(&self, [x]: &[Vec3; 1]) -> f64 {
        HARDNESS * depth(x).powi(3) / 3.0
    }

    fn gradient(&self, [x]: &[Vec3; 1]) -> [Vec3; 1] {
        [-HARDNESS * depth(x).powi(2) * x.normalize()]
    }

    fn hessian(&self, [x]: &[Vec3; 1]) -> Blocks<1> {
        let radial = x.normalize() * x.normalize().transpose();
        let turning = (Mat3::identity() - radial) / x.norm();
        // The slip: the second part should be subtracted.
        [[HARDNESS * (2.0 * depth(x) * radial + depth(x).powi(2) * turning)]]
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut sim = Simulation::new();
    let sheet = Cloth::grid([33, 33], [1.2, 1.2]).translate([-0.6, -0.6, RADIUS]);
    // The ball has no friction, so the middle of the sheet is held.
    let cloth =
        sim.add_cloth(sheet.shear_stiffness(2.0).bend_stiffness(1.0).fixed([33 * 16 + 16]))?;
    sim.add(Gravity::earth())?;
    let ball = sim.add(Elements::new(cloth.nodes().map(Ball)))?;

    let mut film = Film::new();
    for _ in 0..30 {
        film.record(&sim)?;
        sim.advance(1.0 / 30.0)?;
    }

    // Check now that nodes press on the ball: elsewhere its energy is zero.
    println!("formula: {}", check_derivatives(sim.term(ball)?, sim.nodes())?);
    match check_derivatives(&Elements::new(cloth.nodes().map(BallByHand)), sim.nodes()) {
        Ok(_) => return Err("the checker missed the slip".into()),
        Err(mistake) => println!("by hand: {mistake}"),
    }

    std::fs::create_dir_all("out")?;
    film.save_gif("out/custom_energy.gif", View::new().angles(0.5, 0.4))?;
    println!("Wrote out/custom_energy.gif");
    Ok(())
}
