//! Vectors, and values that may be given once or as a list.

use std::fmt;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

use serde::de::value::{MapAccessDeserializer, SeqAccessDeserializer};
use serde::de::{Error, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use tautcloth_simulation::Vec3;

/// A position or a direction.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(untagged)]
pub enum Vector {
    /// Its x, y and z.
    Spatial([f64; 3]),
    /// Its x and y, which only a planar scene takes.
    Planar([f64; 2]),
}

impl Vector {
    /// The name by which a deserializer that knows the scene's dimension can tell a vector.
    pub(crate) const NAME: &str = "Vector";

    pub(crate) fn get(self) -> Vec3 {
        match self {
            Self::Spatial(xyz) => xyz.into(),
            Self::Planar([x, y]) => Vec3::new(x, y, 0.0),
        }
    }
}

impl Default for Vector {
    fn default() -> Self {
        Self::Spatial([0.0; 3])
    }
}

impl From<[f64; 3]> for Vector {
    fn from(xyz: [f64; 3]) -> Self {
        Self::Spatial(xyz)
    }
}

impl From<[f64; 2]> for Vector {
    fn from(xy: [f64; 2]) -> Self {
        Self::Planar(xy)
    }
}

impl<'de> Deserialize<'de> for Vector {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        struct Coordinates;

        impl<'de> Visitor<'de> for Coordinates {
            type Value = Vector;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("a list of 3")
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<Vector, A::Error> {
                let x = list.next_element()?.ok_or_else(|| Error::invalid_length(0, &self))?;
                let y = list.next_element()?.ok_or_else(|| Error::invalid_length(1, &self))?;
                Ok(list.next_element()?.map_or([x, y].into(), |z| [x, y, z].into()))
            }
        }
        value.deserialize_tuple_struct(Self::NAME, 3, Coordinates)
    }
}

/// One vector, or a list of them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged, expecting = "this needs a list of coordinates, or a list of such lists")]
pub enum Vectors {
    /// One for all.
    One(Vector),
    /// One for each.
    Each(Vec<Vector>),
}

/// The items under a key. A file may leave out the brackets round a single one, and is written back as it was.
///
/// It dereferences to a `Vec`, and is made from an array or an iterator of anything that converts to an item.
#[derive(Clone, Debug)]
pub struct List<T> {
    items: Vec<T>,
    /// Whether the list had brackets, if the key was there.
    is_bracketed: Option<bool>,
}

impl<T> List<T> {
    /// A single item with no brackets.
    pub fn one(item: impl Into<T>) -> Self {
        Self { items: vec![item.into()], is_bracketed: Some(false) }
    }

    /// Whether the key is there, if only as an empty list.
    pub(crate) fn is_given(&self) -> bool {
        self.is_bracketed == Some(true) || !self.is_empty()
    }

    /// The item, if it stands alone with no brackets.
    pub(crate) fn bare(&self) -> Option<&T> {
        self.first().filter(|_| self.is_bracketed == Some(false) && self.len() == 1)
    }
}

impl<T> Default for List<T> {
    fn default() -> Self {
        Self { items: Vec::new(), is_bracketed: None }
    }
}

impl<T: PartialEq> PartialEq for List<T> {
    fn eq(&self, other: &Self) -> bool {
        let layout = |list: &Self| (list.is_given(), list.bare().is_some());
        self.items == other.items && layout(self) == layout(other)
    }
}

impl<T> Deref for List<T> {
    type Target = Vec<T>;

    fn deref(&self) -> &Vec<T> {
        &self.items
    }
}

impl<T> DerefMut for List<T> {
    fn deref_mut(&mut self) -> &mut Vec<T> {
        &mut self.items
    }
}

impl<T, Item: Into<T>> FromIterator<Item> for List<T> {
    fn from_iter<I: IntoIterator<Item = Item>>(items: I) -> Self {
        Self { items: items.into_iter().map(Into::into).collect(), is_bracketed: Some(true) }
    }
}

impl<T, Item: Into<T>, const N: usize> From<[Item; N]> for List<T> {
    fn from(items: [Item; N]) -> Self {
        Self::from_iter(items)
    }
}

impl<T: Serialize> Serialize for List<T> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match self.bare() {
            Some(item) => item.serialize(out),
            None => self.is_given().then_some(&self.items).serialize(out),
        }
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
        // Serde offers a key that is missing only to a type that asks for an option.
        value.deserialize_option(AnyForm(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> ByForm<'de> for List<T> {
    fn read<D: Deserializer<'de>>(form: Form, value: D) -> Result<Self, D::Error> {
        match form {
            Form::Missing => Ok(Self::default()),
            Form::List => Ok(Self { items: Vec::deserialize(value)?, is_bracketed: Some(true) }),
            _ => T::deserialize(value).map(Self::one),
        }
    }
}

/// What kind of value a file has.
#[derive(Clone, Copy)]
pub(super) enum Form {
    Missing,
    Boolean,
    Number,
    Text,
    List,
    Table,
}

/// A type that reads a value according to its form.
pub(super) trait ByForm<'de>: Sized {
    fn read<D: Deserializer<'de>>(form: Form, value: D) -> Result<Self, D::Error>;
}

pub(super) fn by_form<'de, T: ByForm<'de>, D: Deserializer<'de>>(value: D) -> Result<T, D::Error> {
    value.deserialize_any(AnyForm(PhantomData))
}

struct AnyForm<T>(PhantomData<T>);

impl<'de, T: ByForm<'de>> Visitor<'de> for AnyForm<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a number, text, a list or a table")
    }

    fn visit_none<E: Error>(self) -> Result<T, E> {
        T::read(Form::Missing, ().into_deserializer())
    }

    fn visit_some<D: Deserializer<'de>>(self, value: D) -> Result<T, D::Error> {
        by_form(value)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<T, E> {
        T::read(Form::Boolean, value.into_deserializer())
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<T, E> {
        T::read(Form::Number, value.into_deserializer())
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<T, E> {
        T::read(Form::Number, value.into_deserializer())
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<T, E> {
        T::read(Form::Number, value.into_deserializer())
    }

    fn visit_str<E: Error>(self, value: &str) -> Result<T, E> {
        T::read(Form::Text, value.into_deserializer())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, list: A) -> Result<T, A::Error> {
        T::read(Form::List, SeqAccessDeserializer::new(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, table: A) -> Result<T, A::Error> {
        T::read(Form::Table, MapAccessDeserializer::new(table))
    }
}
