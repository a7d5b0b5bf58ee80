//! A simulation is a value, and a step costs what its work costs.

mod common;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use common::*;
use tautcloth::nalgebra::Vector3;
use tautcloth::{
    BadValue, Body, Cloth, Contact, Elements, Fabric, Formula, Gravity, Integrator, Mat3, Nodes,
    Obstacle, Output, Point, Pose, Real, Result, Rod, Rods, Safeguard, Simulation, Stage, Stretch,
    Term, Vec3,
};

static VALIDATIONS: AtomicUsize = AtomicUsize::new(0);

/// Draws a node to the origin. It is not `Clone`, and counts its validations if it is on node 1.
struct Well(usize);

impl Formula<1> for Well {
    const NAME: &'static str = "well";

    fn points(&self) -> [Point; 1] {
        [self.0.into()]
    }

    fn energy<T: Real>(&self, [x]: &[Vector3<T>; 1]) -> T {
        x.norm_squared() * 1e-3
    }

    fn validate(&self, _: &Nodes) -> Result<(), BadValue> {
        VALIDATIONS.fetch_add(usize::from(self.0 == 1), Relaxed);
        Ok(())
    }
}

/// A force on node 5 that grows with each step.
#[derive(Clone)]
struct Ramp(f64);

impl Term for Ramp {
    fn name(&self) -> &str {
        "ramp"
    }

    fn arity(&self) -> usize {
        1
    }

    fn element_count(&self, _: &Nodes) -> usize {
        1
    }

    fn stencil(&self, _: usize, points: &mut [Point]) {
        points[0] = 5.into();
    }

    fn evaluate(&self, pose: &Pose, _: Range<usize>, mut output: Output) {
        output.write(
            0,
            || self.0 * pose.position(5.into()).x,
            || [self.0 * Vec3::x()],
            || [[Mat3::zeros()]],
        );
    }

    fn accept(&mut self, _: &Stage, _: &Pose) {
        self.0 += 1e-3;
    }

    fn save(&self) -> Vec<f64> {
        vec![self.0]
    }

    fn restore(&mut self, state: &[f64]) {
        self.0 = state[0];
    }

    fn duplicate(&self) -> Option<Self> {
        Some(self.clone())
    }
}

#[test]
fn a_clone_goes_on_with_the_same_bits_on_another_thread() -> Result<()> {
    for (integrator, dt) in
        [(Integrator::BackwardEuler, FRAME), (Integrator::Bdf2, FRAME), (Integrator::Verlet, 1e-4)]
    {
        let mut sim = hang(6, 1e3)?;
        sim.settings_mut().integrator = integrator;
        sim.add(Elements::new([Well(7)]))?;
        let ramp = sim.add(Ramp(0.0))?;
        if !integrator.is_explicit() {
            sim.add_obstacle(Obstacle::sphere([0.5, 0.5, -0.35], 0.25))?;
        }
        run(&mut sim, 5, dt)?;
        let mut twin = sim.clone();
        let twin = std::thread::spawn(move || run(&mut twin, 5, dt).map(|_| twin));
        run(&mut sim, 5, dt)?;
        let twin = twin.join().unwrap()?;
        assert_eq!(bits(&twin), bits(&sim));
        assert_close(twin.term(ramp)?.0, 0.01, 1e-12);
    }
    Ok(())
}

#[test]
fn an_edit_changes_one_clone_or_says_why_it_cannot() -> Result<()> {
    let mut sim = Simulation::new();
    sim.add_node([0.0; 3], 1.0)?;
    let (gravity, well) = (sim.add(Gravity::earth())?, sim.add(Elements::new([Well(0)]))?);
    let twin = sim.clone();
    sim.term_mut(gravity)?.acceleration.z = 1.0;
    assert_eq!(twin.term(gravity)?.acceleration.z, -G);
    assert_refused(sim.term_mut(well), &["well", "duplicate"]);
    drop(twin);
    sim.term_mut(well).map(drop)
}

#[test]
fn a_checkpoint_restores_whatever_has_moved_an_obstacle_since() -> Result<()> {
    let build = || -> Result<_> {
        let mut sim = under_gravity(Cloth::grid([3, 3], [0.1, 0.1]))?;
        let pad = sim.add_obstacle(Obstacle::cuboid([0.05, 0.05, -0.101], [0.2; 3]))?;
        Ok((sim, pad))
    };
    let ((mut sim, pad), (mut fork, own_pad)) = (build()?, build()?);
    let (start, rest) = (sim.checkpoint(), pad.mesh(&sim)?);
    pad.place(&mut sim, [0.001, 0.0, 0.002], [0.0; 3])?;
    sim.step(0.01)?;
    pad.deform(&mut sim, &Vec::from_iter(rest.positions().iter().map(|at| at * 0.99)))?;
    fork.restore(&sim.checkpoint())?;
    assert_near(
        own_pad.mesh(&fork)?.positions()[0] - rest.positions()[0],
        [0.001, 0.0, 0.002],
        1e-12,
    );
    run(&mut sim, 3, 0.01)?;
    run(&mut fork, 3, 0.01)?;
    assert_eq!(bits(&fork), bits(&sim));

    let (mut fresh, _) = build()?;
    sim.restore(&start)?;
    run(&mut sim, 3, 0.01)?;
    run(&mut fresh, 3, 0.01)?;
    assert_eq!((bits(&sim), pad.mesh(&sim)?.positions()), (bits(&fresh), rest.positions()));
    Ok(())
}

#[test]
fn a_term_is_validated_only_when_it_or_the_nodes_change() -> Result<()> {
    let mut sim = net(3, 1e3)?;
    let well = sim.add(Elements::new([Well(1)]))?;
    let mut validations = |change: &dyn Fn(&mut Simulation) -> Result<()>| -> Result<usize> {
        change(&mut sim)?;
        let before = VALIDATIONS.load(Relaxed);
        run(&mut sim, 3, FRAME)?;
        Ok(VALIDATIONS.load(Relaxed) - before)
    };
    assert_eq!([validations(&|_| Ok(()))?, validations(&|_| Ok(()))?], [1, 0]);
    assert_eq!(validations(&|sim| sim.term_mut(well).map(drop))?, 1);
    assert_eq!(validations(&|sim| Ok(sim.nodes_mut().set_mass(4, 0.1)?))?, 1);
    Ok(())
}

#[test]
fn a_scene_at_rest_does_not_factorise_until_it_is_disturbed() -> Result<()> {
    let mut rod = chain([0.0, 0.0, -1.0], &[(1.0, 0.0)])?;
    rod.add(Rods::new([Rod::new(0, 1, 1.0)]))?;
    let mut lying = under_gravity(sheet(5, 1e4).translate([0.0, 0.0, 1e-3]))?;
    lying.add_obstacle(Obstacle::floor(0.0))?;
    lying.add_body(Body::cuboid([0.1; 3]).translate([2.0, 0.0, 0.051]))?;
    for mut sim in [chain([0.0, 0.0, -1.0], &[(1.0, 1e4); 3])?, rod, lying] {
        run(&mut sim, 45, FRAME)?;
        assert_eq!(mean_factorisations(&run(&mut sim, 30, FRAME)?), 0.0);

        // A millionth of the weight is not lost.
        let before = position(&sim, 1);
        sim.add(Gravity::new([1e-6 * G, 0.0, 0.0]))?;
        assert!(sim.step(FRAME)?.factorisations > 0 && position(&sim, 1).x > before.x);
    }
    Ok(())
}

#[test]
fn the_trace_has_a_line_for_each_iteration_with_its_safeguards() -> Result<()> {
    let report = net(8, 1e6)?.step(FRAME)?;
    assert_eq!(
        Vec::from_iter(report.trace.iter().map(|line| line.number)),
        Vec::from_iter(1..=report.iterations)
    );
    assert!(
        report.fired(Safeguard::SecondOrderCorrection) && !report.fired(Safeguard::FrozenFriction)
    );
    assert!(report.trace[report.iterations - 1].to_string().contains("Krylov refinement"));
    Ok(())
}

/// A clamped fabric and a spring cloth after some other points, with these five numbers.
fn sheets([density, stretch, bending, shear, friction]: [f64; 5]) -> Result<Simulation> {
    let mut sim = chain([0.0, 0.0, -1.0], &[(1.0, 1e4)])?;
    sim.nodes_mut().add_anchor([1.0; 3])?;
    let fabric = Fabric::new(density, Stretch::isotropic(stretch, 0.0)?, bending);
    sim.add_cloth(
        Cloth::grid([5, 5], [0.2, 0.2])
            .named("sheet")
            .fabric(fabric)
            .clamped(0..5)
            .translate([1.0, 0.0, 0.0]),
    )?;
    sim.add_cloth(
        sheet(4, 1e3).named("net").shear_stiffness(shear).fixed([0]).translate([2.0, 0.0, 0.0]),
    )?;
    sim.set_contact(Contact::new().friction(friction))?;
    Ok(sim)
}

#[test]
fn a_parameter_that_is_set_gives_the_bits_of_a_scene_built_with_it() -> Result<()> {
    let paths = [
        "cloth.sheet.material.area_density",
        "cloth.sheet.material.stretch",
        "cloth.sheet.material.bending",
        "cloth.net.springs.shear_stiffness",
        "contact.friction",
    ];
    let values = [0.4, 3e3, 2e-4, 7.0, 0.8];
    let (mut sim, mut built) = (sheets([0.1, 1e3, 1e-5, 0.0, 0.1])?, sheets(values)?);
    let untouched = sim.clone();
    paths.into_iter().zip(values).try_for_each(|(path, value)| sim.set_parameter(path, value))?;
    assert_refused(sim.set_parameter(paths[2], -1.0), &["sheet", "bending", "-1"]);
    assert_refused(sim.parameter("cloth.sheet.material.bendin"), &[paths[2]]);
    assert_eq!(sim.parameters(), built.parameters());
    assert_eq!(
        [sim.parameter(paths[2])?, untouched.parameter(paths[2])?, sim.parameter("gravity.z")?],
        [2e-4, 1e-5, -G]
    );
    run(&mut sim, 4, FRAME)?;
    run(&mut built, 4, FRAME)?;
    assert_eq!(bits(&sim), bits(&built));
    Ok(())
}

#[test]
fn a_long_step_does_not_make_an_upturned_pendulum_pass_for_stable() -> Result<()> {
    let mut sim = chain([0.0, 0.0, 1.0], &[(1.0, 0.0)])?;
    sim.add(Rods::new([Rod::new(0, 1, 1.0)]))?;
    // Steps of over a second are too long to test stability by.
    run(&mut sim, 3, 2.0)?;
    let mut twin = sim.clone();
    let mut lowest = 1.0_f64;
    for _ in 0..150 {
        run(&mut sim, 1, FRAME)?;
        lowest = lowest.min(position(&sim, 1).z);
    }
    run(&mut twin, 150, FRAME)?;
    assert!(lowest < 0.0, "{lowest}");
    assert_eq!(bits(&sim), bits(&twin));
    Ok(())
}
