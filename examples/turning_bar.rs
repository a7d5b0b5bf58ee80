//! A bar in the plane, fixed at one end, while gravity turns once round it.

use std::f64::consts::TAU;

use tautcloth::{Cloth, Colouring, Film, Gravity, Simulation, View};

const COLUMNS: usize = 31;
const ROWS: usize = 5;
const FRAMES: usize = 120;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut sim = Simulation::planar();
    let bar = Cloth::grid([COLUMNS, ROWS], [1.5, 0.2]).fixed((0..ROWS).map(|row| row * COLUMNS));
    sim.add_cloth(
        bar.area_density(20.0).stiffness(3e4).shear_stiffness(1.5e4).bend_stiffness(0.0),
    )?;
    let gravity = sim.add(Gravity::at_angle(Gravity::EARTH, 0.0))?;

    let tip = (ROWS / 2 + 1) * COLUMNS - 1;
    let mut film = Film::new();
    for frame in 0..FRAMES {
        let angle = TAU * frame as f64 / FRAMES as f64;
        *sim.term_mut(gravity)? = Gravity::at_angle(Gravity::EARTH, angle);
        let report = sim.advance(1.0 / 20.0)?;
        film.record(&sim)?;
        if frame % 15 == 14 {
            let at = sim.nodes().positions_2d()[tip];
            let degrees = angle.to_degrees();
            println!("gravity at {degrees:3.0}°  tip at ({:.3}, {:+.3}) m  {report}", at.x, at.y);
        }
    }

    std::fs::create_dir_all("out")?;
    film.save_gif("out/turning_bar.gif", View::new().colouring(Colouring::Strain))?;
    println!("Wrote out/turning_bar.gif");
    Ok(())
}
