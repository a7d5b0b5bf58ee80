//! Scene files, from a path, a text or Python's own values.

use std::path::PathBuf;

use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};
use tautcloth::Checkpoint;
use toml::Value;

use crate::errors::{OrRaise, bad_input};
use crate::scene::Scene;
use crate::threads;

/// How deep values may be nested, which also ends a list that holds itself.
const DEEPEST: usize = 16;

/// The most values of a scene. Their text would pass the limit of a scene file.
const MOST_VALUES: usize = 1 << 23;

#[pyclass(frozen, module = "tautcloth._native")]
pub struct SceneFile(tautcloth::SceneFile);

#[pymethods]
impl SceneFile {
    #[staticmethod]
    fn find(path: PathBuf) -> PyResult<Self> {
        tautcloth::SceneFile::find(path).map(Self).or_raise()
    }

    #[staticmethod]
    fn parse(text: &str, folder: PathBuf) -> PyResult<Self> {
        tautcloth::SceneFile::parse(text, folder).map(Self).or_raise()
    }

    #[staticmethod]
    fn from_tables(tables: &Bound<PyDict>, folder: PathBuf) -> PyResult<Self> {
        let Value::Table(tables) = Conversion::default().value(tables)? else {
            return Self::parse("", folder);
        };
        tautcloth::SceneFile::from_tables(&tables, folder).map(Self).or_raise()
    }

    fn with_value(&self, path: &str, value: &Bound<PyAny>) -> PyResult<Self> {
        let value = Conversion { keys: vec![path.into()], count: 0 }.value(value)?;
        self.0.clone().set(path, &value.to_string()).map(Self).or_raise()
    }

    fn relocated(&self, name: &str, path: PathBuf) -> Self {
        Self(self.0.clone().relocate(name, path))
    }

    fn text(&self) -> &str {
        self.0.text()
    }

    fn built_in_files(&self) -> Vec<(&'static str, &'static str)> {
        self.0.example().into_iter().flat_map(tautcloth::Example::files).collect()
    }

    fn files(&self) -> PyResult<Vec<(String, PathBuf, Vec<PathBuf>)>> {
        let files = self.0.files().or_raise()?.into_iter();
        Ok(files.map(|it| (it.name, it.path, it.parts)).collect())
    }

    /// Its scene at the start, or with the garments of a `checkpoint` that is yet to be restored.
    #[pyo3(signature = (checkpoint=None))]
    fn build(&self, py: Python, checkpoint: Option<&[u8]>) -> PyResult<Scene> {
        let scene = threads::run(py, |watch| match checkpoint {
            Some(bytes) => self.0.scene_for(&Checkpoint::from_bytes(bytes)?),
            None => self.0.scene_observed(|_| watch.look()),
        })?;
        scene.map(Scene::new).or_raise()
    }
}

/// From Python's values to those of a scene file.
#[derive(Default)]
struct Conversion {
    /// The way to the present value.
    keys: Vec<String>,
    count: usize,
}

impl Conversion {
    fn value(&mut self, value: &Bound<PyAny>) -> PyResult<Value> {
        self.count += 1;
        if self.keys.len() > DEEPEST || self.count > MOST_VALUES {
            return Err(self.refusal(&format!(
                "is past the limits of {DEEPEST} levels and {MOST_VALUES} values; keep large shapes in mesh files"
            )));
        }
        Ok(if value.is_instance_of::<PyBool>() {
            Value::Boolean(value.extract()?)
        } else if value.is_instance_of::<PyInt>() {
            Value::Integer(value.extract().map_err(|_| self.refusal("is too large; use a float"))?)
        } else if value.is_instance_of::<PyFloat>() {
            Value::Float(value.extract()?)
        } else if value.is_instance_of::<PyString>() {
            Value::String(value.extract()?)
        } else if let Ok(table) = value.cast::<PyDict>() {
            let mut entries = toml::Table::new();
            for (key, item) in table.copy()?.iter().filter(|(_, item)| !item.is_none()) {
                let key: String =
                    key.extract().map_err(|_| self.refusal("has a key that is no string"))?;
                entries.insert(key.clone(), self.within(key, &item)?);
            }
            Value::Table(entries)
        } else if value.is_instance_of::<PyList>()
            || value.is_instance_of::<PyTuple>()
            || value.is_instance_of::<pyo3::types::PyRange>()
        {
            let items =
                value.try_iter()?.enumerate().map(|(at, item)| self.within(at.to_string(), &item?));
            Value::Array(items.collect::<PyResult<_>>()?)
        } else if value.hasattr("__fspath__")? {
            Value::String(value.extract::<PathBuf>()?.to_string_lossy().into())
        } else if value.hasattr("tolist")? {
            // NumPy's arrays and numbers.
            self.within(String::new(), &value.call_method0("tolist")?)?
        } else {
            let kind = value.get_type().name()?;
            return Err(self.refusal(&format!(
                "is a {kind}; give a number, a string, a list, an array or a dict"
            )));
        })
    }

    fn within(&mut self, key: String, value: &Bound<PyAny>) -> PyResult<Value> {
        self.keys.push(key);
        self.value(value).inspect(|_| drop(self.keys.pop()))
    }

    fn refusal(&self, problem: &str) -> PyErr {
        let keys =
            Vec::from_iter(self.keys.iter().map(String::as_str).filter(|key| !key.is_empty()));
        bad_input(format!("{} {problem}", keys.join(".")))
    }
}
