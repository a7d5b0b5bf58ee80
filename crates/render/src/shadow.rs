//! A soft shadow on the ground, which shows where in depth the cloth is.

use crate::Drawing;
use crate::camera::Camera;
use crate::canvas::Lattice;

/// The blur's radius, as a share of the picture's shorter side.
const SOFTNESS: f64 = 0.02;

/// For each pixel, how far it is in shadow, from 0 to 1.
pub(crate) fn cast(drawing: &Drawing, camera: &Camera, [width, height]: [usize; 2]) -> Vec<f32> {
    let mut shade = vec![0.0; width * height];
    let lattice = Lattice::new(width, 0..height, 1);
    for triangle in drawing.triangles() {
        if let [Some(a), Some(b), Some(c)] = triangle.map(|corner| camera.project_shadow(corner)) {
            lattice.covered_by([a, b, c]).for_each(|(pixel, _)| shade[pixel] = 1.0);
        }
    }
    // Two box blurs each way are smooth enough.
    let radius = (SOFTNESS * width.min(height) as f64).ceil() as usize;
    for length in [width, height, width, height] {
        shade = blur_and_transpose(&shade, length, radius);
    }
    shade
}

fn blur_and_transpose(image: &[f32], width: usize, radius: usize) -> Vec<f32> {
    let height = image.len() / width;
    let mut out = vec![0.0; image.len()];
    let mut sums = vec![0.0; width + 1];
    for (y, row) in image.chunks_exact(width).enumerate() {
        for (x, value) in row.iter().enumerate() {
            sums[x + 1] = sums[x] + value;
        }
        for x in 0..width {
            let window = sums[width.min(x + radius + 1)] - sums[x.saturating_sub(radius)];
            out[x * height + y] = window / (2 * radius + 1) as f32;
        }
    }
    out
}
