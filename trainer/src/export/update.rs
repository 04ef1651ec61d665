//! An update: a blob and then its test vectors, so that firmware can test a model before it uses it.

use std::ops::RangeInclusive;

use super::streams::Streams;
use super::vectors::{self, DEFAULT_COUNT, Rows};
use super::{Options, blob};
use crate::{Model, Result};

/// Unless their number is given, the vectors may take this share of the blob's size, or so many bytes.
const SHARE_OF_BLOB: usize = 4;
const LEAST_ROOM: usize = 1 << 10;
/// A window model gets a stream of each type only where that leaves room for this many rows.
const ROWS_BESIDE_TWO_STREAMS: usize = 8;

/// The bytes of an update. An update is sent and stored whole, so its vectors are few unless their number is given.
pub fn update(model: &Model, options: &Options) -> Result<Vec<u8>> {
    let blob = blob::encode(model, options.layout(model))?;
    let rows = match options.vectors.count {
        Some(_) => Rows::choose(model, &options.vectors)?,
        None => {
            within(model, (blob.len() / SHARE_OF_BLOB).max(LEAST_ROOM))?.with(model, &options.vectors.rows)
        }
    };
    Ok([&blob[..], &vectors::encode(model, &rows)?[..]].concat())
}

/// The most generated vectors that take no more than `room` bytes, or else the least that a runtime accepts.
fn within(model: &Model, room: usize) -> Result<Rows> {
    let generated = |count: usize, has_both_streams: bool| -> Result<Rows> {
        let mut rows = Rows::generate(model, count)?;
        // A window's features are `i16`, and so is the smallest row of any model.
        if model.window.is_some() || count == 0 {
            rows = Rows { streams: rows.streams, ..Rows::of_integers(model, count.max(1)) };
        }
        if !has_both_streams && !rows.streams.integers.is_empty() {
            rows.streams = Streams { floats: Vec::new(), ..rows.streams };
        }
        Ok(rows)
    };
    // The size only grows with the count. An error counts as too large here, and comes up again with the last resort.
    let most = |counts: RangeInclusive<usize>, has_both_streams: bool| {
        let file = |count| generated(count, has_both_streams).and_then(|rows| vectors::encode(model, &rows));
        let counts: Vec<_> = counts.collect();
        let fitting = counts.partition_point(|&count| file(count).is_ok_and(|file| file.len() <= room));
        counts[..fitting].last().copied()
    };
    match most(ROWS_BESIDE_TWO_STREAMS..=DEFAULT_COUNT, true) {
        Some(count) => generated(count, true),
        None => generated(most(1..=DEFAULT_COUNT, false).unwrap_or(0), false),
    }
}
