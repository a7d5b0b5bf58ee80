//! Scene files do what they say.

use std::f64::consts::FRAC_PI_2;

use tautcloth::{
    Cloth, Example, Fabric, Gravity, Integrator, Result, Scene, Simulation, Stretch, Vec3,
};

use crate::common::*;

const SHEET: &str = "[[cloth]]\nname = \"sheet\"\ngrid = { nodes = [5, 5], size = [1.0, 1.0] }\n";

fn play(text: &str) -> Result<Scene> {
    let mut scene = Scene::parse(text, fixture(""))?;
    while !scene.is_finished() {
        assert!(scene.step()?.converged());
    }
    Ok(scene)
}

fn vertex(scene: &Scene, name: &str, vertex: usize) -> Result<Vec3> {
    Ok(scene.object(name)?.positions(scene.simulation())?[vertex])
}

#[test]
fn the_standard_scene_has_the_bits_of_its_rust_in_any_spelling() -> Result<()> {
    let (mut sim, fabric) =
        (Simulation::new(), Fabric::new(0.2, Stretch::isotropic(1e4, 0.3)?, 1e-5));
    sim.add(Gravity::earth())?;
    sim.add_cloth(Cloth::grid([5, 5], [1.0, 1.0]).fabric(fabric).fixed([0, 4]))?;
    (0..3).try_for_each(|_| sim.advance(0.01).map(drop))?;
    let text = format!(
        "version = 1 # für 布\ncontact = false\n[time]\ndt = 0.01\nframes = 3.0\n{SHEET}fixed = [0, 4]\n\
         material = {{ area_density = 0.2, stretch = 1e4, bending = 1e-5, poisson = 0.3 }}\n"
    );
    for text in spellings(&text) {
        assert_eq!(bits(play(&text)?.simulation()), bits(&sim));
    }
    Ok(())
}

#[test]
fn every_integrator_has_a_name() -> Result<()> {
    for &integrator in Integrator::ALL {
        let name = integrator.to_string().to_lowercase().replace(' ', "-");
        assert_eq!(
            Scene::parse(&format!("time.integrator = '{name}'"), "")?
                .simulation()
                .settings()
                .integrator,
            integrator
        );
    }
    Ok(())
}

#[test]
fn every_kind_of_term_can_be_reached() -> Result<()> {
    let mut scene = Scene::load(fixture("scene.toml"))?;
    assert!(scene.simulation().check_derivatives()?.confirmed > 0);
    let names: Vec<String> = scene.step()?.energies.into_iter().map(|term| term.name).collect();
    for name in [
        "gravity",
        "rug membrane",
        "rug hinges",
        "net structural",
        "net shear",
        "net bend",
        "tab plates",
        "chain spring",
        "chain nonlinear spring",
        "chain rod",
        "box",
        "pin",
        "slider",
        "spring",
        "rod",
        "joint",
        "seam",
        "hinge",
        "angle spring",
        "force",
        "moment",
        "wind",
        "pressure",
        "floor",
        "attraction",
        "drag",
        "contact",
    ] {
        assert!(names.iter().any(|own| own == name), "{name} is not among {names:?}");
    }
    Ok(())
}

#[test]
fn selections_choose_by_index_region_and_group() -> Result<()> {
    let fixed = |cloth: &str, selection: &str| -> Result<Vec<usize>> {
        let scene = Scene::parse(
            &format!("{cloth}translate = [0, 0, 2]\nfixed = {selection}"),
            fixture(""),
        )?;
        let (nodes, free) = (scene.objects()[0].nodes(), scene.simulation().nodes().free_axes());
        Ok((0..nodes.len()).filter(|&vertex| !free[nodes[vertex]][0]).collect())
    };
    assert_eq!(
        fixed(SHEET, "[3, { near = [0.5, 0.45, 0] }, { range = [24, 20], step = 2 }]")?,
        [3, 12, 20, 22, 24]
    );
    assert_eq!(fixed(SHEET, "{ box = [[0.75, 0, 2], [1, 0.25, 2]] }")?, [3, 4, 8, 9]);
    assert_eq!(
        fixed(SHEET, "{ sphere = { centre = [0, 0.5, 2], radius = 0.25 }, border = true }")?,
        [5, 10, 15]
    );
    assert_eq!([fixed(SHEET, "'border'")?.len(), fixed(SHEET, "'all'")?.len()], [16, 25]);
    let panels = "[[cloth]]\nmesh = 'panels.obj'\nup = 'y'\n";
    assert_eq!(fixed(panels, "{ group = 'left', top = 0 }")?, [2, 3, 8]);
    assert_eq!(
        fixed(&format!("{panels}part = ['right', {{ faces = [0, 0] }}]\n"), "{ group = 'right' }")?,
        [4, 5, 6]
    );
    Ok(())
}

#[test]
fn statics_is_one_frame_with_the_stretch_of_hooke() -> Result<()> {
    let scene = play(
        "time = { integrator = 'static', frames = 30 }\n[[network]]\nname = 'bob'\nnodes = [[0, 0, -1]]\nmasses = 2\n\
         [[spring]]\nfrom = { object = 'bob' }\nto = [0, 0, 0]\nstiffness = 100\n[[force]]\nforce = [0, 0, -5]",
    )?;
    assert_eq!(scene.frame(), 1);
    assert_near(vertex(&scene, "bob", 0)?, [0.0, 0.0, -1.0 - (2.0 * G + 5.0) / 100.0], 1e-7);
    Ok(())
}

#[test]
fn keys_move_supports_scale_loads_and_let_go() -> Result<()> {
    let scene = play(
        "gravity = [0, 0, 0]\ntime = { dt = 0.25, frames = 4, substeps = 2, integrator = 'backward-euler' }\n\
         [[network]]\nname = 'dots'\nnodes = [[1, 0, 0], [0, 2, 0], [0, 3, 0], [0, 4, 0]]\nmasses = [1, 0, 2, 1]\n\
         [[fix]]\nnodes = 0\nmotion = [{ turn = [0, 0, 1], keys = [[0, 0], [1, 1]] }, { slide = [0, 0, 2], keys = [[0, 0], [2, 1]] }]\n\
         [[pin]]\nnodes = 1\nstiffness = 1\nmotion = { slide = [3, 0, 0], keys = [[0, 0], [1, 1]], eased = true }\n\
         [[force]]\nnodes = [2, 3]\ntotal = [0, 0, 4]\nkeys = [[0, 0], [1, 1]]\n[[fix]]\nnodes = 3\nrelease = 0.9",
    )?;
    assert_near(vertex(&scene, "dots", 0)?, [1_f64.cos(), 1_f64.sin(), 1.0], 1e-12);
    assert_near(vertex(&scene, "dots", 1)?, [3.0, 2.0, 0.0], 1e-6);
    // Backward Euler under an acceleration of t goes h³ n (n + 1) (n + 2) / 6.
    assert_near(vertex(&scene, "dots", 2)?, [0.0, 3.0, 120.0 / 512.0], 1e-6);
    assert_near(vertex(&scene, "dots", 3)?, [0.0, 4.0, 2.0 / 64.0], 1e-6);
    Ok(())
}

#[test]
fn a_release_throws_the_node_on_time_and_leaves_other_holds() -> Result<()> {
    let scene = play(
        "time = { dt = 0.1, frames = 5 }\n[[network]]\nnodes = [[0, 0, 0], [0, 1, 0], [0, 2, 0]]\nmasses = 1\nfixed = 2\n\
         [[fix]]\nnodes = 1\naxes = ['z']\n[[fix]]\nrelease = 0.3\nmotion = { slide = [2, 0, 0], keys = [[0, 0], [1, 1]] }",
    )?;
    assert_near(vertex(&scene, "network", 0)?, [1.0, 0.0, -0.5 * G * 0.2 * 0.2], 1e-9);
    assert_near(vertex(&scene, "network", 1)?, [1.0, 1.0, 0.0], 1e-9);
    assert_near(vertex(&scene, "network", 2)?, [1.0, 2.0, 0.0], 1e-9);
    Ok(())
}

#[test]
fn a_part_is_sewn_and_loads_pass_over_its_loose_vertices() -> Result<()> {
    let panels = "gravity = [0, 0, 0]\ntime = { dt = 0.5, frames = 4 }\n[[cloth]]\nmesh = 'panels.obj'\nunit = 'cm'\n";
    let sewn = play(&format!("{panels}part = ['middle', 'right']\nsew = {{}}"))?;
    assert_near(vertex(&sewn, "cloth", 1)?, vertex(&sewn, "cloth", 4)?, 1e-5);
    let pushed = play(&format!("{panels}[[force]]\ntotal = [0, 0, 1e-3]"))?;
    assert_near(pushed.simulation().nodes().momentum(), [0.0, 0.0, 2e-3], 1e-5);
    Ok(())
}

#[test]
fn a_unit_applies_to_rest_lengths_and_degrees_are_doubted() -> Result<()> {
    let scene = play(
        "time.integrator = 'static'\n[[network]]\nunit = 'cm'\nnodes = [[0, 0, 0], [0, 0, -100]]\nmasses = 1\nfixed = 0\n\
         rods = { nodes = [0, 1], length = 120 }",
    )?;
    assert_near(vertex(&scene, "network", 1)?, [0.0, 0.0, -1.2], 1e-8);
    let creased = Scene::parse(
        &format!("{SHEET}creases = {{ nodes = [0, 6], stiffness = 1, rest_angle = 90 }}"),
        "",
    )?;
    assert_eq!(creased.warnings(), ["line 4: 90 is a lot for an angle in rad"]);
    Ok(())
}

#[test]
fn a_clamp_that_turns_takes_its_slope_along() -> Result<()> {
    let scene = play(&format!(
        "gravity = [0, 0, 0]\ntime.integrator = 'static'\n{SHEET}material = 'paper'\nclamped = {{ range = [0, 4] }}\n\
         [[fix]]\nnodes = {{ range = [0, 4] }}\nmotion = {{ turn = [1, 0, 0], keys = [[0, {FRAC_PI_2}]] }}"
    ))?;
    assert_near(vertex(&scene, "sheet", 24)?, [1.0, 0.0, 1.0], 1e-4);
    Ok(())
}

#[test]
fn a_fixed_node_cannot_jump_through_an_obstacle_in_the_first_step() -> Result<()> {
    let text = "[[network]]\nnodes = [[0, 0, 1], [0, 0, 1.5]]\nmasses = 1\nrods = [[0, 1]]\n[[obstacle]]\n\
        cuboid = { centre = [1, 0, 1.4], sides = [0.01, 9, 0.4] }\n[[fix]]\nnodes = 0\nmotion = { slide = [2, 0, 0], keys = [[0, 1]] }";
    let mut scene = Scene::parse(text, "")?;
    scene.step()?;
    assert!(scene.simulation().overlaps().is_empty());
    assert!(
        position(scene.simulation(), 1).z < 1.3,
        "it had to duck: {}",
        position(scene.simulation(), 1)
    );
    Ok(())
}

#[test]
fn a_frame_that_is_cancelled_between_its_steps_changes_nothing() -> Result<()> {
    let [mut scene, mut other] = [(); 2].map(|()| Scene::load(fixture("scene.toml")).unwrap());
    let (iterations, mut seen) = (other.step()?.iterations, 0);
    let outcome = scene.step_observed(|_| {
        seen += 1;
        if seen < iterations {
            std::ops::ControlFlow::Continue(())
        } else {
            std::ops::ControlFlow::Break(())
        }
    });
    assert_refused(outcome, &["cancelled"]);
    assert_eq!((scene.frame(), scene.simulation().time()), (0, 0.0));
    scene.step()?;
    assert_eq!(scene.checkpoint(), other.checkpoint());
    Ok(())
}

#[test]
fn imex_takes_the_named_terms_from_the_start_of_the_step() -> Result<()> {
    let scene = play(
        "gravity = [0, 0, 0]\ntime = { dt = 0.5, frames = 1, integrator = 'imex' }\nsolver.explicit = ['pin']\n\
         [[network]]\nnodes = [[1, 0, 0]]\nmasses = 1\n[[pin]]\ntarget = [0, 0, 0]\nstiffness = 2",
    )?;
    assert_near(vertex(&scene, "network", 0)?, [1.0 - 2.0 * 0.25, 0.0, 0.0], 1e-9);
    Ok(())
}

#[test]
fn bodies_and_planar_outlines_float_at_their_draft() -> Result<()> {
    let body = play(
        "time.integrator = 'static'\n[[body]]\ncuboid = [1, 1, 0.2]\ndensity = 250\n[[liquid]]\nlevel = 1",
    )?;
    assert_close(body.objects()[0].body().unwrap().position(body.simulation())?.z, 1.05, 1e-6);
    let bar = play(
        "planar = true\ntime.integrator = 'static'\n[[cloth]]\ngrid = { nodes = [2, 2], size = [1, 0.2] }\n\
         springs = { area_density = 25, stiffness = 1e8, shear_stiffness = 1e8 }\n\
         [[liquid]]\nlevel = 0\noutline = [0, 1, 3, 2]\nthickness = 0.1",
    )?;
    assert_close(vertex(&bar, "cloth", 0)?.y, -0.05, 1e-5);
    Ok(())
}

#[test]
fn a_bad_start_is_refused_mended_or_ignored_as_the_file_says() -> Result<()> {
    let text = |more| {
        format!(
            "time.frames = 1\n{SHEET}[[obstacle]]\nsphere = {{ centre = [0.5, 0.5, -0.099], radius = 0.1 }}\n[contact]\n{more}"
        )
    };
    assert_refused(play(&text("push_apart = 1e-4")), &["overlapping pairs", "sphere"]);
    assert!(play(&text(""))?.warnings()[0].contains("were moved apart"));
    assert!(play(&text("push_apart = 0.003"))?.warnings()[0].contains("0 after pushing"));
    assert!(play(&text("ignore_overlaps = true"))?.warnings()[0].contains("ignored"));
    assert_close(
        vertex(&play(&text("passing = [['sheet', 'sphere']]"))?, "sheet", 12)?.z,
        -0.5 * G * FRAME * FRAME,
        1e-9,
    );
    Ok(())
}

#[test]
fn the_built_in_scenes_are_the_files_of_the_examples() -> Result<()> {
    let folder = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("examples/scenes");
    let files: usize = Example::ALL.iter().map(|example| 1 + example.files().count()).sum();
    assert_eq!(files, std::fs::read_dir(&folder).unwrap().count());
    for example in Example::ALL {
        assert_eq!(
            example.scene()?.checkpoint(),
            Scene::load(folder.join(format!("{}.toml", example.name())))?.checkpoint()
        );
    }
    Ok(())
}
