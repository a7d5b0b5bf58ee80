//! The real window, under Xvfb and with real pointer events from xdotool.
#![cfg(target_os = "linux")]

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

const VIEWER: &str = env!("CARGO_BIN_EXE_tautcloth-view");

/// A weightless sheet that faces the camera, and stays where it is put.
const SCENE: &str = "gravity = [0, 0, 0]\nview.angles = [0, 0]\ndrag.rate = 10\n[[cloth]]\n\
    grid = { nodes = [9, 9], size = [1, 1] }\nrotate = { axis = [1, 0, 0], degrees = 90 }\nsprings = { shear_stiffness = 1e4 }";

struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        drop(self.0.kill().and(self.0.wait()));
    }
}

/// The places of the pixels on the screen that are the red of cloth, from Xvfb's file in the format of xwd.
fn cloth(folder: &Path) -> Vec<[usize; 2]> {
    let bytes = fs::read(folder.join("Xvfb_screen0")).unwrap();
    let [header, row, colours] =
        [0, 12, 19].map(|word| u32::from_be_bytes(bytes.as_chunks().0[word]) as usize);
    let pixels = bytes[header + 12 * colours..].as_chunks::<4>().0.iter().enumerate();
    let is_red =
        |[blue, green, red, _]: [u8; 4]| red > 150 && green < 130 && (60..120).contains(&blue);
    pixels
        .filter(|(_, pixel)| is_red(**pixel))
        .map(|(at, _)| [at % (row / 4), at / (row / 4)])
        .collect()
}

#[track_caller]
fn wait_for(what: &str, holds: impl Fn() -> bool) {
    let pause = || std::thread::sleep(Duration::from_millis(100));
    assert!((0..1200).any(|_| (pause(), holds()).1), "{what} never came");
}

#[test]
#[ignore = "needs Xvfb, Mesa and xdotool"]
fn the_pointer_drags_the_cloth_and_keys_reset_and_save_it() {
    let folder = tempfile::tempdir().unwrap();
    let folder = folder.path();
    fs::write(folder.join("sheet.toml"), SCENE).unwrap();
    let options = "-displayfd 1 -nolisten tcp -screen 0 1100x760x24 -fbdir .".split(' ');
    let mut server = Running(
        Command::new("Xvfb")
            .args(options)
            .current_dir(folder)
            .stdout(Stdio::piped())
            .spawn()
            .unwrap(),
    );
    let display = format!(
        ":{}",
        BufReader::new(server.0.stdout.take().unwrap()).lines().next().unwrap().unwrap()
    );
    let _viewer = Running(
        Command::new(VIEWER)
            .arg("sheet.toml")
            .current_dir(folder)
            .env("DISPLAY", &display)
            .spawn()
            .unwrap(),
    );
    let send = |events: &str| {
        assert!(
            Command::new("xdotool")
                .args(events.split(' '))
                .env("DISPLAY", &display)
                .status()
                .unwrap()
                .success()
        )
    };
    let right_edge = || cloth(folder).iter().map(|at| at[0]).max().unwrap_or(0);
    let left_edge = || cloth(folder).iter().map(|at| at[0]).min().unwrap_or(0);

    wait_for("the cloth", || cloth(folder).len() > 50_000);
    send("search --name tautcloth windowfocus sleep 1");
    let (pixels, left, right) = (cloth(folder), left_edge(), right_edge());
    let middle = pixels[pixels.len() / 2][1];
    send(&format!(
        "mousemove {right} {middle} sleep 0.5 mousedown 1 sleep 0.5 mousemove_relative 30 0 sleep 0.5 mousemove_relative 70 0"
    ));
    // A turn of the camera would make it narrower, and would not take both edges along.
    wait_for("the move", || {
        right_edge().abs_diff(right + 100) < 8 && left_edge().abs_diff(left + 100) < 8
    });

    send("key r mouseup 1 sleep 0.5 key r sleep 0.5 key f");
    wait_for("the reset", || left_edge().abs_diff(left) < 3);
    send("key s");
    wait_for("the picture", || {
        fs::read(folder.join("tautcloth_0000.png")).is_ok_and(|bytes| bytes.starts_with(b"\x89PNG"))
    });
}

#[test]
fn it_says_so_when_there_is_no_display_or_no_scene() {
    for (scene, status, words) in [("drape", 1, "no display"), ("missing.toml", 2, "missing.toml")]
    {
        let output = Command::new(VIEWER)
            .arg(scene)
            .env_remove("DISPLAY")
            .env_remove("WAYLAND_DISPLAY")
            .output()
            .unwrap();
        assert!(
            output.status.code() == Some(status)
                && String::from_utf8_lossy(&output.stderr).contains(words)
        );
    }
}
