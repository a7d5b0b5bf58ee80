//! Curves and marks on a pair of axes, as SVG.

use std::ops::Range;
use std::path::Path;

use plotters::prelude::*;

use crate::Error;
use crate::colour::SERIES;
use crate::files::write_file;

const SIZE: (u32, u32) = (800, 440);
const KEY_WIDTH: u32 = 190;
const MOST_TICKS: usize = 11;
const FONT: &str = "sans-serif";

/// Values past this leave no room for the arithmetic of the axes.
const LARGEST: f64 = 1e150;

/// A plot of curves and marks, such as energy against time.
#[derive(Clone, Debug)]
#[must_use]
pub struct Plot {
    title: String,
    labels: [String; 2],
    logarithmic: [bool; 2],
    series: Vec<Series>,
}

#[derive(Clone, Debug)]
struct Series {
    name: String,
    points: Vec<[f64; 2]>,
    joined: bool,
}

impl Plot {
    /// An empty plot with a title and a label for each axis.
    pub fn new(title: &str, x_label: &str, y_label: &str) -> Self {
        let labels = [x_label, y_label].map(printable);
        Self { title: printable(title), labels, logarithmic: [false; 2], series: Vec::new() }
    }

    /// Makes the x axis logarithmic.
    pub fn log_x(self) -> Self {
        Self { logarithmic: [true, self.logarithmic[1]], ..self }
    }

    /// Makes the y axis logarithmic.
    pub fn log_y(self) -> Self {
        Self { logarithmic: [self.logarithmic[0], true], ..self }
    }

    /// Adds a curve through `points`, each an x and a y.
    pub fn curve(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.with(name, points, true)
    }

    /// Adds a ring at each of `points`.
    pub fn marks(self, name: &str, points: impl IntoIterator<Item = [f64; 2]>) -> Self {
        self.with(name, points, false)
    }

    /// Writes it as an SVG file. Every value must be finite, and positive on a logarithmic axis.
    pub fn save_svg(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let (ranges, mut svg) = ([self.range(0)?, self.range(1)?], String::new());
        self.draw(ranges, &mut svg).map_err(|error| invalid(error.to_string()))?;
        write_file(path.as_ref(), |file| file.write_all(svg.as_bytes()))
    }

    fn with(
        mut self,
        name: &str,
        points: impl IntoIterator<Item = [f64; 2]>,
        joined: bool,
    ) -> Self {
        self.series.push(Series {
            name: printable(name),
            points: points.into_iter().collect(),
            joined,
        });
        self
    }

    fn place(&self, point: [f64; 2], axis: usize) -> f64 {
        if self.logarithmic[axis] { point[axis].log10() } else { point[axis] }
    }

    fn range(&self, axis: usize) -> Result<Range<f64>, Error> {
        let (mut low, mut high) = (f64::INFINITY, f64::NEG_INFINITY);
        for Series { name, points, .. } in &self.series {
            for (index, &point) in points.iter().enumerate() {
                let place = self.place(point, axis);
                if place.is_nan() || place.abs() > LARGEST {
                    return Err(invalid(format!(
                        "point {index} of {name:?} is {point:?}, but values must be under \
                         {LARGEST:e} in size, and more than zero on a logarithmic axis"
                    )));
                }
                (low, high) = (low.min(place), high.max(place));
            }
        }
        if low > high {
            return Err(invalid("there are no points; add a curve or marks".into()));
        } else if self.logarithmic[axis] {
            return Ok(low.floor()..high.ceil().max(low.floor() + 1.0));
        }
        let margin = (0.03 * (high - low)).max(1e-9 * high.abs());
        let margin = if margin > 1.0 / LARGEST { margin } else { 1.0 };
        Ok(low - margin..high + margin)
    }

    fn tick(&self, place: f64, axis: usize) -> String {
        if self.logarithmic[axis] {
            let is_decade = (place - place.round()).abs() < 1e-9;
            return if is_decade { format!("1e{}", place.round() + 0.0) } else { String::new() };
        }
        // Ticks are sums of a round step, so their last digits are rounding.
        let round = format!("{place:.11e}").parse().unwrap_or(place);
        if round == 0.0 || (1e-3..1e6).contains(&round.abs()) {
            format!("{}", round + 0.0)
        } else {
            format!("{round:e}")
        }
    }

    fn draw(
        &self,
        [x, y]: [Range<f64>; 2],
        svg: &mut String,
    ) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let ticks = [(&x, 0), (&y, 1)].map(|(range, axis)| {
            if self.logarithmic[axis] {
                ((range.end - range.start) as usize + 1).min(MOST_TICKS)
            } else {
                MOST_TICKS
            }
        });
        let page = SVGBackend::with_string(svg, SIZE).into_drawing_area();
        page.fill(&WHITE)?;
        let (left, key) = page.split_horizontally(SIZE.0 - KEY_WIDTH);
        let mut chart = ChartBuilder::on(&left)
            .caption(&self.title, (FONT, 20))
            .margin(14)
            .x_label_area_size(44)
            .y_label_area_size(70)
            .build_cartesian_2d(x, y)?;
        (chart.configure_mesh().max_light_lines(0).bold_line_style(BLACK.mix(0.1)))
            .x_labels(ticks[0])
            .y_labels(ticks[1])
            .label_style((FONT, 15))
            .x_desc(&self.labels[0])
            .y_desc(&self.labels[1])
            .x_label_formatter(&|&place| self.tick(place, 0))
            .y_label_formatter(&|&place| self.tick(place, 1))
            .draw()?;
        for ((series, &[r, g, b]), row) in self.series.iter().zip(SERIES.iter().cycle()).zip(0..) {
            let (pen, height) = (RGBColor(r, g, b).stroke_width(2), 56 + 22 * row);
            let points =
                series.points.iter().map(|&point| (self.place(point, 0), self.place(point, 1)));
            if series.joined {
                chart.draw_series(LineSeries::new(points, pen))?;
                key.draw(&PathElement::new([(0, height), (20, height)], pen))?;
            } else {
                chart.draw_series(points.map(|point| Circle::new(point, 4, pen)))?;
                key.draw(&Circle::new((10, height), 4, pen))?;
            }
            key.draw(&Text::new(series.name.as_str(), (27, height - 5), (FONT, 15)))?;
        }
        page.present()
    }
}

fn invalid(problem: String) -> Error {
    Error::InvalidPlot { problem }
}

/// XML has no way to write most control characters.
fn printable(text: &str) -> String {
    text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    )
}
