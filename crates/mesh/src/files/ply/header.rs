//! The header of a PLY file, which lists the properties of each kind of element.

use std::io::BufRead;

use crate::Error;
use crate::files::text::{Lines, check_vertex_count, quote};

/// The most elements of one kind, and the most lines of a header.
const MAX_ELEMENTS: u64 = 1 << 26;
const MAX_LINES: usize = 10_000;

#[derive(Default)]
pub(super) struct Header {
    pub encoding: Option<Encoding>,
    pub elements: Vec<Element>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    Little,
    Big,
}

pub(super) struct Element {
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

pub(super) struct Property {
    name: String,
    /// The type of its length, if it is a list.
    pub length: Option<Scalar>,
    pub scalar: Scalar,
}

/// A type of number, with its size in bytes.
#[derive(Clone, Copy)]
pub(super) enum Scalar {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
}

impl Header {
    pub fn read(lines: &mut Lines<impl BufRead>) -> Result<Self, Error> {
        if !lines.next_filled()?.is_some_and(|line| line.eq_ignore_ascii_case("ply")) {
            return Err(lines.error("the first line must be \"ply\"; is this a PLY file?".into()));
        }
        let mut header = Self::default();
        while let Some(line) = lines.next()?.filter(|_| lines.number <= MAX_LINES) {
            let line = line.to_ascii_lowercase();
            if line == "end_header" {
                return Ok(header);
            }
            header.read_line(&line).map_err(|problem| lines.error(problem))?;
        }
        Err(lines.error(format!(
            "there is no end_header within the limit of {MAX_LINES} lines; is the file cut short?"
        )))
    }

    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let words: Vec<&str> = line.split_whitespace().collect();
        match words[..] {
            [] | ["comment" | "obj_info", ..] => {}
            ["format", "ascii", _] => self.encoding = Some(Encoding::Text),
            ["format", "binary_little_endian", _] => self.encoding = Some(Encoding::Little),
            ["format", "binary_big_endian", _] => self.encoding = Some(Encoding::Big),
            ["element", name, count] => {
                let count: u64 = count
                    .parse()
                    .map_err(|_| format!("{} is not a count; use a whole number", quote(count)))?;
                check_vertex_count(if name == "vertex" { count } else { 0 })?;
                if count > MAX_ELEMENTS {
                    return Err(format!(
                        "{count} elements are more than the limit of {MAX_ELEMENTS}; use fewer"
                    ));
                } else if self.elements.iter().any(|element| element.name == name) {
                    return Err(format!("the element {} is declared twice; keep one", quote(name)));
                }
                self.elements.push(Element {
                    name: name.into(),
                    count: count as usize,
                    properties: Vec::new(),
                });
            }
            // Blender names a property after its vertex group, which may have spaces.
            ["property", "list", length, kind, _, ..] => {
                self.add(&words[4..].join(" "), Some(scalar(length)?), scalar(kind)?)?
            }
            ["property", kind, _, ..] => self.add(&words[2..].join(" "), None, scalar(kind)?)?,
            _ => return Err(format!("{} is not a line of a PLY header; correct it", quote(line))),
        }
        Ok(())
    }

    fn add(&mut self, name: &str, length: Option<Scalar>, scalar: Scalar) -> Result<(), String> {
        let element =
            self.elements.last_mut().ok_or("the property is before any element; move it")?;
        element.properties.push(Property { name: name.into(), length, scalar });
        Ok(())
    }
}

impl Element {
    /// The `value` of a `property` that is a colour, as a share of its full scale.
    pub fn share(&self, property: usize, value: f64) -> f32 {
        match self.properties[property].scalar {
            Scalar::Float(_) => value as f32,
            Scalar::Unsigned(2) => value as f32 / f32::from(u16::MAX),
            _ => value as f32 / f32::from(u8::MAX),
        }
    }

    /// Which of its properties has one of these `names`.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties.iter().position(|property| names.contains(&&*property.name))
    }
}

fn scalar(name: &str) -> Result<Scalar, String> {
    Ok(match name {
        "char" | "int8" => Scalar::Signed(1),
        "short" | "int16" => Scalar::Signed(2),
        "int" | "int32" => Scalar::Signed(4),
        "int64" => Scalar::Signed(8),
        "uchar" | "uint8" => Scalar::Unsigned(1),
        "ushort" | "uint16" => Scalar::Unsigned(2),
        "uint" | "uint32" => Scalar::Unsigned(4),
        "uint64" => Scalar::Unsigned(8),
        "float" | "float32" => Scalar::Float(4),
        "double" | "float64" => Scalar::Float(8),
        _ => {
            return Err(format!(
                "{} is not a type of PLY; use one such as int or float",
                quote(name)
            ));
        }
    })
}
