//! The cap on compression: its closed forms, the shapes that it frees, and the work that it takes.

use std::f64::consts::PI;

use tautcloth::nalgebra::{Matrix3, Rotation3, Vector3};
use tautcloth::{
    Cloth, Drag, Fabric, Membrane, Membranes, Mesh, Method, Nodes, Result, Shell, Simulation,
    Stretch, Vec3, Want,
};

use crate::common::*;

/// Its area is 1 m².
const CORNER: [[f64; 3]; 3] = [[0.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.5, 1.0, 0.0]];

/// A triangle with its warp along x and this `cap` (N/m), under a linear `map`.
fn mapped(material: Stretch, cap: f64, map: Matrix3<f64>) -> Result<(Membrane, Nodes)> {
    let mut nodes = nodes_at(CORNER)?;
    let triangle =
        Membrane::at_rest(&nodes, [0, 1, 2], material, [1.0, 0.0])?.wrinkling(cap, cap, 0.0);
    deform(&mut nodes, |at| map * at).map(|()| (triangle, nodes))
}

/// The map that has these Green strains along x and y.
fn strained(strains: [f64; 2]) -> Matrix3<f64> {
    let [x, y] = strains.map(|strain| (1.0 + 2.0 * strain).sqrt());
    Matrix3::from_diagonal(&Vec3::new(x, y, 1.0))
}

/// With a cap of 2 N/m, a modulus of 2 N/m is exempt from it.
#[test]
fn a_triangle_is_taut_wrinkled_or_slack() -> Result<()> {
    let (material, [a, b]) = (Stretch::isotropic(910.0, 0.3)?, [1000.0, 300.0]);
    let uniaxial = (a - 2.0 - b * b / (a - 2.0)) * 0.1 - 2.0 * b / (a - 2.0) + 2.0 * 0.1;
    for (strains, expected) in [
        ([0.1, -0.02], [0.1 * a - 0.02 * b, 0.1 * b - 0.02 * a]),
        ([0.0, -1e-3], [-1e-3 * b, -1e-3 * a]),
        ([0.1, -0.2], [uniaxial, -2.0 - 2.0 * 0.2]),
        ([-0.1, -0.2], [-2.0 - 2.0 * 0.1, -2.0 - 2.0 * 0.2]),
    ] {
        let (triangle, nodes) = mapped(material, 2.0, strained(strains))?;
        let tensions = triangle.principal_tensions(&nodes)?;
        (0..2).for_each(|axis| assert_close(tensions[axis], expected[axis], 1e-10));
    }
    // Wrinkled, the fabric narrows by Poisson's ratio alone.
    let (triangle, nodes) = mapped(material, 0.0, strained([0.1, -0.2]))?;
    assert_close(triangle.fabric_extensions(&nodes)?[1], (1.0_f64 - 2.0 * 0.03).sqrt() - 1.0, 1e-9);
    Ok(())
}

/// From an onset of 1 N/m to a cap of 3 N/m, a modulus of 100 N/m levels off over a strain of 2%.
#[test]
fn the_compression_rises_from_the_onset_to_the_cap() -> Result<()> {
    let mut nodes = nodes_at(CORNER)?;
    let material = Stretch::isotropic(1e4, 0.0)?;
    let triangle =
        Membrane::at_rest(&nodes, [0, 1, 2], material, [1.0, 0.0])?.wrinkling(1.0, 3.0, 0.0);
    assert_refused(
        energy(&Membranes::new([triangle.wrinkling(4.0, 3.0, 0.0)]), &nodes),
        &["onset", "from 0 to the cap"],
    );
    for (strain, expected) in [
        (0.05, 500.0),
        (-5e-5, -0.5),
        (-0.015, -1.0 - 1.2 - 0.045),
        (-0.198, -1.0 - 1.98987 - 0.594),
    ] {
        nodes = nodes_at(CORNER.map(|at| strained([strain, 0.0]) * Vec3::from(at)))?;
        assert_close(triangle.principal_tensions(&nodes)?.iter().sum(), expected, 1e-5);
    }
    Ok(())
}

/// With no cap, only the modulus of folding resists, and only past a shortening of 2.5%.
#[test]
fn deep_wrinkles_are_resisted_but_not_the_narrowing_or_the_shear_of_the_fabric() -> Result<()> {
    let tensions = |material, map, modulus| -> Result<[f64; 2]> {
        let (triangle, nodes) = mapped(material, 0.0, map)?;
        Ok(triangle.folding(modulus).principal_tensions(&nodes)?)
    };
    let plain = Stretch::isotropic(1e3, 0.0)?;
    for (strain, modulus, expected) in
        [(-0.02, 100.0, 0.0), (-0.125, 100.0, -10.0), (-0.125, 1e6, -100.0)]
    {
        assert_close(tensions(plain, strained([0.0, strain]), modulus)?[1], expected, 1e-6);
    }
    let sheared = Matrix3::new(1.0, 0.2, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0);
    for (material, map) in [
        (Stretch::isotropic(1e3, 0.3)?, strained([0.3, -0.09])),
        (Stretch::woven(1e3, 1e3, 20.0), sheared),
    ] {
        assert_eq!(tensions(material, map, 100.0)?, tensions(material, map, 0.0)?);
    }
    let (triangle, nodes) = mapped(plain, 0.0, Matrix3::identity())?;
    assert_refused(energy(&Membranes::new([triangle.folding(-1.0)]), &nodes), &["folding"]);
    Ok(())
}

/// A supported strip buckles at `4 π² B / width²`, however few cells it has across.
#[test]
fn a_narrow_panel_of_paper_keeps_its_stiffness_up_to_its_buckling_load() -> Result<()> {
    for rows in [3, 4, 9] {
        let (mut sim, Fabric { stretch, bending, .. }) = (Simulation::new(), Fabric::PAPER);
        let cloth =
            sim.add_cloth(Cloth::grid([10 * rows, rows], [1.0, 0.1]).fabric(Fabric::PAPER))?;
        let load = 0.99 * 4.0 * PI * PI * bending / 0.01;
        deform(sim.nodes_mut(), |at| strained([-load / stretch.warp, 0.0]) * at)?;
        cloth.tensions(&sim)?.into_iter().for_each(|size| assert_close(size, load, 1e-6 * load));
    }
    Ok(())
}

/// With no cap, a wrinkled sheet has the energy of a pull along the one direction that stores the most.
#[test]
fn a_woven_triangle_wrinkles_along_its_best_direction_in_any_position() -> Result<()> {
    let (mut random, mut wrinkled) = (fastrand::Rng::with_seed(15), 0);
    for _ in 0..200 {
        let [warp, weft, shear] = [(); 3].map(|()| 10_f64.powf(3.0 * random.f64()));
        let mut material = Stretch::woven(warp, weft, shear);
        material.coupling = (1.8 * random.f64() - 0.9) * (warp * weft).sqrt();
        let stiffness = Matrix3::new(
            warp,
            material.coupling,
            0.0,
            material.coupling,
            weft,
            0.0,
            0.0,
            0.0,
            shear,
        );
        let map = Matrix3::identity() + Matrix3::from_fn(|_, _| 0.3 * random.f64() - 0.15);
        let green = (map.tr_mul(&map) - Matrix3::identity()) / 2.0;
        let strain = Vector3::new(green.m11, green.m22, 2.0 * green.m12);

        let (stress, compliance) = (stiffness * strain, stiffness.try_inverse().unwrap());
        let pulled = |angle: f64| {
            let pull =
                Vector3::new(angle.cos().powi(2), angle.sin().powi(2), angle.cos() * angle.sin());
            0.5 * pull.dot(&strain).max(0.0).powi(2) / pull.dot(&(compliance * pull))
        };
        let is_taut = stress.x > 0.0 && stress.x * stress.y > stress.z * stress.z;
        let best =
            (0..20_000).map(|step| pulled(PI * f64::from(step) / 20_000.0)).fold(0.0, f64::max);
        let expected = if is_taut { 0.5 * stress.dot(&strain) } else { best };
        wrinkled += usize::from(!is_taut && best > 0.0);

        let (triangle, nodes) =
            mapped(material, 0.0, Rotation3::new(2.0 * random_vector(&mut random)) * map)?;
        assert_close(
            energy(&Membranes::new([triangle]), &nodes)?,
            expected,
            1e-5 * expected + 1e-9,
        );
    }
    assert!(wrinkled > 100);
    Ok(())
}

#[test]
fn materials_with_a_free_motion_still_hang() -> Result<()> {
    let mut singular = Stretch::woven(1e3, 1e3, 10.0);
    singular.coupling = 1e3;
    for stretch in [Stretch::woven(1e3, 1e3, 0.0), Stretch::woven(1e3, 0.0, 10.0), singular] {
        for bending in [0.0, 1e-5] {
            let cloth = Cloth::grid([5, 5], [1.0, 1.0]).fabric(Fabric::new(0.2, stretch, bending));
            let mut sim = under_gravity(cloth.fixed([0, 5, 10, 15, 20]))?;
            run(&mut sim, 10, FRAME)?;
            assert!(position(&sim, 14).z < -0.4);
        }
    }
    Ok(())
}

/// The scene `handkerchief`: a metre square of `n` by `n` nodes, held by its middle seventh.
fn handkerchief(n: usize, stretch: Stretch, cut: Cut) -> Result<Cloth<Shell>> {
    let (regular, mesh) = (Mesh::grid([n, n], [1.0, 1.0])?, cut_grid([n - 1; 2], [1.0, 1.0], cut)?);
    let is_held = |&node: &usize| {
        (regular.positions()[node].xy().add_scalar(-0.5)).amax() < 1.0 / 14.0 + 1e-9
    };
    let places =
        (0..n * n).map(|node| if is_held(&node) { &regular } else { &mesh }.positions()[node]);
    let cloth = Cloth::from_mesh(mesh.with_positions(&Vec::from_iter(places))?);
    Ok(cloth.fabric(Fabric::new(0.15, stretch, 2.3e-6)).fixed((0..n * n).filter(is_held)))
}

/// The depth of its centre of mass after 3 s, and the factorisations a step.
fn drop_it(cloth: Cloth<Shell>) -> Result<(f64, f64)> {
    let mut sim = under_gravity(cloth)?;
    sim.add(Drag::new(6.0))?;
    let reports = run(&mut sim, 90, FRAME)?;
    Ok((-sim.nodes().centre_of_mass().unwrap().z, mean_factorisations(&reports)))
}

/// The depth is that of an independent explicit solver on 253² nodes.
fn assert_hangs(stiffness: f64, cut: Cut) -> Result<()> {
    let (depth, factorisations) =
        drop_it(handkerchief(43, Stretch::isotropic(stiffness, 0.243)?, cut)?)?;
    println!(
        "{stiffness:e} N/m, {cut:?}: {depth:.4} m deep, {factorisations:.1} factorisations a step"
    );
    assert_close(depth, 0.293, 0.05 * 0.293);
    assert!(factorisations <= 16.0, "{factorisations}");
    Ok(())
}

#[test]
fn a_stiff_handkerchief_hangs_to_its_true_depth() -> Result<()> {
    assert_hangs(4e5, Cut::Irregular)
}

#[test]
#[ignore = "slow"]
fn a_handkerchief_hangs_alike_at_any_stiffness_on_any_mesh() -> Result<()> {
    let cases =
        [2e3, 4e5, 1e8].into_iter().flat_map(|it| [(it, Cut::Rising), (it, Cut::Irregular)]);
    cases.into_iter().try_for_each(|(stiffness, cut)| assert_hangs(stiffness, cut))
}

/// On so coarse a mesh the plain law gives under 0.1 m.
#[test]
fn damping_a_limit_and_a_weave_do_not_lock_it_again() -> Result<()> {
    let isotropic = Stretch::isotropic(4e5, 0.243)?;
    let coarse = |stretch| handkerchief(15, stretch, Cut::Irregular);
    for cloth in [
        coarse(isotropic)?.stretch_damping(0.01),
        coarse(isotropic.limited_to(0.01))?,
        coarse(Stretch::woven(8e5, 3e5, 1e5))?,
    ] {
        assert_close(drop_it(cloth)?.0, 0.293, 0.15 * 0.293);
    }
    Ok(())
}

/// The force of the plain evaluation, which knows nothing of Newton's tangents, must balance the inertia.
#[test]
fn a_step_ends_at_the_minimum_of_the_law_itself() -> Result<()> {
    for method in [Method::CarriedStress, Method::Textbook] {
        let mut sim =
            under_gravity(handkerchief(15, Stretch::woven(300.0, 100.0, 20.0), Cut::Irregular)?)?;
        run(&mut sim, 5, FRAME)?;
        (sim.settings_mut().tolerance, sim.settings_mut().method) = (1e-8, method);
        let before = sim.nodes().velocities().to_vec();
        run(&mut sim, 1, FRAME)?;
        assert_balanced(&sim, &before)?;
    }
    Ok(())
}

fn assert_balanced(sim: &Simulation, velocities_before: &[Vec3]) -> Result<()> {
    let (nodes, gradient) = (sim.nodes(), sim.evaluate(Want::GRADIENT)?.gradient.unwrap());
    for (node, slope) in
        gradient.as_slice().chunks(3).enumerate().filter(|it| nodes.free_axes()[it.0][0])
    {
        let inertia =
            nodes.masses()[node] * (nodes.velocities()[node] - velocities_before[node]) / FRAME;
        assert_near(
            inertia + Vec3::from_row_slice(slope),
            [0.0; 3],
            1e-4 * nodes.masses()[node] * G,
        );
    }
    Ok(())
}
