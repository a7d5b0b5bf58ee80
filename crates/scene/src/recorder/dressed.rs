//! The files of a dressed state.

use std::fs;
use std::path::{Path, PathBuf};

use tautcloth_simulation::Result;
use tautcloth_simulation::internal::{errors, file_error, replace};

use super::names::stem;
use crate::Scene;
use crate::scene::Names;

impl Scene {
    /// Saves each [dressed](Self::dressed) garment as `NAME.obj` in a `folder`, and returns the paths. Unless it may `overwrite`
    /// them, it refuses files that are there. It never replaces one that the scene reads.
    pub fn save_dressed(&self, folder: impl AsRef<Path>, overwrite: bool) -> Result<Vec<PathBuf>> {
        let (folder, mut names) = (folder.as_ref(), Names::default());
        let paths =
            self.dressed().iter().map(|(name, _)| folder.join(names.unique(&stem(name)) + ".obj"));
        let paths = Vec::from_iter(paths);
        if let Some(path) = paths.iter().find(|path| self.reads(path)) {
            return Err(errors::recording(
                folder,
                format!("the scene reads {path:?}; choose another folder"),
            ));
        } else if let Some(path) =
            paths.iter().find(|path| !overwrite && path.symlink_metadata().is_ok())
        {
            return Err(errors::recording(
                folder,
                format!("{path:?} exists; overwrite it, or choose another folder"),
            ));
        }
        fs::create_dir_all(folder).map_err(file_error("create", folder))?;
        for (path, (_, mesh)) in paths.iter().zip(self.dressed()) {
            let (libraries, mut text) =
                (mesh.material_libraries().iter().map(|it| it.name_from(folder)), Vec::new());
            mesh.write_obj_with(&mut text, &Vec::from_iter(libraries), None)?;
            replace(path, &text)?;
        }
        Ok(paths)
    }
}
