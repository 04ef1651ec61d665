//! The pandas categories that XGBoost has saved since version 3.1.

use crate::Result;
use crate::import::json::{Fields, Spelled};
use crate::import::{Categories, damaged, unsupported};
use crate::support::error::Importing;

/// The categories of each column that has some.
pub fn read(mut cats: Fields) -> Result<Categories> {
    let encodings: Vec<Fields> = cats.or_empty("enc")?;
    cats.finish("XGBoost's `cats`", &["feature_segments", "sorted_idx"])?;
    let mut found = Categories::new();
    for (column, mut encoding) in encodings.into_iter().enumerate() {
        let categories = match encoding.optional::<Vec<usize>>("offsets")? {
            Some(offsets) => words(&offsets, &mut encoding)?,
            None => encoding.take::<Vec<Spelled>>("values")?.into_iter().map(|number| number.0).collect(),
        };
        encoding.finish("XGBoost's `cats`", &["type"])?;
        found.extend((!categories.is_empty()).then_some((column, categories)));
    }
    Ok(found)
}

fn words(offsets: &[usize], encoding: &mut Fields) -> Result<Vec<String>> {
    let bytes: Vec<u8> = match encoding.optional("utf8_bytes")? {
        Some(bytes) => bytes,
        None => encoding.take::<Vec<i8>>("values")?.into_iter().map(i8::cast_unsigned).collect(),
    };
    if !offsets.is_sorted() || offsets.last().is_some_and(|&end| end != bytes.len()) {
        return Err(damaged("the categories' names do not fit their offsets"));
    }
    offsets
        .windows(2)
        .map(|ends| String::from_utf8(bytes[ends[0]..ends[1]].to_vec()))
        .collect::<std::result::Result<_, _>>()
        .map_err(|_| garbled())
}

/// Some versions count characters where they mean bytes, and so cut the names in the wrong places.
pub fn garbled() -> crate::Error {
    unsupported("categories with names outside ASCII, which this version of XGBoost saved garbled")
        .advise(Importing::Convert)
}
