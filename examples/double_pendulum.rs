//! Three double pendulums with their traces: on soft springs, on stiff springs and on rods.

use tautcloth::{Film, Gravity, Rod, Rods, Simulation, Spring, Springs, View};

const MASS: f64 = 100.0;
const LENGTH: f64 = 0.5;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sim, mut film) = (Simulation::planar(), Film::new());
    for (x, stiffness) in [(0.0, Some(1e4)), (2.5, Some(1e6)), (4.8, None)] {
        let pivot = sim.nodes_mut().add_anchor([x, 0.0])?;
        let (elbow, tip) =
            (sim.add_node([x + LENGTH, 0.0], MASS)?, sim.add_node([x + 2.0 * LENGTH, 0.0], MASS)?);
        let links = [(pivot, elbow), (elbow.into(), tip)];
        if let Some(stiffness) = stiffness {
            sim.add(Springs::new(links.map(|(a, b)| Spring::new(a, b, stiffness, LENGTH))))?;
        } else {
            sim.add(Rods::new(links.map(|(a, b)| Rod::new(a, b, LENGTH))))?;
        }
        film.trace(tip);
    }
    sim.add(Gravity::at_angle(Gravity::EARTH, 0.0))?;

    // Chaos soon spreads an error, so each step may leave only a micrometre.
    sim.settings_mut().accuracy = Some(1e-6);

    let mut energy = 0.0;
    for _ in 0..400 {
        film.record(&sim)?;
        energy = sim.advance(0.01)?.total_energy();
    }
    println!("The energy went from 0 to {energy:.2} J, with swings of over 4000 J");

    std::fs::create_dir_all("out")?;
    film.save_png("out/double_pendulum.png", View::new().size(1200, 440))?;
    println!("Wrote out/double_pendulum.png");
    Ok(())
}
