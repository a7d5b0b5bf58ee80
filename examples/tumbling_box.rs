//! A box tumbles on a spring that is tied to one of its corners.

use tautcloth::{Body, Film, Gravity, Simulation, Spring, Springs, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sim, mut film) = (Simulation::new(), Film::new());
    let body =
        sim.add_body(Body::cuboid([0.4, 0.3, 0.2]).mass(2.0).translate([-0.2, -0.15, -0.6]))?;
    let (hook, eye) =
        (sim.nodes_mut().add_anchor([0.0; 3])?, body.point(&mut sim, [0.2, 0.15, 0.1])?);
    sim.add(Springs::new([Spring::new(hook, eye, 200.0, 0.5)]))?;
    sim.add(Gravity::earth())?;
    film.trace(body.point(&mut sim, [-0.2, -0.15, -0.1])?);

    for frame in 0..100 {
        film.record(&sim)?;
        let energy = sim.advance(0.03)?.total_energy();
        if frame % 20 == 0 {
            println!("energy {energy:.4} J, spin {:.2} rad/s", body.angular_velocity(&sim)?.norm());
        }
    }

    std::fs::create_dir_all("out")?;
    film.save_gif("out/tumbling_box.gif", View::new().size(400, 400))?;
    println!("Wrote out/tumbling_box.gif");
    Ok(())
}
