//! Sewing patterns, dressing, animated obstacles, attachments and bags.

mod bags;
mod caches;
#[path = "../common/mod.rs"]
mod common;
mod dressing;
#[path = "../contact/exact.rs"]
mod exact;
mod gltf;
mod holding;
mod obstacles;
mod others_files;
mod patterns;
mod tailoring;

use std::path::PathBuf;

use tautcloth::{Mesh, Result, Scene, Vec3};

/// A folder for scenes and the files that they read.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        std::fs::write(self.path(name), bytes).unwrap();
        self.path(name)
    }

    fn with_mesh(self, name: &str, mesh: &Mesh) -> Result<Self> {
        mesh.save_obj(self.path(name))?;
        Ok(self)
    }

    fn scene(&self, text: &str) -> Result<Scene> {
        Scene::load(self.write("scene.toml", text))
    }

    /// The scene of a `text` at its last frame.
    fn play(&self, text: &str) -> Result<Scene> {
        let mut scene = self.scene(text)?;
        while !scene.is_finished() {
            assert!(scene.step()?.converged());
        }
        Ok(scene)
    }
}

fn mesh(scene: &Scene, name: &str) -> Result<Mesh> {
    scene.object(name)?.mesh(scene.simulation())
}

fn middle(mesh: &Mesh) -> Vec3 {
    mesh.positions().iter().sum::<Vec3>() / mesh.positions().len() as f64
}

/// A PC2 file of some `frames`, one for each `sampling` frames of its rate.
fn pc2(frames: &[Vec<Vec3>], sampling: f32) -> Vec<u8> {
    let head = [1, frames[0].len() as u32, 0, sampling.to_bits(), frames.len() as u32];
    let numbers = frames.iter().flatten().flatten().map(|&it| (it as f32).to_bits());
    let words = head.into_iter().chain(numbers).flat_map(u32::to_le_bytes);
    b"POINTCACHE2\0".iter().copied().chain(words).collect()
}
