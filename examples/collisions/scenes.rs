//! Scenes in which things collide, at any resolution. The tests and benchmarks run them too.
#![allow(dead_code, reason = "each program uses only some of these")]

use std::f64::consts::{PI, TAU};

use tautcloth::nalgebra::Rotation3;
use tautcloth::{
    Body, BodyHandle, Cloth, ClothHandle, Contact, Fabric, Gravity, Integrator, Keys, Mesh,
    Obstacle, ObstacleHandle, Result, Shell, Simulation, StepReport, Stretch, Vec3,
};

/// Moves the supports of a scene to where they are to be at a time.
type Script = Box<dyn Fn(&mut Simulation, f64) -> Result<()> + Send>;

pub struct Scene {
    pub sim: Simulation,
    pub cloths: Vec<ClothHandle<Shell>>,
    pub bodies: Vec<BodyHandle>,
    pub obstacles: Vec<ObstacleHandle>,
    pub steps: usize,
    pub dt: f64,
    script: Option<Script>,
}

impl Scene {
    /// Nothing yet, with the default rules of contact: a thickness of 1 mm and a friction of 0.3.
    pub fn new(steps: usize, dt: f64) -> Result<Self> {
        let mut sim = Simulation::new();
        sim.set_contact(Contact::new())?;
        Ok(Self { sim, cloths: vec![], bodies: vec![], obstacles: vec![], steps, dt, script: None })
    }

    /// The same under gravity, in steps of 1/30 s.
    pub fn falling(steps: usize) -> Result<Self> {
        let mut scene = Self::new(steps, 1.0 / 30.0)?;
        scene.sim.add(Gravity::earth())?;
        Ok(scene)
    }

    pub fn cloth(mut self, cloth: Cloth<Shell>) -> Result<Self> {
        self.cloths.push(self.sim.add_cloth(cloth)?);
        Ok(self)
    }

    pub fn body(mut self, body: Body) -> Result<Self> {
        self.bodies.push(self.sim.add_body(body)?);
        Ok(self)
    }

    pub fn obstacle(mut self, obstacle: Obstacle) -> Result<Self> {
        self.obstacles.push(self.sim.add_obstacle(obstacle)?);
        Ok(self)
    }

    /// Lets `dt` pass, with the true motion.
    pub fn advance(&mut self) -> Result<StepReport> {
        self.move_supports()?;
        self.sim.advance(self.dt)
    }

    /// Takes one step of `dt`, by the integrator of its settings.
    pub fn step(&mut self) -> Result<StepReport> {
        self.move_supports()?;
        self.sim.step(self.dt)
    }

    fn move_supports(&mut self) -> Result<()> {
        let end = self.sim.time() + self.dt;
        self.script.as_ref().map_or(Ok(()), |script| script(&mut self.sim, end))
    }
}

/// A level rectangle about `centre`, of 0.2 kg/m² and 1e4 N/m, with 1e-5 N m of bending.
pub fn sheet(nodes: [usize; 2], size: [f64; 2], centre: [f64; 3]) -> Result<Cloth<Shell>> {
    let fabric = Fabric::new(0.2, Stretch::isotropic(1e4, 0.3)?, 1e-5);
    let corner = Vec3::from(centre) - 0.5 * Vec3::new(size[0], size[1], 0.0);
    Ok(Cloth::grid(nodes, size).fabric(fabric).translate(corner))
}

fn border(n: usize) -> impl Iterator<Item = usize> {
    (0..n * n).filter(move |node| [node % n, node / n].iter().any(|at| at % (n - 1) == 0))
}

/// A square metre falls on a sphere.
pub fn drape(n: usize) -> Result<Scene> {
    Scene::falling(30)?
        .cloth(sheet([n, n], [1.0, 1.0], [0.0, 0.0, 0.35])?)?
        .obstacle(Obstacle::sphere([0.0; 3], 0.25))
}

/// The ends of a strip, `n` nodes wide, turn by three full turns against each other.
pub fn twist(n: usize) -> Result<Scene> {
    let length = 4 * n - 3;
    let ends = move || (0..n).flat_map(move |row| [row * length, (row + 1) * length - 1]);
    let strip = sheet([length, n], [1.0, 0.25], [0.0; 3])?.fixed(ends());
    let mut scene = Scene::falling(90)?.cloth(strip)?;
    let rest = scene.sim.nodes().positions().to_vec();
    scene.script = Some(Box::new(move |sim, time| {
        for node in ends() {
            // They come closer too, as hands do that wring a towel.
            let (at, turns) = (rest[node], time * rest[node].x);
            let turned = Rotation3::new(TAU * turns * Vec3::x()) * at;
            sim.nodes_mut().set_position(node, turned - 0.08 * turns * Vec3::x())?;
        }
        Ok(())
    }));
    Ok(scene)
}

/// Five sheets fall on a ball that lies on the floor, and on each other.
pub fn pile(n: usize) -> Result<Scene> {
    let mut scene = Scene::falling(30)?
        .obstacle(Obstacle::floor(0.0))?
        .obstacle(Obstacle::sphere([0.0, 0.0, 0.04], 0.08))?;
    for layer in (0..5).map(f64::from) {
        let turn = Rotation3::new(0.4 * layer * Vec3::z());
        let place = |at: Vec3| turn * (at + Vec3::new(-0.22, -0.25, 0.16 + 0.06 * layer));
        let mesh = Mesh::grid([n, n], [0.5, 0.5])?.transformed(place)?;
        scene = scene.cloth(Cloth::from_mesh(mesh).fabric(Fabric::COTTON))?;
    }
    Ok(scene)
}

/// A ball of 50 g hits a framed sheet at 100 m/s. It would cross four of its diameters in a step.
pub fn shot(n: usize) -> Result<Scene> {
    let ball =
        Body::sphere(0.05).mass(0.05).translate([0.03, 0.02, 0.5]).velocity([0.0, 0.0, -100.0]);
    Scene::new(12, 0.004)?.cloth(sheet([n, n], [1.0, 1.0], [0.0; 3])?.fixed(border(n)))?.body(ball)
}

/// A card that lies on a rough floor folds flat onto itself, and opens again.
pub fn fold(n: usize) -> Result<Scene> {
    let line = (0..n).map(|row| row * n + 5 * n / 8);
    let card = Cloth::grid([n, n], [0.2, 0.2]).fabric(Fabric::PAPER).crease(line, 0.2);
    let mut scene = Scene::falling(75)?.cloth(card)?.obstacle(Obstacle::floor(0.0))?;
    scene.sim.set_contact(Contact::new().friction(0.8))?;
    let keys = Keys::new([(0.0, 0.0), (1.0, PI), (1.3, PI), (2.3, 0.0)])?.eased();
    let creases = scene.sim.term_mut(scene.cloths[0].creases()[0])?;
    creases.iter_mut().for_each(|crease| crease.key_rest_angle(keys.clone()));
    Ok(scene)
}

/// A ball of 2 kg bounces on a trampoline. BDF2 keeps most of the energy that backward Euler would not.
pub fn bounce(n: usize) -> Result<Scene> {
    let mut scene = Scene::falling(300)?
        .cloth(sheet([n, n], [1.0, 1.0], [0.0; 3])?.fixed(border(n)))?
        .body(Body::sphere(0.12).mass(2.0).translate([0.0, 0.0, 0.5]))?;
    (scene.dt, scene.sim.settings_mut().integrator) = (0.005, Integrator::Bdf2);
    Ok(scene)
}

/// From a file's y up to our z up.
fn upright(mesh: &Mesh, scale: f64) -> Result<Mesh> {
    Ok(mesh.transformed(|at| scale * Vec3::new(at.x, -at.z, at.y))?)
}

/// A cotton garment falls on the floor from 5 cm. Its file has y up, and `scale` makes metres of it.
pub fn dropped(garment: &Mesh, scale: f64) -> Result<Scene> {
    let garment = upright(garment, scale)?;
    let lowest = garment.positions().iter().map(|at| at.z).fold(f64::INFINITY, f64::min);
    Scene::falling(30)?
        .cloth(Cloth::from_mesh(garment).fabric(Fabric::COTTON))?
        .obstacle(Obstacle::floor(lowest - 0.05))
}

/// The first `faces` of a file are the panels of a garment, and the rest is who wears it. Seams are welded
/// within 3 mm, and overlaps as shallow are pushed apart. Those that remain are ignored, with a warning.
pub fn worn(file: &Mesh, faces: usize) -> Result<Scene> {
    let file = upright(file, 1.0)?;
    let garment = file.part(0..faces)?.welded(3e-3)?.mesh;
    let mut scene = Scene::falling(30)?
        .cloth(Cloth::from_mesh(garment).fabric(Fabric::COTTON).named("garment"))?
        .obstacle(Obstacle::mesh(file.part(faces..file.faces().len())?).named("wearer"))?;
    scene.sim.push_apart(3e-3)?;
    scene.sim.ignore_overlaps();
    Ok(scene)
}
