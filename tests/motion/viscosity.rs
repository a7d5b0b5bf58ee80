//! Viscosity resists strain. It must not make any where a stiff sheet only turns.

use tautcloth::Result;

use crate::{finish, scene};

#[test]
fn stiff_viscous_cloth_swings_without_strain_or_gain_of_energy() -> Result<()> {
    for integrator in ["auto", "bdf2", "tr-bdf2"] {
        for (stretch, damping) in [(3e6, 0.02), (4e6, 0.02), (1e7, 0.02), (1e7, 0.0)] {
            let text = format!(
                "[[cloth]]\nname = 'c'\ngrid = {{ nodes = [8, 8], size = [1, 1] }}\nmaterial = {{ stretch = {stretch:e} }}\n\
                 stretch_damping = {damping:e}\nfixed = [0]"
            );
            let mut scene = scene(&format!("frames = 30, integrator = '{integrator}'"), &text)?;
            while !scene.is_finished() {
                // The whole swing has about 1 J.
                let (energy, sim) = (scene.step()?.total_energy(), scene.simulation());
                let mut triangles =
                    sim.terms::<tautcloth::Membranes>().flat_map(|(_, term)| term.iter());
                let strain = triangles.try_fold(0.0, |most: f64, it| {
                    it.principal_extensions(sim.nodes()).map(|[major, _]| most.max(major))
                })?;
                // A strain within the accuracy of `auto` holds energy in proportion to the stiffness.
                let noise = if integrator == "auto" { 1e-9 * stretch } else { 1e-3 };
                assert!(
                    strain < 1e-3 && energy < noise,
                    "{integrator}, {stretch}, {damping}: {strain}, {energy} J"
                );
            }
        }
    }
    Ok(())
}

/// A box comes down at 22 m/s on a stiff viscous sheet over a ball.
#[test]
fn a_blow_on_viscous_cloth_makes_no_energy() -> Result<()> {
    let text = "contact = { thickness = 0.001, friction = 0 }
        obstacle = [{ floor = 0 }, { sphere = { centre = [0.115, -0.151, 0.199], radius = 0.199 } }]
        [[cloth]]
        name = 'sheet'
        grid = { nodes = [8, 16], size = [0.612, 0.871] }
        material = { area_density = 0.319, stretch = 2.09e7, bending = 2.47e-6 }
        stretch_damping = 0.00225
        bend_damping = 0.0013
        rotate = [0, 0, 0.211]
        translate = [-0.2934, -0.53, 0.4503]
        fixed = [0]
        velocity = [-1.24, -0.785, -7.67]
        [[body]]
        name = 'box'
        cuboid = [0.0332, 0.13, 0.151]
        rotate = [0.168, -0.229, 0.72]
        density = 190
        translate = [0.175, -0.0102, 0.67]
        velocity = [0, 0, -22.5]";
    let mut scene = scene("frames = 4, integrator = 'tr-bdf2'", text)?;
    let (nodes, reports) = (scene.simulation().nodes().clone(), finish(&mut scene)?);
    let start = nodes.kinetic_energy()
        + 9.81 * nodes.centre_of_mass().unwrap().z * nodes.masses().iter().sum::<f64>();
    assert!(reports.iter().all(|report| report.total_energy() < start), "{start} J");
    Ok(())
}
