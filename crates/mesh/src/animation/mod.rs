//! The positions of a mesh's vertices over time.

mod cache;
mod sequence;

use std::fmt;
use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::extension;
use crate::files::gltf::{self, Rig};
use crate::{Error, Mesh, Vec3};

/// The frames a second of a file that states no times.
const FRAME_RATE: f64 = 24.0;

/// The most frames of a cache or a sequence.
const MAX_FRAMES: usize = 10_000_000;

/// A first frame belongs to another mesh if over half of the edges are longer or shorter in it by more than this factor.
const MOST_STRETCH: f64 = 2.0;

/// Where the vertices of a mesh are at each time from zero: from a PC2 or MDD cache, a sequence of meshes, or a glTF file.
///
/// It stands still after its end. Frames are read from their files as they are needed, and vertices go straight between them.
#[derive(Clone)]
pub struct Animation {
    name: String,
    source: Source,
    /// The time of each frame or key in s, and whether the file states those.
    times: Arc<[f64]>,
    has_own_times: bool,
    /// What is done to the positions of the source, in order.
    changes: Vec<Change>,
    vertex_count: usize,
    files: Arc<[PathBuf]>,
    checksum: u32,
}

type Change = Arc<dyn Fn(Vec<Vec3>) -> Vec<Vec3> + Send + Sync + RefUnwindSafe>;

#[derive(Clone)]
enum Source {
    /// With the number of each frame, counted at the rate that is asked for.
    Frames(Arc<dyn Frames>, f64),
    Rig(Arc<Rig>, usize),
}

/// Positions that are stored frame by frame.
trait Frames: Send + Sync + RefUnwindSafe {
    fn count(&self) -> usize;

    /// The finite positions of a `frame`. All frames have as many.
    fn read(&self, frame: usize) -> Result<Vec<Vec3>, Error>;
}

impl Animation {
    /// Opens a PC2 or MDD file, the first animation of a glTF file, or the meshes that a name with a `*` matches, in numeric order.
    /// It reads each frame once, to check it.
    ///
    /// PC2 files and sequences play at 24 frames a second, unless they are given a [`frame_rate`](Self::frame_rate).
    pub fn load(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        match &*extension(path) {
            _ if is_sequence(path) => {
                let files = sequence::files(path)?;
                Self::of_frames(path, sequence::Sequence::new(&files)?, 1.0, None, files)
            }
            "glb" | "gltf" => Self::load_gltf(path, None),
            kind @ ("pc2" | "mdd") => {
                let (cache, sampling, times) = cache::open(path, kind == "mdd")?;
                Self::of_frames(path, cache, sampling, times, vec![path.into()])
            }
            other => Err(Error::invalid(
                path.display(),
                format!(
                    "{other:?} is not the extension of an animation; use pc2, mdd, glb, gltf, or meshes such as frames/*.obj"
                ),
            )),
        }
    }

    /// Reads the animation of this `name` from a glTF file, or else its first. The vertices are those of [`Mesh::load`].
    pub fn load_gltf(path: impl AsRef<Path>, name: Option<&str>) -> Result<Self, Error> {
        let (path, (mesh, rig)) = (path.as_ref(), gltf::load(path.as_ref())?);
        let names = Vec::from_iter(rig.clips.iter().map(|clip| &*clip.name));
        let clip =
            names.iter().position(|&own| name.is_none_or(|name| name == own)).ok_or_else(|| {
                let problem = match name {
                    Some(name) => format!("it has no animation {name:?}; the names are {names:?}"),
                    None => "it has no animation; export it with one".into(),
                };
                Error::invalid(path.display(), problem)
            })?;
        Ok(Self {
            name: path.display().to_string(),
            times: rig.clips[clip].times().into(),
            has_own_times: true,
            changes: Vec::new(),
            vertex_count: mesh.positions.len(),
            files: rig.files.clone().into(),
            checksum: rig.checksum,
            source: Source::Rig(rig.into(), clip),
        })
    }

    /// Whether the glTF file at a `path` has any animation.
    #[doc(hidden)]
    pub fn is_in_gltf(path: &Path) -> bool {
        ["glb", "gltf"].contains(&&*extension(path))
            && gltf::load(path).is_ok_and(|it| !it.1.clips.is_empty())
    }

    /// Some `frames`, one for each `sampling` of those that a rate counts.
    fn of_frames(
        path: &Path,
        frames: impl Frames + 'static,
        sampling: f64,
        times: Option<Vec<f64>>,
        files: Vec<PathBuf>,
    ) -> Result<Self, Error> {
        let (mut sum, mut vertex_count) = (crc32fast::Hasher::new(), 0);
        for frame in 0..frames.count() {
            let positions = frames.read(frame)?;
            sum.update(&Vec::from_iter(positions.iter().flatten().flat_map(|it| it.to_le_bytes())));
            vertex_count = positions.len();
        }
        Ok(Self {
            name: path.display().to_string(),
            has_own_times: times.is_some(),
            times: times.map_or_else(|| steady(frames.count(), sampling / FRAME_RATE), Into::into),
            source: Source::Frames(Arc::new(frames), sampling),
            changes: Vec::new(),
            vertex_count,
            files: files.into(),
            checksum: sum.finalize(),
        })
    }

    /// Plays a cache or a sequence at so many frames a second.
    pub fn frame_rate(self, fps: f64) -> Result<Self, Error> {
        let problem = match &self.source {
            Source::Rig(..) => "glTF has times in s, and no frames; give it no frame rate".into(),
            Source::Frames(frames, sampling) if (1e-6..=1e6).contains(&fps) => {
                return Ok(Self { times: steady(frames.count(), sampling / fps), ..self });
            }
            Source::Frames(..) => format!("the frame rate is {fps}, but must be from 1e-6 to 1e6"),
        };
        Err(Error::invalid(self.name, problem))
    }

    /// The animation with `place` applied to each position, as [`Mesh::transformed`] does.
    #[must_use]
    pub fn transformed(
        mut self,
        place: impl Fn(Vec3) -> Vec3 + Send + Sync + RefUnwindSafe + 'static,
    ) -> Self {
        self.changes.push(Arc::new(move |positions| positions.into_iter().map(&place).collect()));
        self
    }

    /// The animation of some of its `vertices`, in that order. Those that do not exist are left out.
    #[must_use]
    pub fn part(mut self, mut vertices: Vec<usize>) -> Self {
        vertices.retain(|&vertex| vertex < self.vertex_count);
        self.vertex_count = vertices.len();
        self.changes
            .push(Arc::new(move |all| vertices.iter().map(|&vertex| all[vertex]).collect()));
        self
    }

    /// The time of its last frame or key, in s.
    pub fn duration(&self) -> f64 {
        self.times.last().map_or(0.0, |last| last.max(0.0))
    }

    /// The number of its vertices.
    pub fn vertex_count(&self) -> usize {
        self.vertex_count
    }

    /// The position of each vertex at a `time` in s.
    pub fn positions_at(&self, time: f64) -> Result<Vec<Vec3>, Error> {
        self.changed(match &self.source {
            Source::Rig(rig, clip) => rig.positions(Some((*clip, time.max(0.0), 1.0))),
            Source::Frames(frames, _) => {
                let (frame, share) = between(&self.times, time);
                let from = frames.read(frame)?;
                if share > 0.0 { blend(&from, &frames.read(frame + 1)?, share) } else { from }
            }
        })
    }

    /// The positions at a `share` of the way from those of the mesh at `rest` to those at time zero. A skeleton turns its joints.
    #[doc(hidden)]
    pub fn eased(&self, rest: &[Vec3], share: f64) -> Result<Vec<Vec3>, Error> {
        let Source::Rig(rig, clip) = &self.source else {
            return Ok(blend(rest, &self.positions_at(0.0)?, share));
        };
        let [own_rest, eased] =
            [0.0, share].map(|share| self.changed(rig.positions(Some((*clip, 0.0, share)))));
        let eased = eased?.into_iter().zip(own_rest?).zip(rest);
        Ok(eased.map(|((eased, own), rest)| eased + (1.0 - share) * (rest - own)).collect())
    }

    fn changed(&self, positions: Vec<Vec3>) -> Result<Vec<Vec3>, Error> {
        let positions = self.changes.iter().fold(positions, |positions, change| change(positions));
        crate::mesh::check_positions(&positions)
            .map_err(|error| Error::invalid(&self.name, error.to_string()))?;
        Ok(positions)
    }

    /// Refuses a `mesh` that is not the one which it moves.
    pub fn require_fit(&self, mesh: &Mesh) -> Result<(), Error> {
        let (own, count) = (self.vertex_count, mesh.positions.len());
        if own != count {
            let problem = format!(
                "frame 0 has {own} vertices, and the mesh has {count}; export both from one object"
            );
            return Err(Error::invalid(&self.name, problem));
        }
        let first = self.positions_at(0.0)?;
        let stretch = |side: &[usize]| {
            (first[side[1]] - first[side[0]]).norm()
                / (mesh.positions[side[1]] - mesh.positions[side[0]]).norm()
        };
        let mut stretches = Vec::from_iter(mesh.faces().map(stretch).filter(|it| it.is_finite()));
        stretches.sort_by(f64::total_cmp);
        match (stretches.get(stretches.len() / 2), &self.source) {
            (Some(median), Source::Frames(..)) if median.ln().abs() > MOST_STRETCH.ln() => {
                Err(Error::invalid(
                    &self.name,
                    format!(
                        "in frame 0 the edges are {median:.3} times as long as in the mesh; export both in one unit, with the vertices in one order"
                    ),
                ))
            }
            _ => Ok(()),
        }
    }

    /// The times of its frames or keys that lie `within` a range, in s.
    #[doc(hidden)]
    pub fn times_within(&self, within: Range<f64>) -> &[f64] {
        let [first, last] =
            [within.start, within.end].map(|end| self.times.partition_point(|&it| it < end));
        &self.times[first..last.max(first)]
    }

    /// Whether its vertices go along curves between its keys.
    #[doc(hidden)]
    pub fn is_curved(&self) -> bool {
        matches!(self.source, Source::Rig(..))
    }

    /// Whether its file states times in s, and not only frames.
    pub fn has_own_times(&self) -> bool {
        self.has_own_times
    }

    /// The files that it reads, and a checksum of what they hold.
    #[doc(hidden)]
    pub fn contents(&self) -> (&[PathBuf], u32) {
        (&self.files, self.checksum)
    }
}

impl fmt::Debug for Animation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Animation").field("file", &self.name).finish_non_exhaustive()
    }
}

fn steady(count: usize, interval: f64) -> Arc<[f64]> {
    (0..count).map(|frame| frame as f64 * interval).collect()
}

fn blend(from: &[Vec3], to: &[Vec3], share: f64) -> Vec<Vec3> {
    from.iter().zip(to).map(|(from, to)| from + share * (to - from)).collect()
}

/// The last of some `times` that is not after a `time`, and the share of the way from there to the next. A clock that is a sum of
/// steps reaches a time that it misses by rounding, which is that of single precision in files.
pub(crate) fn between(times: &[f64], time: f64) -> (usize, f64) {
    let rounding = f64::from(f32::EPSILON) * time.abs();
    let last = times.partition_point(|&it| it <= time + rounding).saturating_sub(1);
    match times.get(last + 1) {
        Some(next) if time > times[last] + rounding => {
            (last, (time - times[last]) / (next - times[last]))
        }
        _ => (last, 0.0),
    }
}

/// The files that make up the mesh or the animation at a `path`, or none if it cannot be read.
#[doc(hidden)]
pub fn parts_of(path: &Path) -> Vec<PathBuf> {
    match &*extension(path) {
        _ if is_sequence(path) => sequence::files(path).unwrap_or_default(),
        "gltf" => gltf::load(path).map(|(_, rig)| rig.files).unwrap_or_default(),
        _ => Vec::from_iter(path.is_file().then(|| path.into())),
    }
}

fn is_sequence(path: &Path) -> bool {
    path.file_name().is_some_and(|name| name.as_encoded_bytes().contains(&b'*'))
}
