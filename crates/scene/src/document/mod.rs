//! The text of a scene file, and the places in it that errors point to.

mod fault;
mod place;
mod reader;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::Deserialize;
use tautcloth_simulation::internal::file_error;
use tautcloth_simulation::{Result, SceneError};
use toml::de::{DeTable, DeValue};

use crate::description::Description;
pub(crate) use place::Place;

const VERSION: usize = 1;
const MAX_BYTES: usize = 1 << 25;

/// A text, and the name that errors give it.
#[derive(Clone)]
pub(crate) struct Source {
    file: String,
    text: std::sync::Arc<str>,
    /// Whether the text was made from data, so that nobody knows its lines.
    is_generated: bool,
}

/// A text that is valid TOML.
pub(crate) struct Document<'a> {
    source: &'a Source,
    tree: DeValue<'a>,
    /// How many coordinates a vector needs.
    dimension: usize,
}

/// The keys that decide how the others are read.
#[derive(Deserialize)]
struct Head {
    version: Option<usize>,
    planar: Option<bool>,
}

impl Source {
    pub fn load(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        (File::open(path).and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes)))
            .map_err(file_error("read", path))?;
        Self::new(&path.display().to_string(), &bytes)
    }

    pub fn new(file: &str, bytes: &[u8]) -> Result<Self> {
        if bytes.len() > MAX_BYTES {
            let problem = format!(
                "the file is longer than the limit of {MAX_BYTES} bytes; keep large shapes in mesh files"
            );
            return Err(SceneError::new(file, "", 0, problem).into());
        }
        let (text, is_damaged) = encoding_rs::UTF_8.decode_with_bom_removal(bytes);
        // Names and paths must be exact, so bytes that were replaced are an error.
        match text
            .find(|letter| letter == '\0' || (is_damaged && letter == char::REPLACEMENT_CHARACTER))
        {
            Some(at) => Err(SceneError::new(
                file,
                &text,
                at,
                "this is not UTF-8; save the file in that encoding".into(),
            )
            .into()),
            None => Ok(Self { file: file.into(), text: text.into(), is_generated: false }),
        }
    }

    pub fn of_tables(file: &str, tables: &impl serde::Serialize) -> Result<Self> {
        let text = toml::to_string(tables).map_err(std::io::Error::other)?;
        Ok(Self { is_generated: true, ..Self::new(file, text.as_bytes())? })
    }

    pub fn name(&self) -> &str {
        &self.file
    }

    pub fn text(&self) -> &str {
        &self.text
    }

    pub fn parse(&self) -> Result<Document<'_>> {
        let table = DeTable::parse(&self.text).map_err(|error| {
            let problem = format!("this is not valid TOML: {}", error.message());
            self.fault(error.span().map_or(0, |span| span.start), problem).doubting_commas()
        })?;
        let document =
            Document { source: self, tree: DeValue::Table(table.into_inner()), dimension: 3 };
        match document.root().read()? {
            Head { version: Some(other), .. } if other != VERSION => Err(document.root().key("version").error(format!(
                "the scene has version {other}, and this tautcloth reads {VERSION}; correct it, or use a newer one"
            ))),
            Head { planar: Some(true), .. } => Ok(Document { dimension: 2, ..document }),
            _ => Ok(document),
        }
    }

    fn fault(&self, offset: usize, problem: String) -> SceneError {
        SceneError::new(&self.file, &self.text, offset, problem)
    }
}

impl Document<'_> {
    pub fn description(&self) -> Result<Description> {
        self.root().read()
    }
}
