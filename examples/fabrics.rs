//! Squares of five preset fabrics, each held by a patch at its middle, side by side.

use tautcloth::{Cloth, Fabric, Film, Gravity, Simulation, View};

const NODES: usize = 21;
const SIDE: f64 = 0.2;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let fabrics = [
        ("jersey", Fabric::JERSEY),
        ("silk", Fabric::SILK),
        ("cotton", Fabric::COTTON),
        ("denim", Fabric::DENIM),
        ("paper", Fabric::PAPER),
    ];
    let from_middle = |index: usize| index.abs_diff(NODES / 2).pow(2);
    let patch =
        (0..NODES * NODES).filter(|at| from_middle(at % NODES) + from_middle(at / NODES) <= 2);

    let mut sim = Simulation::new();
    let mut squares = Vec::new();
    for (place, (name, fabric)) in fabrics.into_iter().enumerate() {
        let square =
            Cloth::grid([NODES; 2], [SIDE; 2]).fabric(fabric).named(name).fixed(patch.clone());
        squares.push((name, sim.add_cloth(square.translate([1.15 * SIDE * place as f64, 0.0]))?));
    }
    sim.add(Gravity::earth())?;

    let mut film = Film::new();
    for _ in 0..24 {
        film.record(&sim)?;
        sim.advance(1.0 / 30.0)?;
    }
    for (name, square) in squares {
        let droop = square.positions(&sim)?.iter().map(|at| -at.z).fold(0.0, f64::max);
        println!("{name:>14} droops {:5.1} mm", 1e3 * droop);
    }

    std::fs::create_dir_all("out")?;
    film.save_gif("out/fabrics.gif", View::new().size(1000, 300).angles(0.15, 0.4))?;
    println!("Wrote out/fabrics.gif");
    Ok(())
}
