//! Energy against time under each integrator, for a mass that swings and bounces on a spring.

use tautcloth::{Gravity, Integrator, Plot, Simulation, Spring, Springs};

const DT: f64 = 0.02;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut plot =
        Plot::new("A spring pendulum at steps of 20 ms", "time (s)", "energy gained (J)");
    for &integrator in Integrator::ALL {
        let mut sim = Simulation::planar();
        let (pivot, bob) =
            (sim.nodes_mut().add_anchor([0.0, 0.0])?, sim.add_node([1.0, 0.0], 1.0)?);
        sim.add(Springs::new([Spring::new(pivot, bob, 30.0, 1.0)]))?;
        let soft = sim.add(Springs::new([Spring::new(pivot, bob, 10.0, 1.0)]))?;
        sim.set_explicit(soft, true)?; // Only IMEX heeds this.
        sim.add(Gravity::at_angle(Gravity::EARTH, 0.0))?;
        sim.settings_mut().integrator = integrator;

        let mut energies = vec![[0.0, 0.0]];
        while sim.time() < 10.0 && energies[energies.len() - 1][1] < 5.0 {
            let report = sim.step(DT)?;
            energies.push([sim.time(), report.total_energy()]);
        }
        let [time, energy] = energies[energies.len() - 1];
        println!("{integrator:>18}: {energy:+.1e} J after {time:.1} s");
        plot = plot.curve(&integrator.to_string(), energies);
    }

    std::fs::create_dir_all("out")?;
    plot.save_svg("out/integrators.svg")?;
    println!("Wrote out/integrators.svg");
    Ok(())
}
