//! `tautcloth new`.

mod shot;

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use tautcloth::{Example, Mesh};

use crate::failure::{Failure, Result};
use crate::report::Report;
use crate::scene::has_extension;

/// A mesh is a flat sheet if it is thinner than this share of its size.
const FLAT: f64 = 0.01;

/// What lays down a sheet that stands across the x axis.
const LYING: &str = "rotate = { axis = [0, 1, 0], degrees = 90 }\n";

/// What a mesh with loose edges may be given.
const SEWING: &str = "# sew = {}               # draw its loose edges shut as seams; `new --on BODY` sews them round a body\n";

/// Write a commented scene to start from
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  tautcloth new                               scene.toml: a sheet that falls on a ball
  tautcloth new wind.toml --example curtain
  tautcloth new shirt.toml --from shirt.obj
  tautcloth new crane.toml --from crane.fold
  tautcloth new shot.toml --from shirt_specification.json --on body.obj
  tautcloth new shot.toml --from shirt.obj --from coat.obj --on walk.glb")]
pub struct New {
    /// The file to write; one that exists is never replaced
    #[arg(default_value = "scene.toml")]
    file: PathBuf,
    /// The built-in scene to copy, with its meshes
    #[arg(long, short, value_name = "NAME", default_value = "drape", value_parser = examples())]
    example: &'static Example,
    /// Make it for a mesh, a crease pattern or a sewing pattern of your own; with --on, for several layers, the innermost first
    #[arg(long, value_name = "FILE", conflicts_with = "example")]
    from: Vec<PathBuf>,
    #[command(flatten)]
    character: shot::Character,
}

fn examples() -> impl TypedValueParser<Value = &'static Example> {
    let names = Example::ALL
        .iter()
        .map(|example| PossibleValue::new(example.name()).help(example.summary()));
    PossibleValuesParser::new(names).try_map(|name| Example::named(&name).ok_or("unknown"))
}

impl New {
    pub fn execute(&self, report: &mut Report) -> Result<()> {
        let folder =
            self.file.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."));
        fs::create_dir_all(folder).map_err(|error| unwritable(folder, &error))?;
        let mut files = Vec::new();
        match (&self.from[..], &self.character.on) {
            (garments, Some(body)) => {
                files.push((self.file.clone(), self.character.shot(garments, body, folder)?))
            }
            ([shape], _) if !has_extension(shape, "json") => {
                files.push((self.file.clone(), scene_for(shape, folder)?))
            }
            ([_, ..], _) => {
                return Err(Failure::Input(
                    "a sewing pattern, or several garments, need a body; name its mesh with --on"
                        .into(),
                ));
            }
            ([], _) => {
                files.push((self.file.clone(), self.example.text().into()));
                let beside = self
                    .example
                    .files()
                    .map(|(name, text)| (self.file.with_file_name(name), text.to_string()));
                files.extend(beside.filter(|(path, text)| {
                    !fs::read(path).is_ok_and(|there| there == text.as_bytes())
                }));
            }
        }
        if let Some((path, _)) = files.iter().find(|(path, _)| path.exists()) {
            return Err(Failure::Input(format!(
                "{} exists; remove it, or choose another name or folder",
                path.display()
            )));
        }
        for (path, text) in &files {
            File::create_new(path)
                .and_then(|mut file| file.write_all(text.as_bytes()))
                .map_err(|error| unwritable(path, &error))?;
        }
        report.add(
            "written",
            Vec::from_iter(files.iter().map(|(path, _)| path.display().to_string())),
        );
        Ok(())
    }
}

fn unwritable(path: &Path, error: &std::io::Error) -> Failure {
    Failure::Input(format!("cannot write {}: {error}", path.display()))
}

/// A scene in a `folder` that folds the `shape` of a file, or drops it on the floor.
fn scene_for(shape: &Path, folder: &Path) -> Result<String> {
    let mesh = Mesh::load(shape)?;
    let (path, name) = (path_from(folder, shape)?, name_of(shape));
    let ((unit, metres), [low, high]) = (mesh.likely_unit().unwrap_or(("m", 1.0)), mesh.bounds());
    let size = metres * (high - low).max();
    Ok(if has_extension(shape, "fold") {
        format!(
            include_str!("paper.toml"),
            name = name,
            path = path,
            scale = 0.3 * metres / size.max(1e-12)
        )
    } else {
        // Exporters of OBJ and glTF put y up, and those of STL and PLY leave z.
        // A flat sheet is laid down, whichever of the two it lies across.
        let is_flat = |axis: usize| high[axis] - low[axis] <= FLAT * (high - low).max();
        let is_y_up = !is_flat(2)
            && (is_flat(1) || ["obj", "glb", "gltf"].iter().any(|it| has_extension(shape, it)));
        let (up, axis) = if is_y_up { ("y", 1) } else { ("z", 2) };
        let turn = if is_flat(0) && !is_flat(axis) { LYING } else { "" };
        let lowest = if turn.is_empty() { low[axis] } else { -high.x };
        let floor = metres * lowest - 0.1 * size;
        format!(
            include_str!("cloth.toml"),
            name = name,
            path = path,
            unit = unit,
            size = size,
            up = up,
            turn = turn,
            sew = if mesh.threads().is_empty() { "" } else { SEWING },
            floor = floor
        )
    })
}

/// The name of the object in a `file`, as a string of TOML.
fn name_of(file: &Path) -> String {
    let stem =
        file.file_stem().unwrap_or_default().to_string_lossy().replace(char::is_control, "_");
    quoted(&stem.chars().take(50).collect::<String>())
}

/// The way from a `folder` to a `file`, as a string of TOML.
fn path_from(folder: &Path, file: &Path) -> Result<String> {
    let way = relative(file, folder).map(|way| quoted(&way));
    way.ok_or_else(|| Failure::Input(format!("the path {file:?} is not UTF-8; rename it")))
}

fn relative(file: &Path, folder: &Path) -> Option<String> {
    let [file, folder] = [std::path::absolute(file).ok()?, folder.canonicalize().ok()?];
    let file = file.parent()?.canonicalize().ok()?.join(file.file_name()?);
    let way = pathdiff::diff_paths(&file, folder).unwrap_or(file);
    way.into_os_string().into_string().ok()
}

/// As a string of TOML.
fn quoted(text: &str) -> String {
    let is_special = |letter: char| letter.is_control() || "\"\\".contains(letter);
    let escaped = text.chars().map(|letter| {
        if is_special(letter) { format!("\\u{:04x}", letter as u32) } else { letter.into() }
    });
    format!("\"{}\"", escaped.collect::<String>())
}
