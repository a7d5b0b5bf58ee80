//! A place as a serde deserializer, so that each fault keeps its span and its cause.
//!
//! It also differs from the deserializer of the crate `toml` in what it takes. A number must be finite, `1e3` is a whole number,
//! and a list may not be longer than its type: that is how a decimal comma shows.

use serde::de::{DeserializeSeed, Deserializer, IntoDeserializer, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};
use tautcloth_simulation::Error;
use toml::de::DeValue;

use super::Place;
use super::fault::Fault;
use crate::description::Vector;

impl<'a> Place<'a> {
    pub fn read<T: Deserialize<'a>>(self) -> Result<T, Error> {
        T::deserialize(self).map_err(|fault| fault.at(self))
    }

    fn give<S: DeserializeSeed<'a>>(self, seed: S) -> Result<S::Value, Fault> {
        seed.deserialize(self).map_err(|fault| fault.at(self).into())
    }
}

impl<'a> Deserializer<'a> for Place<'a> {
    type Error = Fault;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match (self.value, self.number()) {
            (DeValue::Boolean(truth), _) => visitor.visit_bool(*truth),
            (DeValue::String(text), _) => visitor.visit_str(text),
            (DeValue::Table(table), _) => {
                // The first fault in the file is the one to report.
                let mut entries = Vec::from_iter(
                    table
                        .iter()
                        .map(|(key, value)| (key.span().start, self.inner(key.get_ref(), value))),
                );
                entries.sort_by_key(|&(offset, _)| std::cmp::Reverse(offset));
                visitor.visit_map(Entries { table: self, left: entries, value: self })
            }
            (DeValue::Array(list), _) => {
                let mut items = Items { list: self, taken: 0, count: list.len() };
                let read = visitor.visit_seq(&mut items)?;
                if items.taken < items.count {
                    Err(self.miscounted(items.taken).into())
                } else {
                    Ok(read)
                }
            }
            (_, Some(number)) if (number as u64 as f64).to_bits() == number.to_bits() => {
                visitor.visit_u64(number as u64)
            }
            (_, Some(number)) if number.is_finite() => visitor.visit_f64(number),
            (DeValue::Datetime(_), _) => {
                Err(Fault::WrongType((&visitor as &dyn serde::de::Expected).to_string()))
            }
            _ => Err(Fault::WrongType("a finite number".into())),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_some(self)
    }

    /// A limit past the largest `u64` is as good as that.
    fn deserialize_u64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        match self.number() {
            Some(number) if number >= 0.0 && number.fract() == 0.0 => {
                visitor.visit_u64(number as u64)
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        name: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value, Fault> {
        match self.value.as_array() {
            Some(list) if name == Vector::NAME && ![3, self.dimension()].contains(&list.len()) => {
                Err(self.miscounted(self.dimension()).into())
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_enum<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        let word = self.value.as_str().ok_or_else(|| Fault::WrongType("text in quotes".into()))?;
        visitor.visit_enum(word.into_deserializer())
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value, Fault> {
        if self.value.is_table() {
            self.deserialize_any(visitor)
        } else {
            Err(Fault::WrongType("a table".into()))
        }
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Fault> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 f32 f64 char str string bytes byte_buf unit unit_struct newtype_struct seq tuple map identifier
    }
}

struct Items<'a> {
    list: Place<'a>,
    taken: usize,
    count: usize,
}

impl<'a> SeqAccess<'a> for Items<'a> {
    type Error = Fault;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        if self.taken == self.count {
            return Ok(None);
        }
        self.taken += 1;
        self.list.item(self.taken - 1).give(seed).map(Some)
    }
}

struct Entries<'a> {
    table: Place<'a>,
    /// The offset of each key that is still to be read, with its value, the last first.
    left: Vec<(usize, Place<'a>)>,
    value: Place<'a>,
}

impl<'a> MapAccess<'a> for Entries<'a> {
    type Error = Fault;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Fault> {
        let Some((offset, value)) = self.left.pop() else { return Ok(None) };
        let mut key = self.table;
        (key.offset, self.value) = (offset, value);
        seed.deserialize(value.name.into_deserializer())
            .map(Some)
            .map_err(|fault: Fault| fault.at(key).into())
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Fault> {
        self.value.give(seed)
    }
}
