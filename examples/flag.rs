//! A flag in a wind that veers from side to side.

use tautcloth::{Cloth, Fabric, Film, Gravity, Mesh, Simulation, Vec3, View, Wind};

const COLUMNS: usize = 22;
const ROWS: usize = 15;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sim, mut film) = (Simulation::new(), Film::new());
    let upright = Mesh::grid([COLUMNS, ROWS], [0.9, 0.6])?.transformed(|at| at.xzy())?;
    let flag =
        Cloth::from_mesh(upright).fabric(Fabric::COTTON).fixed((0..ROWS).map(|row| row * COLUMNS));
    let flag = sim.add_cloth(flag)?;
    let wind = sim.add(Wind::on(flag.triangles(), Vec3::zeros()))?;
    sim.add(Gravity::earth())?;

    for frame in 0..60 {
        let gust = Vec3::new(5.5, 2.0 * (12.0 * sim.time()).sin(), 0.0);
        sim.term_mut(wind)?.iter_mut().for_each(|triangle| triangle.velocity = gust);
        let report = sim.advance(1.0 / 50.0)?;
        film.record(&sim)?;
        if frame % 10 == 9 {
            let pole = (0..ROWS).map(|row| sim.reaction(row * COLUMNS)).sum::<Result<Vec3, _>>()?;
            println!("{:.2} N on the pole; {report}", pole.norm());
        }
    }

    std::fs::create_dir_all("out")?;
    film.save_gif("out/flag.gif", View::new().size(480, 360).angles(0.5, 0.25))?;
    println!("Wrote out/flag.gif");
    Ok(())
}
