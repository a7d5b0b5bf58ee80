//! What was seen of a scene, and how far a run is from that.

use std::collections::BTreeMap;
use std::path::Path;

use tautcloth_contact::Shape;
use tautcloth_simulation::internal::errors;
use tautcloth_simulation::{Animation, Result, Vec3};

use crate::{Scene, SceneObject, Slopes, Tape};

/// The most sightings, which take 100 bytes each.
pub(super) const MOST_SIGHTINGS: usize = 10_000_000;

/// A time that is within this share of a frame of one is taken for it. Files round their times.
const SAME_FRAME: f64 = 0.02;

/// A marker is no further from its object at the start than this share of the object's size.
const FURTHEST: f64 = 0.1;

/// Where points of a scene's objects were seen, at any times and with any gaps.
#[derive(Clone, Debug, Default)]
pub struct Observations {
    pub(super) sightings: Vec<Sighting>,
}

#[derive(Clone, Debug)]
pub(super) struct Sighting {
    /// The index of the object, and the point as a weighted sum of its vertices.
    pub object: usize,
    pub point: [(usize, f64); 3],
    /// The number of the frame, which may lie between two.
    pub frame: f64,
    /// In m. A coordinate that was not seen is NaN.
    pub position: Vec3,
}

impl Observations {
    /// Reads what was seen of a `scene` from tracks in a CSV file, or from the frames of a mesh: a PC2 or MDD cache, or a sequence
    /// such as `frames/*.obj`. Those are the scene's own frames from 0, in m and in its axes.
    ///
    /// What a file does not assign to an object belongs to that of this `name`, or else to the only one that is no obstacle.
    pub fn load(path: impl AsRef<Path>, scene: &Scene, name: Option<&str>) -> Result<Self> {
        let path = path.as_ref();
        if path
            .extension()
            .is_some_and(|own| ["csv", "tsv", "txt"].iter().any(|it| own.eq_ignore_ascii_case(it)))
        {
            return super::tracks::load(path, scene, name);
        }
        let (animation, (index, object)) =
            (Animation::load(path)?.frame_rate(1.0)?, find_object(scene, name)?);
        let (frames, count) = (animation.duration().round() as usize, animation.vertex_count());
        if (frames + 1).saturating_mul(count) > MOST_SIGHTINGS {
            return Err(errors::loss(format!(
                "{} has over {MOST_SIGHTINGS} positions; use fewer frames",
                path.display()
            )));
        }
        let points = if count == object.places.len() {
            Vec::from_iter((0..count).map(vertex))
        } else {
            let (surface, first) = (Surface::of(object, scene)?, animation.positions_at(0.0)?);
            let bind = |(at, &position)| {
                surface.bind(position).map_err(|problem| {
                    errors::loss(format!("vertex {at} of {} {problem}", path.display()))
                })
            };
            first.iter().enumerate().map(bind).collect::<Result<_>>()?
        };
        let mut seen = Self::default();
        for frame in (1..=frames).map(|frame| frame as f64) {
            let sighting = |(&point, position)| Sighting { object: index, point, frame, position };
            seen.sightings.extend(points.iter().zip(animation.positions_at(frame)?).map(sighting));
        }
        Ok(seen)
    }

    /// Adds that a `vertex` of the object of this `name` was at a `position` in m, at a `time` in s. A coordinate that is NaN was not seen.
    pub fn add(
        &mut self,
        scene: &Scene,
        name: &str,
        vertex: usize,
        time: f64,
        position: Vec3,
    ) -> Result<()> {
        let (object, own) = find_object(scene, Some(name))?;
        let point = checked_vertex(own, vertex).map_err(errors::loss)?;
        let frame = checked_frame(if scene.is_static() { 1.0 } else { time / scene.dt })
            .map_err(errors::loss)?;
        position.iter().all(|it| !it.is_infinite()).then_some(()).ok_or_else(|| {
            errors::loss(format!("vertex {vertex} was seen at infinity; leave it out"))
        })?;
        self.sightings.push(Sighting { object, point, frame, position });
        Ok(())
    }

    /// The number of coordinates that were seen.
    pub fn coordinates(&self) -> usize {
        self.sightings.iter().flat_map(|it| &it.position).filter(|it| !it.is_nan()).count()
    }

    /// The last frame that a run needs.
    pub(super) fn frames(&self) -> usize {
        self.sightings.iter().map(|it| it.frame.ceil() as usize).max().unwrap_or(0)
    }

    /// For each sighting, where a `tape` has the point less where it was seen, in m.
    pub(super) fn residuals(&self, tape: &Tape) -> Result<Vec<Vec3>> {
        let mut residuals = Vec::from_iter(self.sightings.iter().map(|it| -it.position));
        for ((frame, object), shares) in self.by_frame() {
            let positions = tape.positions(frame, tape.start().objects[object].name())?;
            for (index, share) in shares {
                let point = self.sightings[index]
                    .point
                    .iter()
                    .map(|&(vertex, weight)| Some(weight * positions.get(vertex)?));
                residuals[index] +=
                    share * point.sum::<Option<Vec3>>().ok_or_else(errors::stale_object)?;
            }
        }
        Ok(residuals
            .into_iter()
            .map(|it| it.map(|part| if part.is_nan() { 0.0 } else { part }))
            .collect())
    }

    /// The slopes of the sum of those residuals, each times its own among some `weights`.
    pub(super) fn slopes(&self, scene: &Scene, weights: &[Vec3]) -> Slopes {
        self.by_frame().into_iter().fold(Slopes::new(), |slopes, ((frame, object), shares)| {
            let mut values = vec![Vec3::zeros(); scene.objects[object].places.len()];
            for (index, share) in shares {
                let Sighting { point, position, .. } = &self.sightings[index];
                let weight = weights[index]
                    .zip_map(position, |weight, seen| if seen.is_nan() { 0.0 } else { weight });
                point.iter().for_each(|&(vertex, part)| values[vertex] += share * part * weight);
            }
            slopes.positions(frame, scene.objects[object].name(), values)
        })
    }

    /// For each frame and object, the sightings that read it, each with its share.
    fn by_frame(&self) -> BTreeMap<(usize, usize), Vec<(usize, f64)>> {
        let mut all = BTreeMap::<_, Vec<_>>::new();
        for (index, Sighting { object, frame, .. }) in self.sightings.iter().enumerate() {
            let shares =
                [(*frame as usize, 1.0 - frame.fract()), (*frame as usize + 1, frame.fract())];
            for (frame, share) in shares.into_iter().filter(|it| it.1 > 0.0) {
                all.entry((frame, *object)).or_default().push((index, share));
            }
        }
        all
    }
}

/// The object of a `name`, or else the only one that is no obstacle, with its index.
pub(super) fn find_object<'a>(
    scene: &'a Scene,
    name: Option<&str>,
) -> Result<(usize, &'a SceneObject)> {
    name.map(|name| scene.object(name)).transpose()?;
    let moving = Vec::from_iter(scene.objects.iter().enumerate().filter(|it| !it.1.is_obstacle()));
    match Vec::from_iter(moving.iter().filter(|it| name.is_none_or(|name| it.1.name() == name)))[..]
    {
        [&only] => Ok(only),
        _ => Err(errors::loss(format!(
            "it needs the object that was seen; name one of {:?}",
            Vec::from_iter(moving.iter().map(|it| it.1.name()))
        ))),
    }
}

fn vertex(vertex: usize) -> [(usize, f64); 3] {
    [1.0, 0.0, 0.0].map(|weight| (vertex, weight))
}

pub(super) fn checked_vertex(
    object: &SceneObject,
    number: usize,
) -> Result<[(usize, f64); 3], String> {
    let count = object.places.len();
    (number < count).then(|| vertex(number)).ok_or_else(|| {
        format!("{:?} has no vertex {number}; its {count} count from 0", object.name())
    })
}

pub(super) fn checked_frame(frame: f64) -> Result<f64, String> {
    let frame = if (frame - frame.round()).abs() <= SAME_FRAME { frame.round() } else { frame };
    (0.0..=1e6).contains(&frame).then_some(frame).ok_or(format!("it is seen in frame {frame}, which must be from 0 to a million; count from the start of the scene"))
}

/// An object at the start, to which markers are bound.
pub(super) struct Surface {
    name: String,
    shape: Shape,
    size: f64,
}

impl Surface {
    pub fn of(object: &SceneObject, scene: &Scene) -> Result<Self> {
        let mesh = object.mesh(&scene.sim)?;
        let cells =
            mesh.triangles().into_iter().map(Vec::from).chain(mesh.threads().iter().map(Vec::from));
        let mut cells = Vec::from_iter(cells);
        if cells.is_empty() {
            cells.extend((0..mesh.positions().len()).map(|vertex| vec![vertex]));
        }
        let size = tautcloth_core::extent(mesh.positions().iter().copied());
        Ok(Self {
            name: object.name().into(),
            shape: Shape::new(mesh.positions().to_vec(), cells, 0.0),
            size,
        })
    }

    /// Its point that is nearest to a `position`.
    pub fn bind(&self, position: Vec3) -> Result<[(usize, f64); 3], String> {
        let rest = self.shape.rest();
        let nearest =
            self.shape.cells_beside(rest, position).first().map(|(corners, weights, _)| {
                [0, 1, 2].map(|at| (corners[at] as usize, weights[at]))
            });
        let point = nearest.unwrap_or(vertex(0));
        let distance = (point.iter().map(|&(vertex, weight)| weight * rest[vertex]).sum::<Vec3>()
            - position)
            .norm();
        (distance <= FURTHEST * self.size || self.size == 0.0).then_some(point).ok_or_else(|| {
            format!("starts {distance:.3} m from {:?}; give positions in m and in the axes of the scene, with z up", self.name)
        })
    }
}
