//! A fault in a scene file, and where it is.

use std::fmt;

/// How many characters of a line are shown on each side of a fault.
const CONTEXT: usize = 60;

/// What is wrong in a scene file. It is displayed with the line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SceneError {
    /// The name of the file.
    pub file: String,
    /// The number of the line, from 1.
    pub line: usize,
    /// The number of the character within it, from 1.
    pub column: usize,
    /// What is wrong, and the remedy.
    pub problem: String,
    /// The path of the key, which is shown in place of the line if the scene was not read as it was typed.
    pub path: Option<String>,
    /// The line, before that character and from it on.
    excerpt: [String; 2],
}

impl SceneError {
    /// A `problem` at the byte `offset` of the `text` of a `file`.
    #[doc(hidden)]
    pub fn new(file: &str, text: &str, offset: usize, problem: String) -> Self {
        let (before, after) = text.split_at(text.floor_char_boundary(offset));
        let left = before.rsplit('\n').next().unwrap_or_default();
        let (right, column) = (after.lines().next().unwrap_or_default(), left.chars().count() + 1);
        let shown = |part: &str, skip: usize| {
            part.chars().skip(skip).take(CONTEXT).collect::<String>().replace(char::is_control, " ")
        };
        let excerpt = [shown(left, column.saturating_sub(CONTEXT + 1)), shown(right, 0)];
        Self {
            file: file.into(),
            line: before.matches('\n').count() + 1,
            column,
            problem,
            path: None,
            excerpt,
        }
    }

    #[doc(hidden)]
    pub fn at_path(self, path: Option<String>) -> Self {
        Self { path, ..self }
    }

    /// Names decimal commas as the likely cause, if the line seems to have one.
    #[doc(hidden)]
    pub fn doubting_commas(mut self) -> Self {
        let is_decimal = |run: &[u8]| matches!(run, [b'0'..=b'9', b',', b'0'..=b'9']);
        if self.path.is_none() && self.excerpt.concat().as_bytes().windows(3).any(is_decimal) {
            self.problem += "; if that is a decimal comma, write a point";
        }
        self
    }
}

impl fmt::Display for SceneError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { file, line, problem, excerpt: [left, right], .. } = self;
        if let Some(path) = &self.path {
            return write!(
                f,
                "{file}{}{path}: {problem}",
                if path.is_empty() { "" } else { ", at " }
            );
        }
        let indent = " ".repeat(left.chars().count());
        write!(f, "{file}, line {line}: {problem}\n{line:>6} | {left}{right}\n       | {indent}^")
    }
}

impl std::error::Error for SceneError {}

impl From<SceneError> for crate::Error {
    fn from(error: SceneError) -> Self {
        Self::Scene(Box::new(error))
    }
}
