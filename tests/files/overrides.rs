//! Keys that are set by their paths, and scenes that are cloned or moved.

use tautcloth::description::Description;
use tautcloth::{Result, SceneFile};

use crate::common::*;

const SCENE: &str = r#"contact = true
[[cloth]]
name = "a.b"
grid = { nodes = [3, 3], size = [1, 1] }
material = "silk"
[[obstacle]]
floor = -1
[[obstacle]]
floor = -2
[[wind]]
velocity = [1, 2, 3]
"#;

#[test]
fn an_override_is_an_edit_of_the_file() -> Result<()> {
    let cases = [
        ("cloth.a.b.material", "denim", "silk", "denim"),
        ("cloth.material.bending", "2", "\"silk\"", "{ preset = \"silk\", bending = 2 }"),
        ("cloth.0.grid.nodes", "[4, 5]", "[3, 3]", "[4, 5]"),
        ("obstacle.floor_2.floor", "-5", "-2", "-5"),
        ("wind.velocity.y", "7", "2, 3]", "7, 3]"),
        ("contact.friction", "0.5", "true", "{ friction = 0.5 }"),
        ("gravity.x", "1", "true", "true\ngravity = [1, 0, -9.81]"),
        ("time.frames", "4", "true", "true\ntime.frames = 4"),
    ];
    for (path, value, old, new) in cases {
        let file = SceneFile::parse(SCENE, "")?.set(path, value)?;
        assert_eq!(Description::parse(file.text())?, Description::parse(&SCENE.replace(old, new))?);
    }
    Ok(())
}

#[test]
fn a_wrong_override_is_named_by_its_path() {
    let cases: [(&str, &str, &[&str]); 6] = [
        ("contact.fricton", "1", &["at contact", "fricton", "\"friction\""]),
        ("contact.friction", "0,5", &["at contact.friction", "number"]),
        ("obstacle.wall.floor", "1", &["\"floor\", \"floor_2\""]),
        ("wind.velocity.3", "1", &["no item 3"]),
        ("cloth.name.first", "1", &["the whole of name"]),
        ("contact..friction", "1", &["a dot"]),
    ];
    for (path, value, words) in cases {
        assert_refused(
            SceneFile::parse(SCENE, "").and_then(|it| it.set(path, value)?.scene()),
            words,
        );
    }
}

#[test]
fn a_clone_and_a_scene_with_its_files_elsewhere_go_on_alike() -> Result<()> {
    let file = SceneFile::load(fixture("scene.toml"))?;
    let (mut scene, mut moved) = (file.scene()?, SceneFile::parse(file.text(), "nowhere")?);
    scene.step()?;
    for own in file.files()? {
        assert_eq!(own.parts, [fixture(&own.name)]);
        moved = moved.relocate(&own.name, own.path);
    }
    let others = [scene.clone(), moved.scene_at(&scene.checkpoint())?];
    scene.step()?;
    for mut other in others {
        other.advance(other.dt())?;
        assert_eq!(bits(other.simulation()), bits(scene.simulation()));
    }
    Ok(())
}
