//! Files that other people made. They are not part of the project: these tests run with `--ignored`, and
//! find them in the folder named by `TAUTCLOTH_DATA`.

use std::path::PathBuf;

use tautcloth::{Mesh, Result, Vec3};
use tautcloth_contact::{Kind, time_of_impact};

use crate::common::data;
use crate::guarantee::heights;
use crate::scenes;

/// Each is four corners at the start and at the end, and whether the features collide on the way.
fn queries(kind: &str) -> Vec<([[Vec3; 4]; 2], bool)> {
    let within = |folder: PathBuf| {
        folder.read_dir().into_iter().flatten().map(|entry| entry.unwrap().path())
    };
    let mut queries = Vec::new();
    for file in within(data("ccd")).flat_map(|scene| within(scene.join(kind))) {
        let text = std::fs::read_to_string(file).unwrap();
        let numbers: Vec<f64> =
            text.lines().flat_map(|line| line.split(',')).map(|it| it.parse().unwrap()).collect();
        for rows in numbers.as_chunks::<7>().0.as_chunks::<8>().0 {
            let point =
                |row: usize| Vec3::from_fn(|axis, _| rows[row][2 * axis] / rows[row][2 * axis + 1]);
            queries.push(([[0, 1, 2, 3].map(point), [4, 5, 6, 7].map(point)], rows[0][6] == 1.0));
        }
    }
    queries
}

/// The queries are those of Wang et al., "A large-scale benchmark and an inclusion-based algorithm for
/// continuous collision detection" (2021).
#[test]
#[ignore = "needs TAUTCLOTH_DATA"]
fn no_collision_of_the_sample_queries_is_missed() {
    for (name, kind, counts) in
        [("vertex-face", Kind::PointFace, [1500, 184]), ("edge-edge", Kind::Edges, [1324, 130])]
    {
        let (mut tally, queries) = ([[0; 2]; 2], queries(name));
        for ([from, to], collides) in &queries {
            tally[usize::from(*collides)]
                [usize::from(time_of_impact(kind, [from, to], 0.0, 0.0) < 1.0)] += 1;
        }
        let [[_, false_alarms], [missed, found]] = tally;
        println!("{name}: {found} found, {missed} missed, {false_alarms} false alarms");
        assert_eq!([queries.len(), found], counts);
    }
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA, and takes minutes"]
fn full_size_shirt_falls_in_a_heap() -> Result<()> {
    let mut scene = scenes::dropped(&Mesh::load_obj(data("obj/tshirt_blender.obj"))?, 0.06)?;
    let [lowest, highest] = heights(&scene, 0)?;
    scene.run()?;
    assert!(heights(&scene, 0)?[1] < lowest + 0.3 * (highest - lowest));
    Ok(())
}

#[test]
#[ignore = "needs TAUTCLOTH_DATA, and takes minutes"]
fn full_size_dress_settles_with_no_new_crossing() -> Result<()> {
    let mut scene = scenes::worn(&Mesh::load_obj(data("obj/dress_on_body.obj"))?, 29456)?;
    let (first, [_, top]) = (scene.crossings()?, heights(&scene, 0)?);
    println!("{} crossings at first; {}", first.len(), scene.sim.overlaps());
    assert!(first.iter().flatten().all(|face| face.0 == 0), "none is with the wearer");
    let knotted: Vec<_> = first.iter().flatten().collect();
    for step in 1..=scene.steps {
        let (report, now) = (scene.step()?, scene.crossings()?);
        println!(
            "step {step}: {} crossings, {} new pairs; {report}",
            now.len(),
            now.difference(&first).count()
        );
        assert!(report.converged() && now.iter().flatten().all(|face| knotted.contains(&face)));
    }
    assert!(heights(&scene, 0)?[1] > top - 0.05, "it is still worn");
    Ok(())
}
