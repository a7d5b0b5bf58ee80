//! The picture in the middle of the window, and what the pointer does in it.

use std::sync::Arc;

use eframe::egui::{
    self, Color32, Key, PointerButton, Pos2, Rect, Response, Sense, Stroke, TextureHandle, Ui, pos2,
};
use tautcloth::Vec3;
use tautcloth::nalgebra::Vector2;
use tautcloth_render::{Drawing, Orbit};

use crate::easel::Easel;
use crate::hand::Hand;
use crate::session::{Order, Status};
use crate::worker::Worker;

/// How near the pointer must be to a node, in points.
const REACH: f64 = 18.0;

/// The turn in rad for a point that the pointer moves, and the growth for a point that the wheel does.
const TURN: f64 = 0.008;
const ZOOM: f64 = 0.003;

pub struct Stage {
    pub orbit: Orbit,
    /// Whether the camera widens to keep all in sight, as it does until the user takes over.
    pub follows: bool,
    hand: Hand,
    /// What the easel was last asked for.
    asked: Option<(Arc<Drawing>, Orbit)>,
    texture: Option<TextureHandle>,
}

impl Stage {
    pub fn new(status: &Status) -> Self {
        Self {
            orbit: Orbit::around(&status.drawing, &status.opened.view),
            follows: true,
            hand: Hand::Away,
            asked: None,
            texture: None,
        }
    }

    pub fn show(&mut self, ui: &mut Ui, status: &Status, worker: &Worker, easel: &Easel) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        self.orbit.resize([rect.width(), rect.height()].map(|side| side as usize));
        self.orbit.take_in(&status.drawing, self.follows && self.hand == Hand::Away);
        let within =
            |at: Pos2| Vector2::new(f64::from(at.x - rect.min.x), f64::from(at.y - rect.min.y));
        let [pointer, pressed] = ui
            .input(|input| [input.pointer.latest_pos(), input.pointer.press_origin()])
            .map(|at| at.map(within));
        let pointed = pressed
            .or(pointer)
            .filter(|_| response.hovered() || response.dragged())
            .and_then(|at| self.pick(&status.nodes, at));

        let hand = self.hand(&response, status, pointer, pointed);
        if std::mem::replace(&mut self.hand, hand) != hand {
            worker.order(Order::Hand(hand));
        }
        match pointed {
            Some(node) if response.secondary_clicked() => worker.order(Order::TogglePin(node)),
            Some(node) if response.clicked() && ui.input(|input| input.modifiers.shift) => {
                worker.order(Order::ToggleTrace(node))
            }
            _ => self.move_camera(&response, status.drawing.planar, pointer),
        }

        self.show_picture(ui, rect, status, easel);
        if let Some(node) = pointed.filter(|_| !response.dragged()) {
            let (at, ink) = (self.orbit.project(status.nodes[node]), Color32::from_gray(30));
            let at = rect.min + egui::vec2(at.x as f32, at.y as f32);
            ui.painter_at(rect).circle_stroke(at, 7.0, Stroke::new(1.5, ink));
            ui.painter_at(rect).text(
                at + egui::vec2(9.0, -9.0),
                egui::Align2::LEFT_BOTTOM,
                node,
                egui::FontId::default(),
                ink,
            );
        }
    }

    /// The node near a place in the picture. One that lies far behind another gives way to it.
    fn pick(&self, nodes: &[Vec3], at: Vector2<f64>) -> Option<usize> {
        let near = nodes
            .iter()
            .map(|&node| self.orbit.project(node) - at.push(0.0))
            .enumerate()
            .filter(|(_, it)| it.xy().norm() <= REACH);
        let cost = |offset: &Vec3| offset.xy().norm() - 0.1 * offset.z;
        near.min_by(|a, b| cost(&a.1).total_cmp(&cost(&b.1))).map(|(node, _)| node)
    }

    /// Things move parallel to the picture, at the depth where the hand came down.
    fn hand(
        &self,
        response: &Response,
        status: &Status,
        pointer: Option<Vector2<f64>>,
        pointed: Option<usize>,
    ) -> Hand {
        let Some(pointer) = pointer else { return Hand::Away };
        let beside = |place: Vec3| self.orbit.unproject(pointer.push(self.orbit.project(place).z));
        let attracts = response.hovered() && response.ctx.input(|input| input.key_down(Key::A));
        match (self.hand, pointed) {
            (Hand::Drags { node, target }, _) if response.dragged() => {
                Hand::Drags { node, target: beside(target) }
            }
            (_, Some(node)) if response.drag_started_by(PointerButton::Primary) => {
                Hand::Drags { node, target: beside(status.nodes[node]) }
            }
            _ if attracts => Hand::Attracts {
                target: self.orbit.unproject(pointer.push(0.0)),
                radius: 0.05 * self.orbit.span(),
            },
            _ => Hand::Away,
        }
    }

    fn move_camera(&mut self, response: &Response, planar: bool, pointer: Option<Vector2<f64>>) {
        let (shift, before) = (
            Vector2::new(response.drag_delta().x, response.drag_delta().y).cast::<f64>(),
            self.orbit,
        );
        if self.hand == Hand::Away && response.dragged_by(PointerButton::Primary) && !planar {
            return self.orbit.turn(TURN * shift);
        } else if self.hand == Hand::Away {
            self.orbit.pan(shift);
        }
        if let Some(pointer) = pointer.filter(|_| response.hovered()) {
            let (wheel, pinch) =
                response.ctx.input(|input| (input.smooth_scroll_delta().y, input.zoom_delta()));
            self.orbit.zoom(f64::from(pinch) * (ZOOM * f64::from(wheel)).exp(), pointer);
        }
        self.follows &= self.orbit == before;
    }

    fn show_picture(&mut self, ui: &Ui, rect: Rect, status: &Status, easel: &Easel) {
        if self.asked.as_ref().is_none_or(|(drawing, orbit)| {
            !Arc::ptr_eq(drawing, &status.drawing) || *orbit != self.orbit
        }) {
            easel.paint(&status.drawing, self.orbit);
            self.asked = Some((Arc::clone(&status.drawing), self.orbit));
        }
        match (easel.picture(), &mut self.texture) {
            (Some(picture), Some(texture)) => texture.set(picture, Default::default()),
            (Some(picture), none) => {
                *none = Some(ui.ctx().load_texture("stage", picture, Default::default()))
            }
            (None, _) => {}
        }
        if let Some(texture) = &self.texture {
            ui.painter().image(
                texture.id(),
                rect,
                Rect::from_min_max(pos2(0.0, 0.0), pos2(1.0, 1.0)),
                Color32::WHITE,
            );
        }
    }
}
