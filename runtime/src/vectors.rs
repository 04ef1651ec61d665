//! Test vectors: rows with the host's answers, so that firmware can test itself.

use crate::format::{self, MAX_CLASSES, VectorsHeader};
use crate::{Body, Error, Loaded, Sample, cast};

/// A checked `model.vectors` file. It is an iterator over its cases.
#[derive(Clone, Debug)]
pub struct Vectors<'a> {
    /// The counts and the body are those of the cases that are still to come.
    rest: VectorsHeader<'a>,
}

/// The test vectors that travel after the blob in an update, for `replay`. Without any, `replay` fails.
pub fn vectors_in(update: &[u8]) -> &[u8] {
    let length = update.get(4..).and_then(<[u8]>::first_chunk).map(|&length| u32::from_le_bytes(length));
    length.and_then(|length| update.get(length.try_into().ok()?..)).unwrap_or(&[])
}

/// A row and what the host made of it.
#[derive(Clone, Copy, Debug)]
pub struct Case<'a> {
    /// The row.
    pub row: Row<'a>,
    /// The class index, or the bits of the value.
    pub answer: u32,
    /// The probabilities, which are none for a value.
    pub probabilities: &'a [f32],
}

/// A row of either type.
#[derive(Clone, Copy, Debug)]
pub enum Row<'a> {
    /// Of `f32`.
    Floats(&'a [f32]),
    /// Of `i16`.
    Integers(&'a [i16]),
}

impl<'a> Vectors<'a> {
    /// Checks a file of vectors and borrows it. It must be aligned as a model is.
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let contents = format::open(bytes, format::VECTORS_MAGIC, format::VECTORS_VERSION)?;
        let vectors = Self { rest: postcard::from_bytes(contents).map_err(|_| Error::Malformed)? };
        let mut all = vectors.clone();
        while all.next().is_some() {}
        let VectorsHeader { float_cases, integer_cases, body, .. } = all.rest;
        // A file without cases would pass any model.
        let whole =
            float_cases == 0 && integer_cases == 0 && body.is_empty() && !vectors.rest.body.is_empty();
        if whole { Ok(vectors) } else { Err(Error::Malformed) }
    }
}

impl<'a> Iterator for Vectors<'a> {
    type Item = Case<'a>;

    fn next(&mut self) -> Option<Case<'a>> {
        let VectorsHeader { features, classes, float_cases, integer_cases, body, .. } = &mut self.rest;
        let features = *features as usize;
        let (row, cases_left) = if *float_cases > 0 {
            (Row::Floats(cast::take(body, features)?), float_cases)
        } else if *integer_cases > 0 {
            let row = cast::take(body, features)?;
            cast::take::<i16>(body, features % 2)?;
            (Row::Integers(row), integer_cases)
        } else {
            return None;
        };
        let case =
            Case { row, answer: *cast::take_one(body)?, probabilities: cast::take(body, *classes as usize)? };
        *cases_left -= 1;
        Some(case)
    }
}

impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// Predicts every row of a `model.vectors` file, and gives their number if all classes,
    /// probabilities and values have the host's bits. A subnormal probability may be zero instead, since
    /// many FPUs are set to flush those. It takes about 1.5 KiB of stack.
    pub fn replay(&self, vectors: &[u8]) -> Result<usize, Error> {
        let vectors = Vectors::from_bytes(vectors)?;
        if vectors.rest.fingerprint != self.fingerprint() {
            return Err(Error::Fingerprint);
        }
        let mut room = heapless::Vec::<f32, MAX_CLASSES>::new();
        room.resize(self.classes(), 0.0).map_err(|_| Error::TooManyClasses)?;
        let mut passed = 0_u32;
        for case in vectors {
            let matches = match case.row {
                Row::Floats(row) => self.matches(row, case, &mut room),
                Row::Integers(row) => self.matches(row, case, &mut room),
            };
            if !matches? {
                return Err(Error::Mismatch { case: passed });
            }
            passed = passed.wrapping_add(1);
        }
        Ok(passed as usize)
    }

    fn matches<S: Sample>(&self, row: &[S], case: Case<'_>, room: &mut [f32]) -> Result<bool, Error> {
        if self.classes() == 0 {
            return Ok(self.value_by(row, self.moves)?.to_bits() == case.answer);
        }
        // Classifying may stop early and probabilities never do, so both are tried.
        let classes = [self.class_in(row, cast::bits_mut(room))?, self.share_out(row, room)?];
        let agree = room.len() == case.probabilities.len()
            && room.iter().zip(case.probabilities).all(|(own, host)| is_same_probability(*own, *host));
        Ok(agree && classes.iter().all(|&class| class == case.answer as usize))
    }
}

/// Whether it has the host's bits, or is the zero that a flushing FPU gives where the host rounded a subnormal.
fn is_same_probability(own: f32, host: f32) -> bool {
    let (own, host) = (own.to_bits(), host.to_bits());
    own == host || own == 0 && host <= f32::MIN_POSITIVE.to_bits()
}

#[cfg(test)]
mod tests {
    use super::is_same_probability;

    #[test]
    fn only_a_subnormal_may_differ_and_only_by_being_zero() {
        assert!(is_same_probability(0.0, 1e-42) && is_same_probability(0.25, 0.25));
        for (own, host) in
            [(0.0, 2e-38), (1e-42, 0.0), (2e-42, 1e-42), (-0.0, 1e-42), (0.25, 0.25_f32.next_up())]
        {
            assert!(!is_same_probability(own, host), "{own:e} for {host:e}");
        }
    }
}
