//! What a command has to say: its facts on standard output, and all else on standard error.

use std::io::{Write, stderr, stdout};

use serde_json::{Map, Value};

use crate::failure::{Failure, Result};

#[derive(Default)]
pub struct Report {
    facts: Vec<(&'static str, Value)>,
    warnings: Vec<String>,
}

impl Report {
    pub fn add(&mut self, key: &'static str, value: impl Into<Value>) {
        self.facts.push((key, value.into()));
    }

    /// Says at once those `warnings` that have not been said.
    pub fn warn(&mut self, warnings: impl IntoIterator<Item = String>) {
        for warning in warnings {
            if !self.warnings.contains(&warning) {
                say(&format!("warning: {warning}"));
                self.warnings.push(warning);
            }
        }
    }

    /// Says all, and returns the exit status.
    pub fn deliver(self, json: bool, outcome: Result<()>) -> u8 {
        let failure = outcome.err().map(Failure::status_and_message);
        let text = if json {
            let mut object: Map<String, Value> =
                self.facts.into_iter().map(|(key, value)| (key.into(), value)).collect();
            object.insert("warnings".into(), self.warnings.into());
            object.extend(
                failure.iter().map(|(_, message)| ("error".into(), message.as_str().into())),
            );
            format!("{}\n", Value::from(object))
        } else {
            let width = self.facts.iter().map(|(key, _)| key.len()).max().unwrap_or(0);
            self.facts
                .iter()
                .map(|(key, value)| format!("{:width$}  {}\n", key.replace('_', " "), plain(value)))
                .collect()
        };
        // A reader that has left wants no more.
        let unwritten = stdout()
            .write_all(tame(&text).as_bytes())
            .err()
            .filter(|error| error.kind() != std::io::ErrorKind::BrokenPipe);
        let Some((status, message)) =
            failure.or(unwritten.map(|error| (1, format!("cannot write the result: {error}"))))
        else {
            return 0;
        };
        say(&format!("error: {message}"));
        status
    }
}

/// A line on standard error. If that is closed, the work goes on.
pub fn say(line: &str) {
    drop(stderr().write_all(tame(&format!("{line}\n")).as_bytes()));
}

/// Names and paths may hold what would command a terminal.
fn tame(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n', "\u{fffd}")
}

fn plain(value: &Value) -> String {
    match (value, value.as_f64().filter(|_| value.is_f64())) {
        (_, Some(number)) => format!("{:?}", format!("{number:.5e}").parse().unwrap_or(number)),
        (Value::String(text), _) => text.clone(),
        (Value::Array(items), _) if items.is_empty() => "none".into(),
        (Value::Array(items), _) => items.iter().map(plain).collect::<Vec<_>>().join(", "),
        (Value::Object(entries), _) => {
            entries.iter().map(|(key, value)| format!("\n  {key} = {}", plain(value))).collect()
        }
        _ => value.to_string(),
    }
}
