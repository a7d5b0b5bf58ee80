//! A tile of cloth lands on a table. The run is recorded, stopped half way, and resumed.

use std::path::Path;

use tautcloth::{
    Checkpoint, Cloth, Contact, ContactForce, Error, Example, Existing, Fabric, Format, Gravity,
    Mesh, Obstacle, Recorder, Result, Scene, SceneObject, Simulation, Skin, Stretch, Vec3, View,
};

fn scene(frames: usize) -> Result<Scene> {
    let mut sim = Simulation::new();
    let felt = Fabric::new(0.5, Stretch::isotropic(1e3, 0.3)?.limited_to(0.1), 1e-4);
    let tile = Cloth::grid([4, 4], [0.2, 0.2])
        .fabric(felt)
        .translate([0.0, 0.0, 0.02])
        .velocity([0.1, 0.0, 0.0]);
    sim.add_cloth(tile.named("tile").skin(Skin::new().material("felt")))?;
    sim.add_obstacle(Obstacle::floor(0.0).named("table"))?;
    sim.set_contact(
        Contact::new().thickness(2e-3).self_contact(false).friction_between("felt", "table", 0.8),
    )?;
    sim.add(Gravity::earth())?;
    let mut scene = Scene::new(sim, 0.05, frames)?;
    scene.set_view(View::new().size(48, 32)).map(|()| scene)
}

fn record(folder: &Path, frames: usize, existing: Existing) -> Result<Scene> {
    let mut scene = scene(frames)?;
    let mut recorder =
        Recorder::open(folder, &[Format::Obj, Format::Usd, Format::Gif], existing, &mut scene)?;
    while !scene.is_finished() {
        let report = scene.step()?;
        recorder.record(&scene, &report)?;
    }
    recorder.finish(&scene).map(|()| scene)
}

#[test]
fn main() -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    record(folder.path(), 6, Existing::Refuse)?;
    assert!(matches!(record(folder.path(), 12, Existing::Refuse), Err(Error::Recording { .. })));
    let shot = record(folder.path(), 12, Existing::Resume)?;

    let (sim, tile): (&Simulation, &SceneObject) = (shot.simulation(), shot.object("tile")?);
    let weight = 0.5 * 0.04 * Gravity::EARTH;
    assert!(shot.converged() && sim.overlaps().is_empty() && sim.contact_warnings().is_empty());
    assert!((sim.contact_force_on("table")? + weight * Vec3::z()).norm() < 0.05 * weight);
    assert!(sim.contacts().iter().all(|contact: &ContactForce| contact.pressing >= 0.0));
    assert_eq!(Mesh::load(folder.path().join("tile_0012.obj"))?.positions(), tile.positions(sim)?);

    let (mut twin, file) = (scene(12)?, folder.path().join("landed.checkpoint"));
    shot.checkpoint().save(&file)?;
    twin.restore(&Checkpoint::load(&file)?)?;
    assert_eq!((twin.frame(), twin.simulation().nodes()), (12, sim.nodes()));
    assert!(matches!(
        Example::named("net").unwrap().scene()?.restore(&shot.checkpoint()),
        Err(Error::Checkpoint { .. })
    ));
    assert!(
        matches!(Scene::parse("[time]\ndt = 'long'", "."), Err(Error::Scene(fault)) if fault.line == 2)
    );
    Ok(())
}
