//! A rubber-band catapult is drawn by statics and let go. Its stone flies, and bounces on a floor.

use tautcloth::{
    Film, Floor, Force, Gravity, NonlinearSpring, NonlinearSprings, Response, Rod, Rods,
    Simulation, Vec3, View,
};

const RUBBER: Response = Response::Rubber { c1: 1.6e5, c2: 4e4, area: 5e-6 };

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sim, mut film) = (Simulation::planar(), Film::new());
    let (pouch, stone) = (sim.add_node([0.0, 0.5], 0.002)?, sim.add_node([0.014, 0.514], 0.05)?);
    let mut bands = NonlinearSprings::default();
    for fork in [[-0.1, 0.6], [0.1, 0.4]] {
        bands.push(NonlinearSpring::new(sim.nodes_mut().add_anchor(fork)?, pouch, RUBBER, 0.12));
    }
    sim.add(bands)?;
    sim.add(Floor::under(sim.nodes(), [stone], 0.0, 2e3))?;
    sim.add(Gravity::at_angle(Gravity::EARTH, 0.0))?;
    let grip = sim.add(Rods::new([Rod::between(sim.nodes(), pouch, stone)?]))?;
    let hand = sim.add(Force::on_each([stone], [-4.0, -3.5]))?;
    sim.find_equilibrium()?;
    sim.remove(hand)?;

    film.trace(stone);
    let mut grip = Some(grip);
    for step in 0..750 {
        if step % 10 == 0 {
            film.record(&sim)?;
        }
        sim.advance(2e-3)?;
        // The stone leaves as the pouch passes the fork and starts to slow.
        let passed = sim.nodes().positions()[pouch].dot(&Vec3::new(1.0, 1.0, 0.0)) > 0.5;
        if let Some(grip) = grip.take_if(|_| passed) {
            sim.remove(grip)?;
            println!("The stone leaves at {:.2} m/s", sim.nodes().velocities()[stone].norm());
        }
    }

    std::fs::create_dir_all("out")?;
    film.save_gif("out/catapult.gif", View::new().size(800, 300))?;
    println!("Wrote out/catapult.gif");
    Ok(())
}
