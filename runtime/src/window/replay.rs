//! A window model's test vectors: streams of samples, with the host's features and decisions.

use serde::{Deserialize, Serialize};

use super::front::Source;
use super::stream::Running;
use crate::{Body, Error, Loaded, Row, Sample, cast, format};

/// The letters that a window model's test vectors start with.
pub const STREAMS_MAGIC: [u8; 3] = *b"SPS";

/// What the frame of a window model's test vectors holds.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct StreamsHeader<'a> {
    /// The length of the vectors of rows that start the body.
    pub rows: u32,
    /// Zeros that bring `body` to a multiple of four.
    pub padding: &'a [u8],
    /// A whole file of vectors for the model's rows of features, and then the streams.
    pub body: &'a [u8],
}

/// A checked `model.vectors` file of a window model. It is an iterator over its streams.
#[derive(Clone, Debug)]
pub struct StreamVectors<'a> {
    rows: &'a [u8],
    streams: &'a [u8],
}

/// One recording, and what the host made of it.
#[derive(Clone, Copy, Debug)]
pub struct Recorded<'a> {
    /// The samples one after another, each with a value for every channel.
    pub samples: Row<'a>,
    /// For each window, or each event: its class after the vote, or the bits of its value.
    pub answers: &'a [u32],
    /// The windows' features, one row after another.
    pub features: &'a [i16],
}

impl<'a> StreamVectors<'a> {
    /// Checks a file of vectors and borrows it. It must be aligned as a model is.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let contents = format::open(bytes, STREAMS_MAGIC, format::VECTORS_VERSION)?;
        let header: StreamsHeader = postcard::from_bytes(contents).map_err(|_| Error::Malformed)?;
        let (rows, streams) = header.body.split_at_checked(header.rows as usize).ok_or(Error::Malformed)?;
        let mut all = Self { rows, streams };
        while all.next().is_some() {}
        // A file without streams would pass any features.
        if all.streams.is_empty() && !streams.is_empty() {
            Ok(Self { rows, streams })
        } else {
            Err(Error::Malformed)
        }
    }
}

impl<'a> Iterator for StreamVectors<'a> {
    type Item = Recorded<'a>;

    fn next(&mut self) -> Option<Recorded<'a>> {
        fn take_padded<'a>(bytes: &mut &'a [u8], count: u32) -> Option<&'a [i16]> {
            let taken = cast::take(bytes, count as usize)?;
            cast::take::<i16>(bytes, taken.len() % 2).map(|_| taken)
        }
        let mut rest = self.streams;
        let &[floats, values, windows, features] = cast::take::<u32>(&mut rest, 4)?.first_chunk()?;
        let samples = match floats {
            0 => Row::Integers(take_padded(&mut rest, values)?),
            _ => Row::Floats(cast::take(&mut rest, values as usize)?),
        };
        let (answers, features) =
            (cast::take(&mut rest, windows as usize)?, take_padded(&mut rest, features)?);
        self.streams = rest;
        Some(Recorded { samples, answers, features })
    }
}

impl<'a, B: Body<'a>> Running<'a, Loaded<'a, B>> {
    pub unsafe fn replay(&mut self, storage: &mut [i16], vectors: &[u8]) -> Result<usize, Error> {
        let mut vectors = StreamVectors::from_bytes(vectors)?;
        let mut passed = self.model.replay(vectors.rows)? as u32;
        // SAFETY: the caller's promise is passed on.
        let outcome = vectors.try_for_each(|recorded| unsafe {
            match recorded.samples {
                Row::Floats(samples) => self.replay_one(storage, samples, recorded, &mut passed),
                Row::Integers(samples) => self.replay_one(storage, samples, recorded, &mut passed),
            }
        });
        self.reset(storage);
        outcome.map(|()| passed as usize)
    }

    unsafe fn replay_one<S: Sample>(
        &mut self,
        storage: &mut [i16],
        mut samples: &[S],
        host: Recorded<'_>,
        passed: &mut u32,
    ) -> Result<(), Error> {
        let (channels, Recorded { mut answers, mut features, .. }) = (self.window.source.channels(), host);
        self.reset(storage);
        while let Some(sample) = samples.split_off(..channels) {
            // SAFETY: the caller's promise is passed on.
            let (answer, row) = unsafe {
                let answer = match self.model.classes() {
                    0 => self.push_regress(storage, sample, None)?.map(f32::to_bits),
                    _ => self.push(storage, sample, None)?.map(|class| class as u32),
                };
                (answer, self.window.row(storage))
            };
            let Some(answer) = answer else { continue };
            if answers.split_off_first() != Some(&answer) || features.split_off(..row.len()) != Some(row) {
                return Err(Error::Mismatch { case: *passed });
            }
            *passed = passed.wrapping_add(1);
        }
        if answers.is_empty() { Ok(()) } else { Err(Error::Mismatch { case: *passed }) }
    }
}
