//! A hammock on ropes. A child lies down in it, and then one of its ropes snaps.

use tautcloth::{Cloth, Colouring, Film, Force, Gravity, Simulation, Spring, Springs, View};

const COLUMNS: usize = 33;
const ROWS: usize = 17;
const DT: f64 = 1.0 / 30.0;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut sim = Simulation::new();
    let bed = Cloth::grid([COLUMNS, ROWS], [1.8, 0.9]).translate([-0.9, -0.45, 0.0]);
    sim.add_cloth(bed.area_density(2.0).stiffness(1e5).shear_stiffness(300.0).bend_stiffness(5.0))?;
    sim.add(Gravity::earth())?;

    // Each end of the bed has a bar to spread it, and a fan of ropes to a hook.
    let mut bars = Springs::default().named("bars");
    let mut ropes = Springs::default().named("ropes");
    for (column, x) in [(0, -1.5), (COLUMNS - 1, 1.5)] {
        bars.push(Spring::at_rest(sim.nodes(), column, (ROWS - 1) * COLUMNS + column, 1e8)?);
        let hook = sim.nodes_mut().add_anchor([x, 0.0, 0.3])?;
        for row in (0..ROWS).step_by(2) {
            ropes.push(Spring::at_rest(sim.nodes(), hook, row * COLUMNS + column, 1e6)?);
        }
    }
    sim.add(bars)?;
    let ropes = sim.add(ropes)?;

    let under_body = |&node: &usize| {
        let at = sim.nodes().positions()[node];
        (at.x / 0.6).hypot(at.y / 0.2) < 1.0
    };
    let patch: Vec<usize> = (0..COLUMNS * ROWS).filter(under_body).collect();
    let weight = [0.0, 0.0, -20.0 * Gravity::EARTH / patch.len() as f64];

    let mut film = Film::new();
    for frame in 0..60 {
        match frame {
            20 => drop(sim.add(Force::on_each(patch.iter().copied(), weight))?),
            40 => drop(sim.term_mut(ropes)?.remove(4)?),
            _ => {}
        }
        film.record(&sim)?;
        let report = sim.advance(DT)?;
        if frame % 10 == 9 {
            let tensions = sim.term(ropes)?.iter().map(|rope| rope.tension(sim.nodes()));
            let most = tensions.collect::<Result<Vec<_>, _>>()?.into_iter().fold(0.0, f64::max);
            println!("{:.2} s  tightest rope {most:5.1} N  {report}", sim.time());
        }
    }

    std::fs::create_dir_all("out")?;
    let view = View::new().size(720, 400).angles(0.45, 0.5).colouring(Colouring::Strain);
    film.save_gif("out/hammock.gif", view)?;
    println!("Wrote out/hammock.gif");
    Ok(())
}
