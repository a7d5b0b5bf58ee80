//! A scene file before it is built: its text, and where the files are that it names.

mod overrides;

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use tautcloth_simulation::internal::{errors, replace};
use tautcloth_simulation::{Checkpoint, Dressing, Result};

use crate::build::{Fitting, build};
use crate::document::{Place, Source};
use crate::scene::saved;
use crate::{Example, Scene};
pub(crate) use overrides::value_at;

/// The keys whose text is the path of a file.
const PATH_KEYS: [&str; 6] = ["mesh", "pattern", "cache", "morph", "rest", "start"];

/// The text of a scene, whose keys can be overridden before it is built.
///
/// ```
/// # use tautcloth_scene as tautcloth;
/// let file = tautcloth::SceneFile::find("drape")?.set("contact.friction", "0.8")?;
/// assert_eq!(file.scene()?.simulation().parameter("contact.friction")?, 0.8);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct SceneFile {
    pub(crate) source: Source,
    folder: PathBuf,
    /// The built-in scene that has its files, unless they are on disk.
    example: Option<Example>,
    relocated: BTreeMap<String, PathBuf>,
}

/// A file that a scene names.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedFile {
    /// What the scene calls it.
    pub name: String,
    /// Where that is.
    pub path: PathBuf,
    /// The files that make it up: itself, the frames of a sequence, or a glTF file and its buffers. It has none if it cannot be read.
    pub parts: Vec<PathBuf>,
}

/// # Reading one
impl SceneFile {
    /// Reads a file of up to 32 MiB. The paths in it are relative to it.
    pub fn load(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        Ok(Self::new(Source::load(path)?, path.parent().unwrap_or(path)))
    }

    /// Reads a file, or if there is none, gives the [`Example`] of that name.
    pub fn find(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        match path.to_str().and_then(Example::named) {
            Some(example) if !path.is_file() => Self::of_example(example),
            None if path.extension().is_none() && !path.exists() => Err(errors::no_such_scene(
                path.into(),
                Example::ALL.iter().map(Example::name).collect(),
            )),
            _ => Self::load(path),
        }
    }

    /// That of a `text`, whose paths are relative to `folder`.
    pub fn parse(text: &str, folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Source::new("scene text", text.as_bytes())?, folder.as_ref()))
    }

    /// That of any serde data with the keys of a scene file. Its errors name keys, and no lines.
    pub fn from_tables(tables: &impl serde::Serialize, folder: impl AsRef<Path>) -> Result<Self> {
        Ok(Self::new(Source::of_tables("the scene", tables)?, folder.as_ref()))
    }

    pub(crate) fn new(source: Source, folder: &Path) -> Self {
        Self { source, folder: folder.into(), example: None, relocated: BTreeMap::new() }
    }

    pub(crate) fn of_example(example: &Example) -> Result<Self> {
        let source = Source::new(example.name(), example.text().as_bytes())?;
        Ok(Self { example: Some(*example), ..Self::new(source, Path::new("")) })
    }
}

/// # Changing it
impl SceneFile {
    /// Gives the key at a `path` a `value`, which is written as in a scene file, though text needs no quotes.
    ///
    /// A path is such as `contact.friction`, `gravity.z` or `cloth.sheet.material.bending`. One of several tables is chosen by its
    /// name, or by its number from 0. The text loses its comments, and errors then name keys in place of lines.
    pub fn set(self, path: &str, value: &str) -> Result<Self> {
        let mut tables = self.tables()?;
        overrides::set(&mut tables, path, value)
            .map_err(|problem| errors::parameter(path, problem))?;
        self.with_tables(&tables)
    }

    pub(crate) fn tables(&self) -> Result<toml::Table> {
        self.source.parse()?;
        Ok(self.text().parse().map_err(std::io::Error::other)?)
    }

    pub(crate) fn with_tables(&self, tables: &toml::Table) -> Result<Self> {
        Ok(Self { source: Source::of_tables(self.source.name(), tables)?, ..self.clone() })
    }

    /// Has it read the file of this `name` from another `path`. The scene stays the same one to its checkpoints.
    #[must_use]
    pub fn relocate(mut self, name: &str, path: impl Into<PathBuf>) -> Self {
        self.relocated.insert(name.into(), path.into());
        self
    }
}

/// # What it holds
impl SceneFile {
    /// Its text.
    pub fn text(&self) -> &str {
        self.source.text()
    }

    /// The built-in scene that it came from.
    pub fn example(&self) -> Option<&Example> {
        self.example.as_ref()
    }

    /// The meshes, patterns and animations on disk that it names. With those it can be built on another machine.
    pub fn files(&self) -> Result<Vec<NamedFile>> {
        fn names<'a>(place: Place<'a>, found: &mut Vec<&'a str>) {
            found.extend(place.text().filter(|_| PATH_KEYS.contains(&place.name)));
            place.children().for_each(|child| names(child, found));
        }
        let (document, mut all) = (self.source.parse()?, Vec::new());
        names(document.root(), &mut all);
        all.sort_unstable();
        all.dedup();
        let file = |name: &str| {
            let path = self.path_of(name)?;
            Some(NamedFile { name: name.into(), parts: tautcloth_mesh::parts_of(&path), path })
        };
        Ok(all.into_iter().filter_map(file).collect())
    }

    /// Writes it to a file, from whose folder its paths then lead to the same files. An earlier file is replaced whole or not at all.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let (path, mut tables) = (path.as_ref(), toml::Value::from(self.tables()?));
        let folder_of = |file: &Path| Path::new(".").join(file).parent()?.canonicalize().ok();
        let way = |name: &str| {
            let file =
                self.path_of(name).filter(|_| Path::new(name).is_relative() && name != "uv")?;
            let way =
                pathdiff::diff_paths(folder_of(&file)?, folder_of(path)?)?.join(file.file_name()?);
            way.into_os_string().into_string().ok()
        };
        let (before, mut open) = (tables.clone(), vec![("", &mut tables)]);
        while let Some((key, value)) = open.pop() {
            match value {
                toml::Value::Table(table) => {
                    open.extend(table.iter_mut().map(|(key, value)| (key.as_str(), value)))
                }
                toml::Value::Array(items) => open.extend(items.iter_mut().map(|item| ("", item))),
                toml::Value::String(name) if PATH_KEYS.contains(&key) => {
                    way(name).into_iter().for_each(|way| *name = way)
                }
                _ => {}
            }
        }
        let source = if tables == before {
            self.source.clone()
        } else {
            Source::of_tables(self.source.name(), &tables)?
        };
        replace(path, source.text().as_bytes())
    }

    /// Where the file of this `name` is, unless it is built in.
    pub(crate) fn path_of(&self, name: &str) -> Option<PathBuf> {
        let on_disk = || self.built_in(name).is_none().then(|| self.folder.join(name));
        self.relocated.get(name).cloned().or_else(on_disk)
    }

    pub(crate) fn built_in(&self, name: &str) -> Option<&'static str> {
        Some(self.example?.files().find(|file| file.0 == name)?.1)
    }
}

/// # Building it
impl SceneFile {
    /// Its scene at the start. Any garments are sewn and dressed, which may take minutes.
    pub fn scene(&self) -> Result<Scene> {
        build(self, false, Fitting::Anew(None))
    }

    /// The same, showing an `observer` how far dressing is. If that returns `Break`, it ends as a cancelled step does.
    pub fn scene_observed(
        &self,
        observer: impl FnMut(Dressing) -> ControlFlow<()>,
    ) -> Result<Scene> {
        build(self, false, Fitting::Anew(Some(Box::new(observer))))
    }

    /// Its scene, as [`Scene::load_begun`] gives it.
    pub fn begun_scene(&self) -> Result<Scene> {
        build(self, true, Fitting::Anew(None))
    }

    /// Its scene at a `checkpoint`, as [`Scene::load_at`] gives it.
    pub fn scene_at(&self, checkpoint: &Checkpoint) -> Result<Scene> {
        let mut scene = self.scene_for(checkpoint)?;
        scene.restore(checkpoint).map(|()| scene)
    }

    /// The same before the `checkpoint` is restored, for a scene that must first be given its parameters or terms of your own.
    pub fn scene_for(&self, checkpoint: &Checkpoint) -> Result<Scene> {
        build(self, true, Fitting::Saved(saved::read(checkpoint)?.2.as_ref()))
    }
}

impl std::fmt::Debug for SceneFile {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SceneFile").field("name", &self.source.name()).finish_non_exhaustive()
    }
}
