//! The lines and numbers of text formats.

use std::io::{BufRead, Read};
use std::path::Path;

use super::{MAX_FILE_BYTES, file_error};
use crate::{Error, MAX_VERTICES};

pub(super) const MAX_LINE_BYTES: usize = 1 << 20;

pub(super) struct Lines<'a, R> {
    pub input: R,
    pub path: &'a Path,
    /// The number of the last line, from 1.
    pub number: usize,
    total: u64,
}

impl<'a, R: BufRead> Lines<'a, R> {
    pub fn new(input: R, path: &'a Path) -> Self {
        Self { input, path, number: 0, total: 0 }
    }

    /// The next line without the space round it, unless the file has ended. Names and comments come in any
    /// encoding.
    pub fn next(&mut self) -> Result<Option<String>, Error> {
        let (mut bytes, mut limited) =
            (Vec::new(), Read::take(&mut self.input, MAX_LINE_BYTES as u64 + 1));
        self.total +=
            limited.read_until(b'\n', &mut bytes).map_err(file_error("read", self.path))? as u64;
        if bytes.is_empty() {
            return Ok(None);
        }
        self.number += 1;
        self.check(&bytes).map_err(|problem| self.error(problem))?;
        Ok(Some(encoding_rs::UTF_8.decode_with_bom_removal(&bytes).0.trim().into()))
    }

    /// The same, past any blank ones.
    pub fn next_filled(&mut self) -> Result<Option<String>, Error> {
        std::iter::from_fn(|| self.next().transpose())
            .find(|line| !line.as_ref().is_ok_and(String::is_empty))
            .transpose()
    }

    /// A `problem` with the last line.
    pub fn error(&self, problem: String) -> Error {
        self.error_at(self.number.max(1), problem)
    }

    pub fn error_at(&self, line: usize, problem: String) -> Error {
        Error::Syntax { file: self.path.display().to_string(), line, problem }
    }

    fn check(&self, line: &[u8]) -> Result<(), String> {
        if line.contains(&0) {
            Err("this is binary or UTF-16, where text should be; save it in UTF-8".into())
        } else if line.trim_ascii().contains(&b'\r') {
            Err("lines end in a bare carriage return; save the file with LF or CRLF".into())
        } else if self.total > MAX_FILE_BYTES {
            Err(format!("the file is longer than the limit of {MAX_FILE_BYTES} bytes; split it"))
        } else {
            check_length(line.len())
        }
    }
}

pub(super) fn check_length(bytes: usize) -> Result<(), String> {
    let problem =
        || format!("the line is longer than the limit of {MAX_LINE_BYTES} bytes; split it");
    (bytes <= MAX_LINE_BYTES).then_some(()).ok_or_else(problem)
}

pub(super) fn check_vertex_count(count: u64) -> Result<(), String> {
    let problem =
        || format!("{count} vertices are more than the limit of {MAX_VERTICES}; use fewer");
    (count <= MAX_VERTICES as u64).then_some(()).ok_or_else(problem)
}

/// Any number, finite or not.
pub(super) fn number(word: &str) -> Result<f64, String> {
    word.parse().or_else(|_| match word {
        // Microsoft's C library prints `-nan(ind)`, `1.#QNAN` and the like.
        _ if word.contains("nan(") || word.contains("1.#") => Ok(f64::NAN),
        _ if word.contains(',') => Err(format!(
            "{} has a comma; write decimals with a point, and put only spaces between numbers",
            quote(word)
        )),
        _ => Err(not_finite(word)),
    })
}

pub(super) fn finite_numbers<'a>(words: impl Iterator<Item = &'a str>) -> Result<Vec<f64>, String> {
    words
        .map(|word| Some(number(word)?).filter(|it| it.is_finite()).ok_or_else(|| not_finite(word)))
        .collect()
}

fn not_finite(word: &str) -> String {
    format!("{} is not a finite number; correct it", quote(word))
}

/// The start of a word from the file, escaped so that it cannot disturb a terminal.
pub(crate) fn quote(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}
