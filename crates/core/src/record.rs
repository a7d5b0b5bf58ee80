//! How values are laid out in a checkpoint: little-endian, with the length before each list.
//!
//! The layout is a promise to users. A change to it, or to the fields that a type records, needs a new version
//! of the checkpoint and a way to read the old one.

use crate::{Point, Vec3};

/// A value that can be written as bytes, and read back to the same bits.
pub trait Record: Sized {
    /// Appends it to `out`.
    fn write(&self, out: &mut Vec<u8>);

    /// Takes one from the front of `input`, unless that does not hold one.
    fn read(input: &mut &[u8]) -> Option<Self>;

    /// Its bytes.
    fn to_record(&self) -> Vec<u8> {
        let mut out = Vec::new();
        self.write(&mut out);
        out
    }

    /// The value that is all of `bytes`.
    fn from_record(mut bytes: &[u8]) -> Option<Self> {
        Self::read(&mut bytes).filter(|_| bytes.is_empty())
    }
}

/// Records a struct as its fields, in the order given.
#[doc(hidden)]
#[macro_export]
macro_rules! record {
    ($name:ident { $($field:tt),* }) => {
        impl $crate::Record for $name {
            fn write(&self, out: &mut Vec<u8>) {
                $($crate::Record::write(&self.$field, out);)*
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                Some(Self { $($field: $crate::Record::read(input)?),* })
            }
        }
    };
}

macro_rules! numbers {
    ($($number:ty),*) => {$(
        impl Record for $number {
            fn write(&self, out: &mut Vec<u8>) {
                out.extend(self.to_le_bytes());
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                let (bytes, rest) = input.split_first_chunk()?;
                *input = rest;
                Some(Self::from_le_bytes(*bytes))
            }
        }
    )*};
}

numbers!(u8, u32, u64, f64);

/// Records a type as another that it converts to and from.
macro_rules! by_way_of {
    ($own:ty, $other:ty, $to:expr, $from:expr) => {
        impl Record for $own {
            fn write(&self, out: &mut Vec<u8>) {
                let to: fn(&Self) -> $other = $to;
                to(self).write(out);
            }

            fn read(input: &mut &[u8]) -> Option<Self> {
                <$other>::read(input).and_then($from)
            }
        }
    };
}

by_way_of!(usize, u64, |&it| it as u64, |it| it.try_into().ok());
by_way_of!(bool, u8, |&it| it.into(), |it| it.try_into().ok());
by_way_of!(Vec3, [f64; 3], |&it| it.into(), |it| Some(it.into()));
by_way_of!(String, Vec<u8>, |it| it.clone().into(), |it| it.try_into().ok());
by_way_of!(
    Point,
    (bool, usize),
    |&it| match it {
        Point::Node(node) => (false, node),
        Point::Place(place) => (true, place),
        Point::Clock => (true, usize::MAX),
    },
    |(is_place, index)| Some(if is_place { Point::Place(index) } else { Point::Node(index) })
);

impl<T: Record> Record for Vec<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.len().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    /// It grows only as items are found, whatever length is claimed.
    fn read(input: &mut &[u8]) -> Option<Self> {
        (0..usize::read(input)?).map(|_| T::read(input)).collect()
    }
}

impl<T: Record> Record for [T; 3] {
    fn write(&self, out: &mut Vec<u8>) {
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some([T::read(input)?, T::read(input)?, T::read(input)?])
    }
}

impl<T: Record> Record for Option<T> {
    fn write(&self, out: &mut Vec<u8>) {
        self.is_some().write(out);
        self.iter().for_each(|item| item.write(out));
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some(if bool::read(input)? { Some(T::read(input)?) } else { None })
    }
}

impl<T: Record> Record for std::sync::Arc<T> {
    fn write(&self, out: &mut Vec<u8>) {
        T::write(self, out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        T::read(input).map(Self::new)
    }
}

impl<A: Record, B: Record> Record for (A, B) {
    fn write(&self, out: &mut Vec<u8>) {
        self.0.write(out);
        self.1.write(out);
    }

    fn read(input: &mut &[u8]) -> Option<Self> {
        Some((A::read(input)?, B::read(input)?))
    }
}
