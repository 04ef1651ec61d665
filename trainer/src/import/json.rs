//! JSON as Python and XGBoost write it, and objects whose every field must be accounted for.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::de::{Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::{damaged, unknown};
use crate::Result;

/// Puts quotes around each bare `NaN` and `Infinity`, which are not JSON. [`Float`] reads them.
pub fn with_floats_quoted(text: &[u8]) -> Cow<'_, [u8]> {
    let (mut quoted, mut copied, mut index, mut in_string) = (Vec::new(), 0, 0, false);
    while let Some(&byte) = text.get(index) {
        let starts = |word: &&str| text[index..].starts_with(word.as_bytes());
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => index += 1,
            b'N' | b'I' | b'-' if !in_string => {
                if let Some(word) = ["NaN", "Infinity", "-Infinity"].into_iter().find(starts) {
                    quoted
                        .extend([&text[copied..index], b"\"", word.as_bytes(), b"\""].into_iter().flatten());
                    copied = index + word.len();
                    index = copied - 1;
                }
            }
            _ => {}
        }
        index += 1;
    }
    if copied == 0 {
        return text.into();
    }
    quoted.extend(&text[copied..]);
    quoted.into()
}

/// A number that may be infinite or NaN.
#[derive(Clone, Copy, Debug)]
pub struct Float<T>(pub T);

impl<'de, T: std::str::FromStr> Deserialize<'de> for Float<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        let text = <&RawValue>::deserialize(deserializer)?.get().trim_matches('"');
        text.parse().map(Self).map_err(|_| D::Error::custom(format!("`{text:.40}` is not a number")))
    }
}

/// A label or a category, spelled as Python prints it.
pub struct Spelled(pub String);

impl<'de> Deserialize<'de> for Spelled {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        Ok(Self(match <&RawValue>::deserialize(deserializer)?.get() {
            "true" => "True".to_owned(),
            "false" => "False".to_owned(),
            text if text.starts_with('"') => serde_json::from_str(text).map_err(D::Error::custom)?,
            number => number.strip_suffix(".0").unwrap_or(number).to_owned(),
        }))
    }
}

/// The fields of an object that nothing has read yet.
#[derive(Default, Deserialize)]
#[serde(transparent)]
pub struct Fields<'a>(#[serde(borrow)] BTreeMap<String, &'a RawValue>);

impl<'a> Fields<'a> {
    pub fn parse(text: &'a [u8]) -> Result<Self> {
        serde_json::from_slice(text).map_err(damaged)
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn optional<T: Deserialize<'a>>(&mut self, name: &str) -> Result<Option<T>> {
        let Some(text) = self.0.remove(name) else { return Ok(None) };
        serde_json::from_str(text.get()).map_err(|error| damaged(format!("in `{name}`, {error}")))
    }

    pub fn take<T: Deserialize<'a>>(&mut self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| damaged(format!("`{name}` is missing")))
    }

    /// A field that may be absent, and is then empty.
    pub fn or_empty<T: Deserialize<'a> + Default>(&mut self, name: &str) -> Result<T> {
        Ok(self.optional(name)?.unwrap_or_default())
    }

    /// The length of a list, which is found without the memory that reading it takes.
    pub fn length(&self, name: &str) -> usize {
        let list = self.0.get(name).and_then(|text| serde_json::from_str::<Vec<IgnoredAny>>(text.get()).ok());
        list.map_or(0, |list| list.len())
    }

    /// Refuses any field that is left, but for those that are known to change no answer.
    pub fn finish(self, place: &str, harmless: &[&str]) -> Result<()> {
        let left = self.0.keys().find(|name| !harmless.contains(&name.as_str()));
        left.map_or(Ok(()), |name| Err(unknown("field", name, place)))
    }
}
