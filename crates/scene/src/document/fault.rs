//! The faults that serde finds, in the words of a scene file.

use std::fmt;

use serde::de::{Expected, Unexpected};
use tautcloth_simulation::Error;

use super::Place;

/// How much of a word is compared with the known ones, and how many of those are listed.
const MOST_LETTERS: usize = 60;
const MOST_CHOICES: usize = 40;

/// A fault is worded by the innermost value that it passes on its way out.
#[derive(Debug)]
pub(crate) enum Fault {
    UnknownKey(String, &'static [&'static str]),
    UnknownName(String, &'static [&'static str]),
    MissingKey(&'static str),
    /// What the value should have been, in serde's words.
    WrongType(String),
    WrongLength(String),
    Other(String),
    Worded(Box<Error>),
}

impl Fault {
    pub fn at(self, place: Place) -> Error {
        let name = place.name;
        match self {
            Self::UnknownKey(key, known) => {
                place.error(format!("unknown key {key:?} in {name}; {}", suggestion(&key, known)))
            }
            Self::UnknownName(word, known) => place.error(unknown_name(name, &word, known)),
            Self::MissingKey(key) => place.error(place.lacks(key)),
            Self::WrongType(expected) => {
                let (wanted, found) = (in_words(&expected), place.value.type_str());
                place.error(format!("{name} needs {wanted} here, and not this {found}"))
            }
            Self::WrongLength(expected) => {
                place.miscounted(expected.rsplit(' ').next().unwrap_or_default())
            }
            Self::Other(problem) => place.fault(problem).doubting_commas().into(),
            Self::Worded(error) => *error,
        }
    }
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self::Worded(error.into())
    }
}

impl serde::de::Error for Fault {
    fn custom<T: fmt::Display>(problem: T) -> Self {
        Self::Other(problem.to_string())
    }

    fn invalid_type(_: Unexpected, expected: &dyn Expected) -> Self {
        Self::WrongType(expected.to_string())
    }

    fn invalid_value(_: Unexpected, expected: &dyn Expected) -> Self {
        Self::WrongType(expected.to_string())
    }

    fn invalid_length(_: usize, expected: &dyn Expected) -> Self {
        match expected.to_string() {
            list if list.ends_with(char::is_numeric) => Self::WrongLength(list),
            other => Self::WrongType(other),
        }
    }

    fn unknown_variant(word: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownName(word.into(), known)
    }

    fn unknown_field(key: &str, known: &'static [&'static str]) -> Self {
        Self::UnknownKey(key.into(), known)
    }

    fn missing_field(key: &'static str) -> Self {
        Self::MissingKey(key)
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Debug::fmt(self, f)
    }
}

impl std::error::Error for Fault {}

/// Serde names what it expects by the types of Rust.
fn in_words(expected: &str) -> String {
    match expected {
        "f64" => "a finite number".into(),
        "usize" | "u64" => "a whole number from 0 up".into(),
        "a boolean" => "true or false".into(),
        "a string" => "text in quotes".into(),
        "a sequence" => "a list in brackets".into(),
        other => other.replace("an array of length", "a list of"),
    }
}

/// What to say of a `word` under a `key` that is none of the `known` ones.
pub(super) fn unknown_name(key: &str, word: &str, known: &[&str]) -> String {
    format!("unknown {key} {word:?}; {}", suggestion(word, known))
}

fn suggestion(word: &str, known: &[&str]) -> String {
    let word: String = word.to_lowercase().chars().take(MOST_LETTERS).collect();
    let likeness = |other: &str| {
        strsim::normalized_damerau_levenshtein(&word, other) + strsim::jaro_winkler(&word, other)
    };
    let nearest = known.iter().rev().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    nearest.map_or("there are none".into(), |nearest| {
        format!(
            "did you mean {nearest:?}? The choices are {}",
            known[..known.len().min(MOST_CHOICES)].join(", ")
        )
    })
}
