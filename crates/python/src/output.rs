//! Pictures, films and the files of a run.

use std::path::PathBuf;

use numpy::IntoPyArray;
use pyo3::prelude::*;
use tautcloth::{Colouring, Existing, Format, Picture, View};

use crate::arrays::Column;
use crate::errors::{OrRaise, bad_input};
use crate::scene::{Report, Scene};
use crate::threads;

/// What is to differ from the view of a scene.
#[derive(FromPyObject)]
pub struct Camera {
    size: Option<[usize; 2]>,
    angles: Option<[f64; 2]>,
    /// The top of the scale of strain, or zero for one that fits.
    strain: Option<f64>,
    centre: Option<[f64; 3]>,
    span: f64,
}

/// The width and the height, the bytes of the colours, and the depths.
type Pixels<'py> = (usize, usize, Column<'py, u8>, Column<'py, f32>);

#[pyclass(module = "tautcloth._native")]
pub struct Film(tautcloth::Film, View);

#[pyclass(module = "tautcloth._native")]
pub struct Recorder(Option<tautcloth::Recorder>);

impl Camera {
    fn change(&self, view: View) -> View {
        let view = self.size.map_or(view, |[width, height]| view.size(width, height));
        let view = self.angles.map_or(view, |[azimuth, elevation]| view.angles(azimuth, elevation));
        let view = self.centre.map_or(view, |centre| view.framing(centre, self.span));
        match self.strain {
            None => view,
            Some(0.0) => view.colouring(Colouring::Strain),
            Some(top) => view.colouring(Colouring::StrainUpTo(top)),
        }
    }
}

#[pymethods]
impl Film {
    #[new]
    fn new() -> Self {
        Self(tautcloth::Film::new(), View::new())
    }

    fn record(&mut self, py: Python, scene: &Scene) -> PyResult<()> {
        self.1 = scene.inner.view();
        threads::run(py, |_| self.0.record(scene.inner.simulation()))?.or_raise()
    }

    fn picture<'py>(&self, py: Python<'py>, camera: Camera) -> PyResult<Pixels<'py>> {
        let Picture { size: [width, height], colours, depths, .. } =
            threads::run(py, |_| self.0.picture(camera.change(self.1)))?.or_raise()?;
        Ok((width, height, colours.into_pyarray(py), depths.into_pyarray(py)))
    }

    fn save(&self, py: Python, path: PathBuf, camera: Camera, is_gif: bool) -> PyResult<()> {
        let view = camera.change(self.1);
        threads::run(py, |_| {
            if is_gif { self.0.save_gif(path, view) } else { self.0.save_png(path, view) }
        })?
        .or_raise()
    }
}

#[pymethods]
impl Recorder {
    #[new]
    fn new(
        py: Python,
        scene: &mut Scene,
        folder: PathBuf,
        formats: Vec<String>,
        overwrite: bool,
        resume: bool,
    ) -> PyResult<Self> {
        let known = Vec::from_iter(Format::ALL.iter().map(|format| format.name()));
        let format = |name: &String| {
            Format::named(name).ok_or_else(|| {
                bad_input(format!("{name:?} is no format; the choices are {known:?}"))
            })
        };
        let formats = formats.iter().map(format).collect::<PyResult<Vec<_>>>()?;
        let existing = match (overwrite, resume) {
            (true, true) => {
                return Err(bad_input("overwrite does not go with resume; keep one".into()));
            }
            (true, _) => Existing::Overwrite,
            (_, true) => Existing::Resume,
            _ => Existing::Refuse,
        };
        let recorder = threads::run(py, |_| {
            tautcloth::Recorder::open(folder, &formats, existing, &mut scene.inner)
        })?;
        scene.raise()?;
        Ok(Self(Some(recorder.or_raise()?)))
    }

    fn record(&mut self, py: Python, scene: &Scene, report: &Report) -> PyResult<()> {
        let recorder = self.0.as_mut().ok_or_else(|| bad_input("the recorder is closed".into()))?;
        threads::run(py, |_| recorder.record(&scene.inner, &report.0))?.or_raise()
    }

    fn close(&mut self, py: Python, scene: &Scene) -> PyResult<()> {
        threads::run(py, |_| {
            self.0.take().map_or(Ok(()), |recorder| recorder.finish(&scene.inner))
        })?
        .or_raise()
    }
}
