//! A curtain hangs from rings on a slanting rail. It is drawn open, and then the wind gets up.

use std::ops::ControlFlow;

use tautcloth::nalgebra::Rotation3;
use tautcloth::{
    Cloth, ClothHandle, Colouring, Fabric, Film, Gravity, Handle, Integrator, Iteration, Mesh, Pin,
    Pins, Plot, Result, Shell, Simulation, Slider, Sliders, StepReport, Vec3, View, Wind, Winds,
};

const RINGS: [usize; 4] = [0, 2, 4, 6];

#[test]
fn main() -> Result<()> {
    let (heading, folder) = (Rotation3::new(0.5 * Vec3::z()), tempfile::tempdir().unwrap());
    let (along, across) = (heading * Vec3::x(), heading * Vec3::y());
    let pleated = |at: Vec3| {
        at.x * along + 0.02 * (3.0 * std::f64::consts::PI * at.x).sin() * across - at.y * Vec3::z()
    };
    let cloth = Cloth::from_mesh(Mesh::grid([7, 6], [1.0, 1.2])?.transformed(pleated)?);

    let mut sim = Simulation::new();
    let curtain: ClothHandle<Shell> =
        sim.add_cloth(cloth.fabric(Fabric::COTTON).named("curtain").bend_damping(0.01))?;
    let rail =
        [sim.nodes_mut().add_anchor(-0.2 * along)?, sim.nodes_mut().add_anchor(1.2 * along)?];
    let rings: Handle<Sliders> = sim.add(Slider::on_each(RINGS, rail))?;
    let hands = sim.add(Pins::new([Pin::new(0, [0.0; 3], 1e3), Pin::new(6, along, 1e3)]))?;
    let wind: Handle<Winds> = sim.add(Wind::on(curtain.triangles(), [0.0; 3]))?;
    sim.add(Gravity::earth())?;

    let (mut film, mut energies) = (Film::new(), Vec::new());
    film.trace(curtain.nodes().end - 1);
    for frame in 1..=10 {
        sim.term_mut(hands)?.get_mut(1)?.move_to((1.0 - 0.02 * f64::from(frame)) * along);
        let report: StepReport = sim.step(0.2)?;
        assert!(report.converged());
        energies.push([sim.time(), report.total_energy()]);
        film.record(&sim)?;
    }
    let carried: Vec3 = sim.term(rings)?.iter().map(Slider::force).sum();
    let weight = Gravity::EARTH * sim.nodes().masses().iter().sum::<f64>();
    assert!((carried.z - weight).abs() < 0.05 * weight);
    assert!((curtain.positions(&sim)?[6] - 0.8 * along).norm() < 0.01);

    sim.term_mut(wind)?.iter_mut().for_each(|wind| wind.velocity = 1.5 * across);
    sim.settings_mut().integrator = Integrator::Bdf2;
    let mut iterations = 0;
    for _ in 0..15 {
        sim.step_observed(1.0 / 30.0, |_: &Iteration| {
            iterations += 1;
            ControlFlow::Continue(())
        })?;
        film.record(&sim)?;
    }
    assert!(sim.forces_of(wind)?.iter().sum::<Vec3>().dot(&across) > 0.0);
    assert!(iterations >= 15 && sim.nodes().centre_of_mass().unwrap().dot(&across) > 0.05);
    assert!(RINGS.iter().all(|&ring| sim.nodes().positions()[ring].cross(&along).norm() < 1e-6));
    assert!(curtain.strains(&sim)?.iter().all(|&strain| strain < 0.2));

    let view = View::new().size(64, 48).angles(1.2, 0.3).colouring(Colouring::Strain);
    film.save_gif(folder.path().join("curtain.gif"), view)?;
    Plot::new("Energy", "s", "J")
        .curve("total", energies)
        .save_svg(folder.path().join("energy.svg"))?;
    curtain.mesh(&sim)?.save_obj(folder.path().join("curtain.obj"))?;
    assert_eq!(
        Mesh::load(folder.path().join("curtain.obj"))?.positions(),
        curtain.positions(&sim)?
    );
    Ok(())
}
