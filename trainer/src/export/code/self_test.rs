//! The tables of a header's self-test.
//!
//! The brief test compares a hash of each row's scores and class. It calls only what firmware links anyway, with few
//! rows. The full test has every row that was asked for, and compares the probabilities too.

use minijinja::{Value, context};
use spinney_runtime::Sample;

use super::parts::{prefixed, table};
use crate::export::kernels::{Build, Program};
use crate::export::vectors::Rows;
use crate::export::{Answer, Predictor, Streamer};
use crate::model::{Core, Input, Layout};
use crate::{Model, Result};

/// The most bytes of rows or samples in a brief test of one type.
const BRIEF_BYTES: usize = 2048;
/// The most bytes in one table. An AVR, whose flash is small, tests only the first table of each type.
const TABLE_BYTES: usize = 4096;
/// The most samples that a brief test of a stream repeats, and the hops that it runs for.
const PERIOD: usize = 61;
const BRIEF_HOPS: usize = 4;

/// A hash of words, as the header's `mix_` computes it.
fn hash(words: impl IntoIterator<Item = u32>) -> u32 {
    words
        .into_iter()
        .fold(0, |hash, word| (hash ^ word).wrapping_add(1).wrapping_mul(16_777_619).rotate_left(15))
}

fn bits(answer: &Answer) -> u32 {
    match *answer {
        Answer::Class { index, .. } => index as u32,
        Answer::Value(value) => value.to_bits(),
    }
}

/// The values of the template `self_test.h`.
pub fn values(model: &Model, rows: &Rows, prefix: &str) -> Result<Value> {
    let writer = Writer { model, prefix, brief: rows.by_default };
    let has_rows = !(writer.brief && model.window.is_some());
    let floats = context! {
        rows => if has_rows { writer.rows(&rows.floats, "f32")? } else { Vec::new() },
        streams => writer.streams(&rows.streams.floats, "f32")?,
    };
    let integers = context! {
        rows => if has_rows { writer.rows(&rows.integers, "i16")? } else { Vec::new() },
        streams => writer.streams(&rows.streams.integers, "i16")?,
    };
    Ok(context! { brief => writer.brief, tests => context! { f32 => floats, i16 => integers } })
}

/// About how much flash a header's self-test adds to a Cortex-M0 program that passes `f32`.
pub fn self_test_flash(model: &Model, layout: Layout, rows: &Rows) -> Result<usize> {
    /// The code that replays the cases, and the soft float that probabilities link.
    const CODE: [usize; 2] = [300, 3600];
    let (features, classes) = (model.features.len(), model.output.labels().len());
    let samples = |size: usize, lengths: &mut dyn Iterator<Item = usize>| size * lengths.sum::<usize>();
    let streams = samples(4, &mut rows.streams.floats.iter().map(Vec::len))
        + samples(2, &mut rows.streams.integers.iter().map(Vec::len));
    if rows.by_default {
        let tables = model
            .window
            .as_ref()
            .map_or(rows.floats.len() * 4 * (features + 1), |window| PERIOD * 4 * window.channels.len());
        return Ok(CODE[0] + tables.min(BRIEF_BYTES.max(4 * (features + 1))));
    }
    let cases = rows.floats.len() * 4 * (features + 1 + classes)
        + rows.integers.len() * (2 * features + 4 * (1 + classes));
    // Code is written once for each type of row, and tables are shared.
    let second_type = if layout.is_code() {
        Program::new(model, layout, Build::Header, Input::I16)?.cost(Core::M0).flash
    } else {
        CODE[0]
    };
    Ok(2 * CODE[0] + if classes > 0 { CODE[1] } else { 0 } + cases + streams + second_type)
}

struct Writer<'a> {
    model: &'a Model,
    prefix: &'a str,
    brief: bool,
}

impl Writer<'_> {
    /// Tables of cases. Each is a row up to a multiple of four bytes, a hash, and in a full test the probabilities.
    fn rows<S: Sample + bytemuck::Pod>(&self, rows: &[Vec<S>], kind: &str) -> Result<Vec<Value>> {
        let predictor = Predictor::new(self.model)?;
        let is_linear = self.model.body.exponent().is_none();
        let for_nan = if self.model.output.labels().is_empty() { f32::NAN } else { f32::NEG_INFINITY };
        let canonical = |&score: &i32| {
            if is_linear && f32::from_bits(score as u32).is_nan() { for_nan.to_bits() } else { score as u32 }
        };
        let case = |((row, answer), scores): ((&Vec<S>, Answer), Vec<i32>)| {
            let mut bytes: Vec<u8> = bytemuck::cast_slice(row).to_vec();
            bytes.resize(bytes.len().next_multiple_of(4), 0);
            let finding = answer.finding().map(|finding| finding.score);
            bytes.extend(
                hash(scores.iter().map(canonical).chain([bits(&answer)]).chain(finding)).to_le_bytes(),
            );
            if let (Answer::Class { probabilities, .. }, false) = (&answer, self.brief) {
                bytes.extend_from_slice(bytemuck::cast_slice(probabilities));
            }
            bytes
        };
        let cases: Vec<_> =
            rows.iter().zip(predictor.answers(rows)?).zip(predictor.scores(rows)?).map(case).collect();
        let size = cases.first().map_or(1, Vec::len);
        let chunks = cases.chunks((if self.brief { BRIEF_BYTES } else { TABLE_BYTES } / size).max(1));
        let entry = |(index, cases): (usize, &[Vec<u8>])| {
            let name = format!("cases_{kind}_{index}");
            context! { table => prefixed(&table(&name, &cases.concat()), self.prefix), name, count => cases.len(), size }
        };
        Ok(chunks.take(if self.brief { 1 } else { usize::MAX }).enumerate().map(entry).collect())
    }

    /// For each stream: its samples, how many to push from them round and round, and a hash of all features and answers.
    fn streams<S: Sample + bytemuck::Pod>(&self, streams: &[Vec<S>], kind: &str) -> Result<Vec<Value>> {
        let Some(window) = &self.model.window else { return Ok(Vec::new()) };
        let (streamer, channels) = (Streamer::new(self.model)?, window.channels.len());
        let entry = |(index, samples): (usize, &Vec<S>)| {
            let (mut period, mut pushes) = (samples.len() / channels, samples.len() / channels);
            if self.brief {
                period = period.min(PERIOD).min(BRIEF_BYTES / (channels * size_of::<S>()));
                pushes = usize::from(window.length) + (BRIEF_HOPS - 1) * usize::from(window.hop);
            }
            let samples = &samples[..period * channels];
            let pushed: Vec<_> = samples.iter().copied().cycle().take(pushes * channels).collect();
            let words = streamer.decide(&pushed)?.into_iter().flat_map(|decision| {
                let answer = bits(&decision.answer);
                decision.features.into_iter().map(|feature| feature as u32).chain([answer])
            });
            let (name, bytes) = (format!("samples_{kind}_{index}"), bytemuck::cast_slice(samples));
            let is_large = bytes.len() > 2 * TABLE_BYTES;
            Ok(
                context! { table => prefixed(&table(&name, bytes), self.prefix), name, period, pushes, is_large, hash => hash(words) },
            )
        };
        streams.iter().enumerate().map(entry).collect()
    }
}
