//! `tautcloth._native`, on which the modules of `python/tautcloth` build. Those have the documentation, and turn what users pass into
//! the exact types that are taken here.

mod arrays;
mod energy;
mod errors;
mod file;
mod object;
mod output;
mod scene;
mod sparse;
mod tape;
mod threads;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the program with these `arguments`, and returns its exit status.
#[pyfunction]
fn main(py: Python, arguments: Vec<OsString>) -> u8 {
    py.detach(|| tautcloth_cli::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    threads::note_process();
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<file::SceneFile>()?;
    module.add_class::<scene::Scene>()?;
    module.add_class::<scene::Report>()?;
    module.add_class::<object::Object>()?;
    module.add_class::<energy::Energy>()?;
    module.add_class::<output::Film>()?;
    module.add_class::<output::Recorder>()?;
    module.add_class::<tape::Tape>()?;
    module.add_class::<sparse::Cholesky>()?;
    module.add_function(wrap_pyfunction!(scene::advance_all, module)?)?;
    module.add_function(wrap_pyfunction!(threads::set_threads, module)?)?;
    module.add_function(wrap_pyfunction!(main, module)?)
}
