//! A value of a document with its span: where an error is reported, and which keys the user wrote there.

use tautcloth_core::{Record, Rounded};
use tautcloth_simulation::{BadValue, Error, ModelError, Result, SceneError, StepError};
use toml::Spanned;
use toml::de::DeValue;

use super::Document;
use super::fault::unknown_name;

#[derive(Clone, Copy)]
pub(crate) struct Place<'a> {
    document: &'a Document<'a>,
    /// The key of the value, or of the list that it is in.
    pub name: &'a str,
    pub(super) offset: usize,
    pub(super) value: &'a DeValue<'a>,
}

impl Document<'_> {
    pub fn root(&self) -> Place<'_> {
        Place { document: self, name: "the scene", offset: 0, value: &self.tree }
    }
}

/// # Moving about
impl<'a> Place<'a> {
    /// The number of coordinates that the scene has.
    pub fn dimension(self) -> usize {
        self.document.dimension
    }

    /// The place of a key of this table, if it was written.
    pub fn written(self, key: &str) -> Option<Self> {
        self.entries().find(|entry| entry.name == key)
    }

    /// The place of a key, or of this table if it was left out.
    pub fn key(self, key: &str) -> Self {
        self.written(key).unwrap_or(self)
    }

    /// Each of the `items` that were read from this list, with its place. A value that is no list is its own one item.
    pub fn each<'t, T>(
        self,
        items: &'t [T],
    ) -> impl Iterator<Item = (&'t T, Self)> + use<'a, 't, T> {
        items.iter().enumerate().map(move |(index, item)| (item, self.item(index)))
    }

    pub fn item(self, index: usize) -> Self {
        let item = self.value.as_array().and_then(|list| list.get(index));
        item.map_or(self, |item| self.inner(self.name, item))
    }

    /// The values of this table, in the order of their keys.
    pub fn entries(self) -> impl Iterator<Item = Self> {
        let entries = self.value.as_table().into_iter().flatten();
        entries.map(move |(key, value)| self.inner(key.get_ref(), value))
    }

    /// The items of this list, or the values of this table.
    pub fn children(self) -> impl Iterator<Item = Self> {
        let items = self.value.as_array().into_iter().flatten();
        items.map(move |item| self.inner(self.name, item)).chain(self.entries())
    }

    pub(super) fn inner(self, name: &'a str, value: &'a Spanned<DeValue<'a>>) -> Self {
        Self { name, offset: value.span().start, value: value.get_ref(), ..self }
    }

    pub fn text(self) -> Option<&'a str> {
        self.value.as_str()
    }

    pub(super) fn number(self) -> Option<f64> {
        match self.value {
            DeValue::Integer(whole) => {
                i64::from_str_radix(whole.as_str(), whole.radix()).ok().map(|it| it as f64)
            }
            DeValue::Float(float) => float.as_str().parse().ok(),
            _ => None,
        }
    }

    /// Whether the value asks for nothing: it is zero, false, or a list of those.
    pub fn is_zero(self) -> bool {
        match self.value {
            DeValue::Array(_) => self.children().all(Self::is_zero),
            other => self.number() == Some(0.0) || other.as_bool() == Some(false),
        }
    }

    /// A checksum of the keys and values, whatever their layout and spelling. Checkpoints store it, so it may not change.
    pub fn checksum(self) -> u32 {
        fn write(place: Place, bytes: &mut Vec<u8>) {
            let (text, truth) = (place.value.as_str().map(String::from), place.value.as_bool());
            ((place.name.to_string(), place.children().count()), (place.number(), (text, truth)))
                .write(bytes);
            place.children().for_each(|child| write(child, bytes));
        }
        let mut bytes = Vec::new();
        write(self, &mut bytes);
        crc32fast::hash(&bytes)
    }
}

/// # Errors
impl Place<'_> {
    pub fn line(self) -> usize {
        self.fault(String::new()).line
    }

    pub fn error(self, problem: impl Into<String>) -> Error {
        self.fault(problem.into()).into()
    }

    pub(super) fn fault(self, problem: String) -> SceneError {
        let Document { source, .. } = self.document;
        let path = source.is_generated.then(|| self.document.root().way_to(self.value)).flatten();
        source.fault(self.offset, problem).at_path(path.map(|keys| keys.join(".")))
    }

    /// The keys and the numbers that lead from here to a `value`.
    fn way_to(self, value: &DeValue) -> Option<Vec<String>> {
        let through = |(index, child): (usize, Self)| {
            let key = if self.value.is_array() { index.to_string() } else { child.name.into() };
            Some([vec![key], child.way_to(value)?].concat())
        };
        std::ptr::eq(self.value, value)
            .then(Vec::new)
            .or_else(|| self.children().enumerate().find_map(through))
    }

    /// The error for a `word` here that is none of the `known` ones.
    pub fn unknown<'b>(self, word: &str, known: impl IntoIterator<Item = &'b str>) -> Error {
        self.error(unknown_name(self.name, word, &Vec::from_iter(known)))
    }

    /// The error for a list here that should have so many items.
    pub fn miscounted(self, wanted: impl std::fmt::Display) -> Error {
        let count = self.value.as_array().map_or(1, |list| list.len());
        let problem = format!("{} needs a list of {wanted} here, and not of {count}", self.name);
        self.fault(problem).doubting_commas().into()
    }

    /// The `value` of a `key` that this table must have in its scene.
    pub fn need<T>(self, key: &str, value: Option<T>) -> Result<T> {
        value.ok_or_else(|| self.error(self.lacks(key)))
    }

    pub(super) fn lacks(self, key: &str) -> String {
        format!("{} needs the key {key:?}; add it", self.name)
    }

    /// The `count` here, if it lies in a `range`.
    pub fn within(self, count: usize, range: std::ops::RangeInclusive<usize>) -> Result<usize> {
        let (name, first, last) = (self.name, range.start(), range.end());
        let problem = || format!("{name} is {count}, but must be from {first} to {last}");
        range.contains(&count).then_some(count).ok_or_else(|| self.error(problem()))
    }

    /// The `number` here, if it is more than zero.
    pub fn positive(self, number: f64) -> Result<f64> {
        let problem = || format!("{} is {number}, but must be more than zero", self.name);
        (number > 0.0).then_some(number).ok_or_else(|| self.error(problem()))
    }

    /// Refuses a table that has two of these `keys`.
    pub fn at_most_one(self, keys: &[&str]) -> Result<()> {
        match Vec::from_iter(keys.iter().filter_map(|key| self.written(key)))[..] {
            [first, second, ..] => Err(second
                .error(format!("{:?} does not go with {:?}; keep one", second.name, first.name))),
            _ => Ok(()),
        }
    }

    /// The error for a table that has none of these `keys`, or more than one.
    pub fn not_one_of(self, keys: &[&str]) -> Error {
        let none =
            || self.error(format!("{} needs one of the keys {}", self.name, keys.join(", ")));
        self.at_most_one(keys).err().unwrap_or_else(none)
    }

    /// Refuses a table that has any of these `keys`, for a `reason`.
    pub fn refuse(self, keys: &[&str], reason: &str) -> Result<()> {
        let found = keys.iter().find_map(|key| self.written(key));
        found.map_or(Ok(()), |it| Err(it.error(format!("{:?} {reason}; remove it", it.name))))
    }

    /// Gives the error of an `outcome` this place. A value that the library refuses has the place of the key that it is named
    /// after, if that is within.
    pub fn check<T>(self, outcome: Result<T, impl Into<Error>>) -> Result<T> {
        outcome.map_err(|error| match error.into() {
            error @ (Error::Scene(_) | Error::Step(StepError::Cancelled)) => error,
            ref error @ Error::Model(ModelError::InvalidValue { ref problem, .. }) => self
                .holder_of(problem)
                .map_or_else(|| self.error(error.to_string()), |place| place.out_of_range(problem)),
            error => self.error(error.to_string()),
        })
    }

    fn holder_of(self, problem: &BadValue) -> Option<Self> {
        fn search<'a>(place: Place<'a>, name: Option<&str>, value: f64) -> Option<Place<'a>> {
            let holds = name.is_none_or(|name| name == place.name) && place.number() == Some(value);
            holds
                .then_some(place)
                .or_else(|| place.children().find_map(|child| search(child, name, value)))
        }
        // A value that is no table is the culprit, whatever the library calls it.
        let words = problem.parameter.split(" (").next().unwrap_or_default();
        search(
            self,
            self.value.is_table().then(|| words.replace(' ', "_")).as_deref(),
            problem.value,
        )
    }

    /// A parameter is a name with its unit, or else a phrase about a part of the value.
    fn out_of_range(
        self,
        problem @ BadValue { parameter, value, allowed, .. }: &BadValue,
    ) -> Error {
        let unit = parameter.find(" (").map_or("", |at| &parameter[at..]);
        let number =
            if self.value.is_integer() { value.to_string() } else { Rounded(*value).to_string() };
        self.error(match parameter.split(' ').next() {
            Some("the" | "its") => format!("in {}, {problem}", self.name),
            _ => format!("{}{unit} is {number}, but must be {allowed}", self.name),
        })
    }
}
