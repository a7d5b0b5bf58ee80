//! The time of one velocity Verlet step of `hang`, on one thread.
//!
//! `cargo bench --bench explicit -- NODES` takes the nodes along a side, by default 32.

use std::time::Instant;

use tautcloth::{Cloth, Fabric, Gravity, Integrator, Result, Simulation, Stretch, with_threads};

fn main() -> Result<()> {
    let side = std::env::args().find_map(|word| word.parse().ok()).unwrap_or(32_usize);
    let mut sim = Simulation::new();
    let fabric = Fabric::new(0.2, Stretch::isotropic(1e4, 0.3)?, 1e-5);
    sim.add_cloth(Cloth::grid([side; 2], [1.0; 2]).fabric(fabric).fixed([0, side - 1]))?;
    sim.add(Gravity::earth())?;
    sim.settings_mut().integrator = Integrator::Verlet;
    // One second, in steps in which a wave of stretch crosses 0.4 cells.
    let steps = ((1e4_f64 / 0.2).sqrt() * (side - 1) as f64 / 0.4).ceil() as usize;
    let began = Instant::now();
    with_threads(1, || (0..steps).try_for_each(|_| sim.step(1.0 / steps as f64).map(drop)))?;
    println!("{steps} steps of {:.1} µs", 1e6 * began.elapsed().as_secs_f64() / steps as f64);
    Ok(())
}
