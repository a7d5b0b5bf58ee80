//! What an object needs besides its positions to look as it did in its file: normals, materials and groups.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

use tautcloth_mesh::{Material, Shading};
use tautcloth_simulation::{Result, Simulation};

use crate::SceneObject;

#[derive(Debug)]
pub(super) struct Look {
    pub shading: Shading,
    /// Its MTL files, as the folder of the run refers to them.
    pub libraries: Vec<String>,
    /// The materials that its faces have, in the order of their names.
    pub materials: Vec<Material>,
}

impl Look {
    /// That of an `object` which is written to a `folder`, with a warning for what could not be read.
    pub fn of(
        object: &SceneObject,
        sim: &Simulation,
        folder: &Path,
    ) -> Result<(Self, Vec<String>)> {
        let (mesh, mut defined, mut faults) = (&object.start, HashMap::new(), Vec::new());
        for library in mesh.material_libraries() {
            match library.load(&mut faults) {
                Ok(materials) => materials
                    .into_iter()
                    .for_each(|it| _ = defined.entry(it.name.clone()).or_insert(it)),
                Err(error) => faults.push(error),
            }
        }
        let used: BTreeSet<&str> =
            mesh.face_sections().iter().filter_map(|it| it.material).collect();
        let mut doubts = Vec::from_iter(faults.first().map(|first| {
            format!("faults in its materials: {}; the first is {first}", faults.len())
        }));
        let files = Vec::from_iter(mesh.material_libraries().iter().map(|library| &library.name));
        if let Some(name) =
            used.iter().find(|&&name| !defined.contains_key(name)).filter(|_| !files.is_empty())
        {
            doubts.push(format!(
                "the material {name:?} is not found in {files:?}, and keeps only its name"
            ));
        }
        let materials =
            used.iter().map(|&name| defined.remove(name).unwrap_or_else(|| Material::plain(name)));
        let look = Self {
            shading: object.shading(sim)?,
            libraries: mesh.material_libraries().iter().map(|it| it.name_from(folder)).collect(),
            materials: materials.collect(),
        };
        let doubts = doubts.iter().map(|doubt| format!("{:?}: {doubt}", object.name()));
        Ok((look, doubts.collect()))
    }

    /// The place among its materials of the one with this `name`.
    pub fn material(&self, name: &str) -> Option<usize> {
        self.materials.binary_search_by(|material| material.name.as_str().cmp(name)).ok()
    }
}

/// The faces of an `object` under each key that their labels give.
pub(super) fn faces_by<'a, K: Ord, Keys: IntoIterator<Item = K>>(
    object: &'a SceneObject,
    keys: impl Fn(&tautcloth_mesh::Section<'a>) -> Keys,
) -> BTreeMap<K, Vec<usize>> {
    let mut faces = BTreeMap::<K, Vec<usize>>::new();
    for section in object.start.face_sections() {
        for key in keys(&section) {
            faces.entry(key).or_default().extend(section.members.clone());
        }
    }
    faces
}
