//! A light square bar is dropped into water, bobs, and comes to rest heeled over.

use tautcloth::{Body, Film, Gravity, Liquid, Simulation, Vec3, View};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut sim, mut film) = (Simulation::new(), Film::new());
    let bar = Body::cuboid([0.5, 0.1, 0.1]).density(230.0).rotate([0.1, 0.3, 0.0]);
    let bar = sim.add_body(bar.translate([0.0, 0.0, 0.15]))?;
    sim.add(bar.buoyancy(Liquid::water(0.0)))?;
    sim.add(bar.drag(3.0, 0.03))?;
    sim.add(Gravity::earth())?;
    for _ in 0..100 {
        film.record(&sim)?;
        sim.advance(1.0 / 30.0)?;
    }

    sim.find_equilibrium()?;
    film.record(&sim)?;
    let up = bar.rotation(&sim)?.inverse() * Vec3::z();
    let (height, heel) = (bar.position(&sim)?.z, up.y.abs().min(up.z.abs()).asin().to_degrees());
    println!("At rest its centre is {:.2} mm above the water, heeled by {heel:.2}°", 1e3 * height);

    std::fs::create_dir_all("out")?;
    film.save_gif("out/floating_bar.gif", View::new().size(480, 360).angles(1.1, 0.3))?;
    println!("Wrote out/floating_bar.gif");
    Ok(())
}
