//! Membranes and hinges pass the check in every regime of their laws.

use tautcloth::nalgebra::{Rotation3, Vector3};
use tautcloth::{
    Hinge, Hinges, Membrane, Membranes, Result, Stretch, Term, Vec3, check_derivatives,
};

use crate::common::*;

#[test]
fn membranes_and_hinges_pass_when_stretched_wrinkled_crushed_and_limited() -> Result<()> {
    let mut random = fastrand::Rng::with_seed(10);
    let rest = [[0.0, 0.0, 0.0], [1.0, 0.1, 0.0], [0.3, 0.9, 0.0], [0.6, -0.8, 0.3]];
    for (size, stiffness) in [(1e-3, 1e-3), (1e-3, 1e9), (1.0, 1.0), (1e3, 1e-3), (1e3, 1e9)] {
        let nodes = nodes_at(rest.map(|corner| size * Vec3::from(corner)))?;
        let mut woven = Stretch::woven(stiffness, 0.3 * stiffness, 0.1 * stiffness);
        woven.coupling = 0.2 * stiffness;
        let triangle = |material| Membrane::at_rest(&nodes, [0, 1, 2], material, [1.0, 2.0, 0.0]);
        let wrinkling = |material| {
            triangle(material)
                .map(|it| it.wrinkling(5e-4 * stiffness, 1e-3 * stiffness, 1e-3 * stiffness))
        };
        let terms: [&dyn Term; 3] = [
            &Membranes::new([triangle(woven)?, triangle(woven.limited_to(0.3))?]),
            &Membranes::new([
                wrinkling(woven)?,
                wrinkling(woven)?.folding(0.1 * stiffness),
                wrinkling(Stretch::isotropic(stiffness, 0.3)?)?.folding(stiffness),
                wrinkling(Stretch::isotropic(stiffness, 0.3)?.limited_to(0.3))?,
            ]),
            &Hinges::new([Hinge::at_rest(&nodes, [0, 1], [2, 3], stiffness)?]),
        ];
        for [x, y] in [
            [1.0, 1.0],
            [1.25, 0.9],
            [0.99, 0.98],
            [1.1, 0.7],
            [0.9, 0.8],
            [1.2, 1.2],
            [1.28, 1.2],
            [1.0, 0.1],
            [0.2, 0.3],
            [0.01, -1.0],
        ] {
            let turn = Rotation3::new(2.0 * random_vector(&mut random));
            let scales = Vector3::new(x, y, -2.0);
            let moved =
                nodes_at(nodes.positions().iter().map(|at| turn * at.component_mul(&scales)))?;
            for term in terms {
                let report = check_derivatives(term, &moved)?;
                assert_eq!(report.undecided, 0, "{} at {x}, {y}", term.name());
            }
        }
    }
    Ok(())
}

#[test]
fn swinging_fabric_passes_at_every_step() -> Result<()> {
    let mut sim = hang(6, 1e6)?;
    sim.settings_mut().check_derivatives = true;
    run(&mut sim, 15, FRAME).map(drop)
}
