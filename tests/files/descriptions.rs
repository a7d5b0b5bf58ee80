//! A scene is data that Rust can build, edit and write back.

use tautcloth::description::{
    Backend, Cloth, CustomMaterial, Description, Grid, Integrator, List, Network, Region, Time,
};
use tautcloth::{Example, Result, Scene};

use crate::common::*;

#[test]
fn a_scene_built_in_code_moves_as_its_file_does() -> Result<()> {
    let sheet = Cloth {
        name: Some("sheet".into()),
        grid: Some(Grid { nodes: [4, 3], size: [0.3, 0.2] }),
        material: Some(CustomMaterial { stretch: Some(1e4.into()), ..Default::default() }.into()),
        fixed: List::one(Region { range: Some([0, 3]), step: Some(3), ..Default::default() }),
        translate: Some([0.0, 0.0, 0.1].into()),
        ..Default::default()
    };
    let time = Time { dt: Some(0.01), integrator: Some(Integrator::Bdf2), ..Default::default() };
    let mut built = Scene::from_description(
        &Description { time: Some(time), cloth: [sheet].into(), ..Default::default() },
        "",
    )?;
    let mut read = Scene::parse(
        "time = { dt = 0.01, integrator = 'bdf2' }
         [[cloth]]
         name = 'sheet'
         grid = { nodes = [4, 3], size = [0.3, 0.2] }
         material.stretch = 1e4
         fixed = [0, 3]
         translate = [0, 0, 0.1]",
        "",
    )?;
    for _ in 0..3 {
        built.step().and(read.step())?;
    }
    assert!(position(built.simulation(), 11).z < 0.099);
    assert_eq!(bits(built.simulation()), bits(read.simulation()));
    Ok(())
}

/// A checkpoint has a checksum of every key and value, so it would be refused if one were lost or changed.
#[test]
fn a_scene_that_is_written_back_takes_the_checkpoints_of_its_original() -> Result<()> {
    let stored = (std::fs::read_to_string(fixture("scene.toml"))?, fixture(""));
    let examples =
        Example::ALL.iter().map(|example| (example.text().into(), "examples/scenes".into()));
    for (text, folder) in examples.chain([stored]) {
        let description = Description::parse(&text)?;
        assert_eq!(Description::parse(&description.to_toml()?)?, description);
        Scene::from_description(&description, &folder)?
            .restore(&Scene::parse(&text, &folder)?.checkpoint())?;
    }
    Ok(())
}

#[test]
fn a_description_passes_through_other_formats_and_files() -> Result<()> {
    let mut description = Description::load(fixture("scene.toml"))?;
    description.cloth[0].name = Some("\"a\" \\ 'b'\n[[body]] # 布".into());
    description.cloth[0].scale = Some(0.1 + 0.2);
    let json = serde_json::to_string(&description).unwrap();
    assert_eq!(serde_json::from_str::<Description>(&json).unwrap(), description);

    let folder = tempfile::tempdir()?;
    description.save(folder.path().join("scene.toml"))?;
    assert_eq!(Description::load(folder.path().join("scene.toml"))?, description);
    Ok(())
}

#[test]
fn a_fault_in_a_built_description_shows_its_key() {
    let network = |mass: f64| Network {
        nodes: vec![[0.0; 3].into()],
        masses: List::one(mass),
        ..Default::default()
    };
    let scene = |mass| {
        Scene::from_description(
            &Description { network: [network(mass)].into(), ..Default::default() },
            "",
        )
    };
    assert_refused(scene(-2.0), &["masses (kg) is -2", "masses = -2"]);
    assert_refused(scene(f64::NAN), &["masses needs a finite number", "masses = nan"]);
}

#[test]
fn a_description_names_every_integrator_and_backend() {
    let words = Integrator::ALL.iter().map(|it| it.word());
    assert!(
        words.eq(tautcloth::Integrator::ALL.iter().map(|it| it.name()).chain(["auto", "static"]))
    );
    let words = Backend::ALL.iter().map(|it| it.word());
    assert!(words.eq(tautcloth::sparse::Backend::ALL.iter().map(|it| it.name())));
}
