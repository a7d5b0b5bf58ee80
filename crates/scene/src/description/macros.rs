//! Declares the three kinds of type that a description has: tables, choices of a word, and values of several forms.

/// A table with public fields and no other keys.
macro_rules! table {
    ($(#[$meta:meta])* $name:ident { $($(#[$field_meta:meta])* $field:ident: $kind:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq, serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields, expecting = "a table")]
        pub struct $name {
            $($(#[$field_meta])* pub $field: $kind,)*
        }
    };
}

/// A choice of one word. After an arrow, each word has a meaning of another type.
macro_rules! choice {
    ($(#[$meta:meta])* $name:ident { $($word:literal $variant:ident,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
        #[serde(expecting = "text in quotes")]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("In a file, `\"", $word, "\"`.")] #[serde(rename = $word)] $variant,)*
        }

        impl $name {
            /// Every choice.
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            /// The word that a file has for it.
            pub fn word(self) -> &'static str {
                [$($word),*][self as usize]
            }
        }
    };
    ($(#[$meta:meta])* $name:ident -> $meaning:ty { $($word:literal $variant:ident => $value:expr,)* }) => {
        choice! { $(#[$meta])* $name { $($word $variant,)* } }

        impl $name {
            pub(crate) fn meaning(self) -> $meaning {
                match self {
                    $(Self::$variant => $value,)*
                }
            }
        }
    };
}

/// A value whose [form](super::values::Form) tells which variant it is. Serde's own untagged enums would lose the place and the
/// cause of a fault within it.
macro_rules! forms {
    ($(#[$meta:meta])* $name:ident, $expected:literal { $($(#[$doc:meta])* $($form:ident)|+ => $variant:ident($kind:ty),)* }) => {
        $(#[$meta])*
        #[derive(Clone, Debug, PartialEq, serde::Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum $name {
            $($(#[$doc])* $variant($kind),)*
        }

        $(impl From<$kind> for $name {
            fn from(value: $kind) -> Self {
                Self::$variant(value)
            }
        })*

        impl<'de> $crate::description::values::ByForm<'de> for $name {
            fn read<D: serde::Deserializer<'de>>(
                form: $crate::description::values::Form,
                value: D,
            ) -> Result<Self, D::Error> {
                match form {
                    $($($crate::description::values::Form::$form)|+ => serde::Deserialize::deserialize(value).map(Self::$variant),)*
                    _ => Err(serde::de::Error::invalid_type(serde::de::Unexpected::Other("value"), &$expected)),
                }
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(value: D) -> Result<Self, D::Error> {
                $crate::description::values::by_form(value)
            }
        }
    };
}

/// A table with some keys that others have too, and a method that gives those as a struct of their own. Serde's `flatten` would
/// let unknown keys pass. In place of a table, `@view` declares that struct.
macro_rules! shared_keys {
    ($table:ident, fn $method:ident -> $view:ident { $($(#[$shared_meta:meta])* $shared:ident: $kind:ty,)* } @view) => {
        #[allow(dead_code, reason = "a key may be read from the table itself")]
        #[derive(Clone)]
        pub(crate) struct $view {
            $(pub $shared: $kind,)*
        }
    };
    (
        $table:ident, fn $method:ident -> $view:ident { $($(#[$shared_meta:meta])* $shared:ident: $kind:ty,)* }
        $(#[$meta:meta])* $name:ident { $($own:tt)* }
    ) => {
        $table! { $(#[$meta])* $name { $($own)* $($(#[$shared_meta])* $shared: $kind,)* } }

        impl $name {
            #[allow(dead_code, reason = "the struct of the shared keys has this method too")]
            pub(crate) fn $method(&self) -> $view {
                $view { $($shared: self.$shared.clone(),)* }
            }
        }
    };
}
