//! The program, as a script would call it.

mod commands;
mod fabric;
#[path = "../../../../tests/common/files.rs"]
#[allow(dead_code, reason = "the library's tests use the rest")]
mod files;
mod fit;
mod foreign_files;
mod garments;
#[cfg(target_os = "linux")]
mod memory;
mod others_files;
#[cfg(unix)]
mod stops;

use std::fs;
use std::process::{Command, Output};

use serde_json::Value;

/// A folder to call it in.
struct Place(tempfile::TempDir);

impl Place {
    fn with(files: &[(&str, &str)]) -> Self {
        let place = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| fs::write(place.path(name), text).unwrap());
        place
    }

    fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    fn command(&self, words: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_tautcloth"));
        command.current_dir(&self.0).args(words.split(' ')).arg("--json");
        command
    }

    /// The same by way of a shell, which first runs a `prelude` such as a `ulimit`.
    #[cfg(unix)]
    fn command_after(&self, prelude: &str, words: &str) -> Command {
        let mut shell = Command::new("sh");
        let script = format!("{prelude}; exec \"$0\" {words} --json");
        shell.current_dir(&self.0).args(["-c", &script, env!("CARGO_BIN_EXE_tautcloth")]);
        shell
    }

    /// What it says, after ending with this `status`.
    #[track_caller]
    fn call(&self, words: &str, status: i32) -> Value {
        answer(self.command(words).output().unwrap(), status)
    }

    #[track_caller]
    fn fails(&self, words: &str, status: i32, reasons: &[&str]) {
        let error = self.call(words, status)["error"].as_str().unwrap().to_string();
        assert!(
            reasons.iter().all(|reason| error.contains(reason)),
            "{error:?} lacks some of {reasons:?}"
        );
    }
}

#[track_caller]
fn answer(output: Output, status: i32) -> Value {
    assert_eq!(output.status.code(), Some(status), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice(&output.stdout).unwrap()
}

#[track_caller]
fn assert_close(value: &Value, expected: f64, tolerance: f64) {
    assert!((value.as_f64().unwrap() - expected).abs() <= tolerance, "{value} is not {expected}");
}
