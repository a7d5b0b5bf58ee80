//! One animation of a glTF file, with the three interpolations of the specification.

use gltf_json::animation::{Interpolation, Property};
use gltf_json::validation::Checked::Valid;
use nalgebra::{Quaternion, UnitQuaternion};

use super::rig::{Pose, slerp};
use super::{Reader, item};
use crate::Vec3;
use crate::animation::between;

pub(crate) struct Clip {
    /// Its name, or else its number.
    pub name: String,
    channels: Vec<Channel>,
}

struct Channel {
    node: usize,
    property: Property,
    interpolation: Interpolation,
    times: Vec<f64>,
    /// For each key its value, or for a spline its slope before, its value and its slope after. Each has this `width`.
    values: Vec<f64>,
    width: usize,
}

impl Clip {
    pub(super) fn read(
        reader: &mut Reader,
        animation: &gltf_json::Animation,
        number: usize,
    ) -> Result<Self, String> {
        let mut channels = Vec::new();
        for (index, channel) in animation.channels.iter().enumerate() {
            let own = Channel::read(reader, channel, animation)
                .map_err(|it| format!("channel {index}: {it}"))?;
            channels.extend(own);
        }
        Ok(Self { name: animation.name.clone().unwrap_or(number.to_string()), channels })
    }

    /// The times of all its keys in order, in s.
    pub fn times(&self) -> Vec<f64> {
        let mut times = Vec::from_iter(self.channels.iter().flat_map(|it| &it.times).copied());
        times.sort_by(f64::total_cmp);
        times.dedup();
        times
    }

    /// Changes the `poses` of the nodes to those at a `time`.
    pub(super) fn apply(&self, time: f64, poses: &mut [Pose]) {
        for channel in &self.channels {
            let (value, pose) = (channel.at(time), &mut poses[channel.node]);
            match channel.property {
                Property::Translation => pose.translation = Vec3::from_column_slice(&value),
                Property::Scale => pose.scale = Vec3::from_column_slice(&value),
                Property::Rotation => pose.rotation = rotation(&value),
                Property::MorphTargetWeights => pose.weights = value,
            }
        }
    }
}

fn rotation(xyzw: &[f64]) -> UnitQuaternion<f64> {
    UnitQuaternion::new_normalize(Quaternion::new(xyzw[3], xyzw[0], xyzw[1], xyzw[2]))
}

impl Channel {
    /// One whose target is that of an extension is left out.
    fn read(
        reader: &mut Reader,
        channel: &gltf_json::animation::Channel,
        animation: &gltf_json::Animation,
    ) -> Result<Option<Self>, String> {
        let (sampler, Valid(property)) =
            (item(&animation.samplers, channel.sampler, "sampler")?, channel.target.path)
        else {
            return Ok(None);
        };
        let Valid(interpolation) = sampler.interpolation else {
            return Err("its interpolation is unknown; use LINEAR, STEP or CUBICSPLINE".into());
        };
        let node = item(&reader.root.nodes, channel.target.node, "node")
            .map(|_| channel.target.node.value())?;
        let times = reader.numbers(sampler.input, 1)?;
        if let Some(key) = times.array_windows().position(|[a, b]| b < a) {
            return Err(format!(
                "the time of frame {} is before that of the last; export it again",
                key + 1
            ));
        }
        let row = match property {
            Property::Translation | Property::Scale => 3,
            Property::Rotation => 4,
            Property::MorphTargetWeights => 1,
        };
        let values = reader.numbers(sampler.output, row)?;
        let rows = times.len() * if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let width = if row == 1 { values.len() / rows.max(1) } else { row };
        if values.is_empty() || values.len() != rows * width {
            return Err(format!(
                "its {} numbers do not fit its {} frames; export it again",
                values.len(),
                times.len()
            ));
        }
        Ok(Some(Self { node, property, interpolation, times, values, width }))
    }

    fn at(&self, time: f64) -> Vec<f64> {
        let ((key, share), row) =
            (between(&self.times, time), |at: usize| &self.values[at * self.width..][..self.width]);
        let sum = |terms: &[(f64, usize)]| {
            Vec::from_iter(
                (0..self.width)
                    .map(|part| terms.iter().map(|&(weight, at)| weight * row(at)[part]).sum()),
            )
        };
        match self.interpolation {
            Interpolation::CubicSpline if share == 0.0 => row(3 * key + 1).into(),
            Interpolation::CubicSpline => {
                let (left, span) = (1.0 - share, self.times[key + 1] - self.times[key]);
                let arrived = share * share * (3.0 - 2.0 * share);
                let [onward, back] = [left, -share].map(|it| span * share * left * it);
                sum(&[
                    (1.0 - arrived, 3 * key + 1),
                    (onward, 3 * key + 2),
                    (back, 3 * key + 3),
                    (arrived, 3 * key + 4),
                ])
            }
            Interpolation::Linear if share > 0.0 && self.property == Property::Rotation => {
                slerp(rotation(row(key)), rotation(row(key + 1)), share).coords.as_slice().into()
            }
            Interpolation::Linear if share > 0.0 => sum(&[(1.0 - share, key), (share, key + 1)]),
            _ => row(key).into(),
        }
    }
}
