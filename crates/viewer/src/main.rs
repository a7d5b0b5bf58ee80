//! The program `tautcloth-view`.
//!
//! Three threads share the work, so that the window never waits: `worker` runs a `Session`, `easel` paints its
//! drawings, and `window` shows the latest of each and sends orders.

mod easel;
mod hand;
mod history;
mod knobs;
mod panel;
mod plots;
mod session;
mod stage;
mod window;
mod worker;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;
use eframe::egui::ViewportBuilder;
use tautcloth::{Error, StepError};

use session::Session;
use window::{Start, Window};

/// Shows a scene of tautcloth as it runs, and lets you pull at it and change it.
#[derive(Parser)]
#[command(name = "tautcloth-view", version)]
struct Arguments {
    /// A scene file, or the name of a built-in scene [default: a choice of those]
    scene: Option<PathBuf>,
}

fn main() -> ExitCode {
    match view(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err((status, message)) => {
            eprintln!("error: {message}");
            status.into()
        }
    }
}

/// An error comes with its exit status.
fn view(arguments: Arguments) -> Result<(), (u8, String)> {
    // A fault of the file is told at once. Dressing takes long, so it waits for the window, which shows how far it is.
    let start = match arguments.scene {
        None => Start::Choice,
        Some(path) => match Session::open(path.clone(), |_| ControlFlow::Break(())) {
            Ok(session) => Start::Session(session.into()),
            Err(Error::Step(StepError::Cancelled)) => Start::Dressing(path),
            Err(error) => return Err((2, error.to_string())),
        },
    };
    let no_window = |reason: &str| {
        (
            1,
            format!(
                "cannot open a window: {reason}\nwithout one, `tautcloth run SCENE --format gif` makes pictures"
            ),
        )
    };
    let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_display = is_set("DISPLAY") || (cfg!(feature = "wayland") && is_set("WAYLAND_DISPLAY"));
    if cfg!(all(unix, not(target_os = "macos"))) && !has_display {
        return Err(no_window("there is no display, since DISPLAY is not set"));
    }
    let viewport = ViewportBuilder::default()
        .with_inner_size([1100.0, 760.0])
        .with_min_inner_size([640.0, 420.0]);
    let options = eframe::NativeOptions { viewport, ..Default::default() };
    eframe::run_native(
        "tautcloth",
        options,
        Box::new(|setup| Ok(Box::new(Window::new(&setup.egui_ctx, start)?))),
    )
    .map_err(|error| no_window(&format!("{error}; it needs a display and OpenGL")))
}
