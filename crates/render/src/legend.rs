//! The colour scale under a picture of strain, lettered with strokes so that it needs no font.

use crate::canvas::{Canvas, ON_TOP};
use crate::colour::{INK, strain_colour};
use crate::{Frames, Vec2};

/// The share of the picture's height that the legend takes.
pub(crate) const HEIGHT: f64 = 0.09;

/// From one letter to the next, in the units of [`glyph`].
const ADVANCE: f64 = 6.0;

/// How many frames, spread over the film, choose its scale.
const SCALE_FRAMES: usize = 64;

/// A round strain that 99% of the strains of `frames` are under.
pub(crate) fn fitting_top(frames: &dyn Frames) -> f64 {
    let mut strains = Vec::new();
    frames.sample(SCALE_FRAMES).for_each(|drawing| strains.extend(drawing.strains()));
    strains.retain(|strain| strain.is_finite());
    strains.push(0.0);
    let rank = strains.len() - 1 - strains.len() / 100;
    let high = strains.select_nth_unstable_by(rank, f64::total_cmp).1.max(1e-12);
    let decade = 10_f64.powf(high.log10().floor());
    decade * [1.0, 2.0, 5.0].into_iter().find(|step| step * decade >= high).unwrap_or(10.0)
}

/// Paints `strain 0 [scale] top%` along the bottom of a picture of `size`.
pub(crate) fn paint(canvas: &mut Canvas, size: Vec2, top: f64) {
    let unit = (0.004 * size.y).min(0.003 * size.x);
    let base = size.y * (1.0 - 0.4 * HEIGHT);
    let (left, right) = (0.36 * size.x, 0.64 * size.x);
    let corner = |x, y| Vec2::new(x, y).push(ON_TOP);
    let [low, high] = [base, base - 6.0 * unit];
    for (x, other, y) in [(left, right, low), (right, left, high)] {
        let corners = [corner(x, low), corner(x, high), corner(other, y)];
        canvas.triangle(corners, |weights| {
            strain_colour((x + weights.z * (other - x) - left) / (right - left))
        });
    }
    let label = "strain  0 ";
    write(canvas, label, Vec2::new(left - label.len() as f64 * ADVANCE * unit, base), unit);
    write(canvas, &format!(" {}%", three_digits(100.0 * top)), Vec2::new(right, base), unit);
}

fn three_digits(value: f64) -> String {
    let rounded: f64 = format!("{value:.2e}").parse().unwrap_or(value);
    if (1e-4..1e5).contains(&rounded) { format!("{rounded}") } else { format!("{rounded:e}") }
}

fn write(canvas: &mut Canvas, text: &str, start: Vec2, unit: f64) {
    for (place, letter) in text.chars().enumerate() {
        for path in glyph(letter).split_whitespace() {
            let point = |digits: &[u8]| {
                let [x, y] = [digits[0], digits[1]].map(|digit| f64::from(digit - b'0'));
                (start + unit * Vec2::new(x + ADVANCE * place as f64, -y)).push(ON_TOP)
            };
            for pair in path.as_bytes().windows(4).step_by(2) {
                canvas.stroke([point(&pair[..2]), point(&pair[2..])], 0.4 * unit, INK);
            }
        }
    }
}

/// The paths of a letter, as pairs of digits: x from 0 to 4, and y up from 0 to 6.
fn glyph(letter: char) -> &'static str {
    match letter {
        '0' => "103041453616050110",
        '1' => "152620 1030",
        '2' => "05163645440040",
        '3' => "0516364544334241301001 2333",
        '4' => "30360242",
        '5' => "460603344341301001",
        '6' => "36160501103041423303",
        '7' => "064610",
        '8' => "13040516364544331302011030414233",
        '9' => "10304145361605041343",
        '.' => "2020",
        '-' => "1333",
        '%' => "0046 0516 3041",
        'a' => "14344340 421201103041",
        'e' => "024243341403011040",
        'i' => "2024 2626",
        'n' => "0004 0314344340",
        'r' => "1014 132444",
        's' => "4414031232413000",
        't' => "16112030 0434",
        _ => "",
    }
}
