//! Energy and Newton iterations against time.

use eframe::egui::{Color32, Ui};
use egui_plot::{Corner, Legend, Line, Plot, VLine};

use crate::history::Sample;
use crate::session::Status;

type Curve = (&'static str, fn(&Sample) -> f64);

const COLOURS: [Color32; 3] =
    [Color32::from_rgb(0, 114, 178), Color32::from_rgb(213, 94, 0), Color32::from_rgb(0, 158, 115)];

pub fn show(ui: &mut Ui, status: &Status) {
    ui.columns(2, |columns| {
        let energies: [Curve; 3] = [
            ("total", |it| it.kinetic + it.potential),
            ("kinetic", |it| it.kinetic),
            ("potential", |it| it.potential),
        ];
        plot(&mut columns[0], "Energy in J, against time in s", &energies, status);
        plot(
            &mut columns[1],
            "Newton iterations a frame",
            &[("", |it| it.iterations as f64)],
            status,
        );
    });
}

fn plot(ui: &mut Ui, title: &str, curves: &[Curve], status: &Status) {
    ui.label(title);
    let plot = Plot::new(title).legend(Legend::default().position(Corner::LeftTop)).include_y(0.0);
    let plot = if status.samples.is_empty() {
        plot.include_x(0.0).include_x(1.0).include_y(1.0)
    } else {
        plot
    };
    plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false).show(
        ui,
        |plot| {
            for (&(name, value), colour) in curves.iter().zip(COLOURS) {
                plot.line(
                    Line::new(
                        name,
                        Vec::from_iter(status.samples.iter().map(|it| [it.time, value(it)])),
                    )
                    .color(colour),
                );
            }
            if status.frame < status.span[1] {
                plot.vline(VLine::new("", status.drawing.time).color(Color32::GRAY));
            }
        },
    );
}
