//! The types that `model.json` is made of, version by version.
//!
//! They mirror the live types field by field, so changing a live type breaks the build here instead of
//! changing the format unawares. What a released version wrote stays as it is.

mod nodes;
pub mod v1;
pub mod v3;

/// The stored form of a live type.
pub trait Stores<Live>: Sized {
    fn store(live: &Live) -> Self;
    /// The error says what is wrong with what was stored.
    fn revive(self) -> Result<Live, String>;
}

macro_rules! stores_itself {
    ($($plain:ty),*) => {$(
        impl Stores<Self> for $plain {
            fn store(live: &Self) -> Self {
                Clone::clone(live)
            }

            fn revive(self) -> Result<Self, String> {
                Ok(self)
            }
        }
    )*};
}
// No answer for a given input depends on the record of training, whose fields all have defaults.
stores_itself!(
    bool,
    u8,
    i8,
    u16,
    i16,
    u32,
    i32,
    usize,
    f32,
    f64,
    [u16; 3],
    [i16; 3],
    String,
    super::Training
);

impl<Live, S: Stores<Live>> Stores<Vec<Live>> for Vec<S> {
    fn store(live: &Vec<Live>) -> Self {
        live.iter().map(S::store).collect()
    }

    fn revive(self) -> Result<Vec<Live>, String> {
        self.into_iter().map(S::revive).collect()
    }
}

impl<Live, S: Stores<Live>> Stores<Option<Live>> for Option<S> {
    fn store(live: &Option<Live>) -> Self {
        live.as_ref().map(S::store)
    }

    fn revive(self) -> Result<Option<Live>, String> {
        self.map(S::revive).transpose()
    }
}

/// Defines stored structs and enums, each with the fields or variants of the live type of the same name.
macro_rules! mirror {
    () => {};
    (
        $(#[$attribute:meta])* struct $name:ident $(, $version:ident)? { $($(#[$note:meta])* $field:ident: $type:ty,)* }
        $($rest:tt)*
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        $(#[$attribute])*
        pub struct $name { $(pub $version: u32,)? $($(#[$note])* pub $field: $type,)* }

        impl Stores<live::$name> for $name {
            fn store(live: &live::$name) -> Self {
                Self { $($version: oldest_version(live),)? $($field: Stores::store(&live.$field),)* }
            }

            fn revive(self) -> Result<live::$name, String> {
                Ok(live::$name { $($field: self.$field.revive()?,)* })
            }
        }
        mirror!($($rest)*);
    };
    (
        enum $name:ident { $($variant:ident $(($one:ident: $only:ty))? $({ $($field:ident: $type:ty),* })?,)* }
        $($rest:tt)*
    ) => {
        #[derive(serde::Serialize, serde::Deserialize)]
        #[serde(rename_all = "snake_case", deny_unknown_fields)]
        pub enum $name { $($variant $(($only))? $({ $($field: $type),* })?,)* }

        impl Stores<live::$name> for $name {
            fn store(live: &live::$name) -> Self {
                match live {$(
                    live::$name::$variant $(($one))? $({ $($field),* })? =>
                        Self::$variant $((Stores::store($one)))? $({ $($field: Stores::store($field)),* })?,
                )*}
            }

            fn revive(self) -> Result<live::$name, String> {
                Ok(match self {$(
                    Self::$variant $(($one))? $({ $($field),* })? =>
                        live::$name::$variant $(($one.revive()?))? $({ $($field: $field.revive()?),* })?,
                )*})
            }
        }
        mirror!($($rest)*);
    };
}
use mirror;
