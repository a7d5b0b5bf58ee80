//! The live controls at the side of the window.

use eframe::egui::{Color32, ComboBox, Slider, SliderClamping, Ui};
use tautcloth::Integrator;

use crate::knobs::Knobs;
use crate::session::Status;

const PASSED: Color32 = Color32::from_rgb(0, 120, 60);

const HELP: [(&str, &str); 9] = [
    ("Drag a node", "pull it"),
    ("Right-click one", "pin or unpin"),
    ("Shift-click one", "trace it"),
    ("Hold A", "attract all"),
    ("Drag elsewhere", "orbit"),
    ("Right-drag, wheel", "pan, zoom"),
    ("Space, arrows, R", "play, step, reset"),
    ("F, S", "frame, save picture"),
    ("C, D", "strain, derivatives"),
];

pub fn knobs(ui: &mut Ui, knobs: &mut Knobs, status: &Status) {
    if let Some(stiffness) = &mut knobs.stiffness {
        ui.add(logarithmic(stiffness, 1.0..=1e9).text("stiffness, N/m"));
    }
    for (name, is_on) in &mut knobs.families {
        ui.checkbox(is_on, name.as_str());
    }
    ui.separator();
    ui.add(Slider::new(&mut knobs.tilt, -180.0..=180.0).suffix("°").text("gravity's tilt"));
    if !status.drawing.planar {
        ui.add(Slider::new(&mut knobs.heading, -180.0..=180.0).suffix("°").text("toward"));
    }
    if status.opened.has_folds {
        let mut degrees = 180.0 * knobs.fold.unwrap_or(0.0);
        let label = if knobs.fold.is_some() { "fold angle" } else { "fold: by keys" };
        if ui.add(Slider::new(&mut degrees, 0.0..=180.0).suffix("°").text(label)).changed() {
            knobs.fold = Some(degrees / 180.0);
        }
    }
    if !status.opened.is_static {
        ui.add(Slider::new(&mut knobs.damping, 0.0..=20.0).text("damping, 1/s"));
        ui.add(logarithmic(&mut knobs.dt, 1e-5..=1.0).text("frame, s"));
        ComboBox::from_label("integrator")
            .height(400.0)
            .selected_text(knobs.integrator.to_string())
            .show_ui(ui, |ui| {
                for &integrator in [Integrator::Auto].iter().chain(Integrator::ALL) {
                    ui.selectable_value(&mut knobs.integrator, integrator, integrator.to_string());
                }
            });
    }
    ui.separator();
    ui.checkbox(&mut knobs.checks_derivatives, "check derivatives");
    match &status.verdict {
        Some(Ok(verdict)) => drop(ui.colored_label(PASSED, verdict)),
        Some(Err(mistake)) => drop(ui.colored_label(ui.visuals().error_fg_color, mistake)),
        None => {}
    }
}

/// A scene's own value may lie outside the `range`.
fn logarithmic(value: &mut f64, range: std::ops::RangeInclusive<f64>) -> Slider<'_> {
    let slider = Slider::new(value, range).logarithmic(true).clamping(SliderClamping::Edits);
    slider.custom_formatter(|value, _| format!("{value:.1e}"))
}

pub fn help(ui: &mut Ui) {
    eframe::egui::Grid::new("help").show(ui, |ui| {
        for (gesture, effect) in HELP {
            ui.label(gesture);
            ui.weak(effect);
            ui.end_row();
        }
    });
}
