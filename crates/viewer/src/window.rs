//! The layout of the window, its buttons and its keys.

use std::path::PathBuf;
use std::sync::Arc;

use eframe::egui::{CentralPanel, Context, Key, Panel, RichText, ScrollArea, Slider, Theme, Ui};
use tautcloth::{Dressing, Example};
use tautcloth_render::Orbit;

use crate::easel::Easel;
use crate::knobs::Knobs;
use crate::session::{Order, Session, Status};
use crate::stage::Stage;
use crate::worker::Worker;
use crate::{panel, plots};

pub struct Window {
    worker: Worker,
    easel: Easel,
    shown: Option<Shown>,
    /// Why a scene could not be opened, and how a picture was saved.
    refusal: Option<String>,
    notice: String,
    dressing: Option<Dressing>,
}

/// What the window starts with.
pub enum Start {
    Choice,
    Session(Box<Session>),
    /// A scene whose garments are yet to be dressed.
    Dressing(PathBuf),
}

/// A scene that is open.
struct Shown {
    status: Status,
    knobs: Knobs,
    stage: Stage,
}

impl Window {
    pub fn new(context: &Context, start: Start) -> std::io::Result<Self> {
        context.set_theme(Theme::Light);
        let (session, path) = match start {
            Start::Choice => (None, None),
            Start::Session(session) => (Some(*session), None),
            Start::Dressing(path) => (None, Some(path)),
        };
        let shown = session.as_ref().map(|session| Shown::new(session.status()));
        let (worker, easel) =
            (Worker::start(context.clone(), session)?, Easel::start(context.clone())?);
        path.into_iter().for_each(|path| worker.open(path));
        Ok(Self { worker, easel, shown, refusal: None, notice: String::new(), dressing: None })
    }

    fn catch_up(&mut self) {
        match (self.worker.status(), &mut self.shown) {
            (Some(status), Some(shown)) if Arc::ptr_eq(&status.opened, &shown.status.opened) => {
                shown.status = status
            }
            (Some(status), shown) => (*shown, self.refusal) = (Some(Shown::new(status)), None),
            (None, _) => {}
        }
        self.refusal = self.worker.refusal().or(self.refusal.take());
        self.dressing = self.worker.dressing().unwrap_or(self.dressing);
        self.notice = self.easel.notice().unwrap_or(std::mem::take(&mut self.notice));
    }
}

impl eframe::App for Window {
    fn ui(&mut self, ui: &mut Ui, _: &mut eframe::Frame) {
        self.catch_up();
        let Self { worker, easel, shown, refusal, notice, dressing } = self;
        if let Some(stage) = dressing {
            CentralPanel::default_margins().show(ui, |ui| {
                ui.heading(format!("Dressing: {stage}"));
                if ui.button("Cancel").clicked() {
                    worker.order(Order::Pause);
                }
            });
            return;
        }
        if let Some(error) =
            refusal.as_ref().or(shown.as_ref().and_then(|shown| shown.status.error.as_ref()))
        {
            Panel::top("error").show(ui, |ui| {
                ui.label(RichText::new(error).monospace().color(ui.visuals().error_fg_color))
            });
        }
        let Some(shown) = shown else {
            CentralPanel::default_margins().show(ui, |ui| {
                ui.heading("Choose a scene");
                ui.label("For one of your own, start with `tautcloth-view FILE`.");
                offer_examples(ui, worker);
            });
            return;
        };
        let before = shown.knobs.clone();
        Panel::top("transport")
            .show(ui, |ui| ui.horizontal(|ui| shown.transport(ui, worker, easel)));
        Panel::left("controls")
            .exact_size(300.0)
            .resizable(false)
            .show(ui, |ui| ScrollArea::vertical().show(ui, |ui| shown.controls(ui, notice)));
        Panel::bottom("plots")
            .resizable(true)
            .default_size(170.0)
            .show(ui, |ui| plots::show(ui, &shown.status));
        CentralPanel::no_frame().show(ui, |ui| shown.stage.show(ui, &shown.status, worker, easel));
        if shown.knobs != before {
            worker.order(Order::Set(shown.knobs.clone()));
        }
    }
}

fn offer_examples(ui: &mut Ui, worker: &Worker) {
    for example in Example::ALL {
        if ui.button(format!("{}: {}", example.name(), example.summary())).clicked() {
            worker.open(example.name().into());
        }
    }
}

fn is_pressed(ui: &Ui, key: Key) -> bool {
    !ui.ctx().egui_wants_keyboard_input() && ui.input(|input| input.key_pressed(key))
}

impl Shown {
    fn new(status: Status) -> Self {
        Self { knobs: status.opened.knobs.clone(), stage: Stage::new(&status), status }
    }

    fn transport(&mut self, ui: &mut Ui, worker: &Worker, easel: &Easel) {
        let Status { opened, drawing, span: [first, last], frame, is_playing, .. } = &self.status;
        ui.menu_button("Scenes", |ui| {
            if ui.button(format!("Read {} again", opened.path.display())).clicked() {
                worker.open(opened.path.clone());
            }
            ui.separator();
            offer_examples(ui, worker);
        });
        let mut asks = |label: &str, key: Key| {
            ui.button(label).on_hover_text(key.name()).clicked() || is_pressed(ui, key)
        };
        let orders = [
            if *is_playing {
                ("Pause", Key::Space, Order::Pause)
            } else {
                ("Play", Key::Space, Order::Play)
            },
            ("Back", Key::ArrowLeft, Order::Scrub(frame.saturating_sub(1))),
            ("Step", Key::ArrowRight, Order::Step),
            ("Reset", Key::R, Order::Reset),
        ];
        orders
            .into_iter()
            .filter(|&(label, key, _)| asks(label, key))
            .for_each(|(_, _, order)| worker.order(order));
        if asks("Frame", Key::F) {
            (self.stage.orbit, self.stage.follows) =
                (Orbit::around(drawing, &self.stage.orbit.view()), true);
        }
        if asks("Save picture", Key::S) {
            easel.save(drawing, self.stage.orbit);
        }
        let mut wanted = *frame;
        ui.spacing_mut().slider_width = (ui.available_width() - 160.0).max(60.0);
        if ui
            .add(Slider::new(&mut wanted, *first..=*last).text(format!("{:.2} s", drawing.time)))
            .changed()
        {
            worker.order(Order::Scrub(wanted));
        }
    }

    fn controls(&mut self, ui: &mut Ui, notice: &str) {
        ui.heading(self.status.opened.path.file_stem().unwrap_or_default().to_string_lossy());
        self.knobs.checks_derivatives ^= is_pressed(ui, Key::D);
        panel::knobs(ui, &mut self.knobs, &self.status);
        let mut by_strain = self.stage.orbit.is_by_strain() ^ is_pressed(ui, Key::C);
        ui.checkbox(&mut by_strain, "colour by strain");
        self.stage.orbit.colour_by_strain(by_strain);
        ui.separator();
        panel::help(ui);
        ui.separator();
        for warning in &self.status.warnings {
            ui.colored_label(ui.visuals().warn_fg_color, warning);
        }
        ui.label(notice);
        ui.label(&self.status.report);
    }
}
