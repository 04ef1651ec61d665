use core::mem::MaybeUninit;

use crate::cast::{self, Slot};
use crate::error::well_formed;
use crate::format::{self, Header, flag, output};
use crate::output::Reading;
use crate::{Body, Error, Sample};

/// The most classes that [`Loaded::classify`] serves from the stack.
pub const STACK_CLASSES: usize = 32;

/// A checked model that borrows its blob. Name it through [`Model`](crate::Model) or another alias.
#[derive(Clone, Copy, Debug)]
pub struct Loaded<'a, B> {
    body: B,
    bias: &'a [i32],
    labels: &'a [u8],
    fingerprint: u32,
    features: u32,
    output: u8,
    exponent: u8,
}

impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// Checks a blob, in time linear in its size, and borrows it. Bytes after its end are ignored.
    ///
    /// `bytes` must start at a multiple of four, as those from [`include_model!`](crate::include_model) do.
    #[inline]
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let header: Header<'a> = format::open(bytes, format::MODEL_MAGIC)?;
        if !B::reads(header.layout) {
            return Err(Error::OtherKind);
        }
        let most_scores = if header.output <= output::SIGMOID { 1 } else { format::MAX_CLASSES as u32 };
        well_formed(header.output <= output::SOFTMAX && header.scores.wrapping_sub(1) < most_scores)?;
        well_formed(header.flags <= flag::KNOWN && header.exponent <= crate::output::MAX_EXPONENT)?;
        let mut arrays = header.body;
        let bias = cast::take(&mut arrays, header.scores as usize)?;
        Ok(Self {
            body: B::load(&header, bias, arrays)?,
            bias,
            labels: header.labels,
            fingerprint: header.fingerprint,
            features: header.features,
            output: header.output as u8,
            exponent: header.exponent as u8,
        })
    }

    /// Refuses a model whose features, categories or labels are not the ones that the firmware was
    /// written for. `trainer inspect` prints the fingerprint; training again on new rows keeps it.
    #[inline]
    pub fn require_fingerprint(self, expected: u32) -> Result<Self, Error> {
        if self.fingerprint == expected { Ok(self) } else { Err(Error::Fingerprint) }
    }

    /// A hash of the names and order of the features, categories and labels.
    pub fn fingerprint(&self) -> u32 {
        self.fingerprint
    }

    /// The length of a row.
    pub fn features(&self) -> usize {
        self.features as usize
    }

    /// The number of classes, which is 0 for a model that predicts a value.
    pub fn classes(&self) -> usize {
        match u32::from(self.output) {
            output::VALUE => 0,
            output::SIGMOID => 2,
            _ => self.bias.len(),
        }
    }

    /// A class's label, as it was written in the training data.
    pub fn label(&self, class: usize) -> Option<&'a str> {
        let mut rest = self.labels;
        for _ in 0..class {
            (_, rest) = postcard::take_from_bytes::<&[u8]>(rest).ok()?;
        }
        postcard::from_bytes(rest).ok()
    }

    /// The index of the row's class, for up to [`STACK_CLASSES`] classes. NaN is a missing value.
    pub fn classify<S: Sample>(&self, row: &[S]) -> Result<usize, Error> {
        self.classify_with(row, &mut [const { MaybeUninit::uninit() }; STACK_CLASSES])
    }

    /// [`classify`](Self::classify) for any number of classes. `scores` is working space, with room for each.
    pub fn classify_in<S: Sample>(&self, row: &[S], scores: &mut [i32]) -> Result<usize, Error> {
        self.classify_with(row, scores)
    }

    /// Writes each class's probability to the front of `probabilities`, and gives the row's class.
    pub fn probabilities<S: Sample>(&self, row: &[S], probabilities: &mut [f32]) -> Result<usize, Error> {
        self.require_classes()?;
        let room = cast::bits_mut(probabilities.get_mut(..self.classes()).ok_or(Error::TooManyClasses)?);
        let (scores, _) = self.scores(row, room, false)?;
        let class = self.reading().winner(scores);
        self.reading().replace_by_probabilities(room, class);
        Ok(class)
    }

    /// The row's value. NaN in the row is a missing value.
    pub fn regress<S: Sample>(&self, row: &[S]) -> Result<f32, Error> {
        if self.classes() != 0 {
            return Err(Error::NotARegressor);
        }
        let mut score = [0];
        self.scores(row, &mut score, false)?;
        Ok(self.reading().real(score[0]))
    }

    #[inline(always)]
    fn classify_with<S: Sample>(&self, row: &[S], room: &mut [impl Slot]) -> Result<usize, Error> {
        self.require_classes()?;
        let (scores, certain) = self.scores(row, room, true)?;
        Ok(certain.unwrap_or_else(|| self.reading().winner(scores)))
    }

    fn require_classes(&self) -> Result<(), Error> {
        if u32::from(self.output) == output::VALUE { Err(Error::NotAClassifier) } else { Ok(()) }
    }

    /// The row's scores, at the front of `room`, or with `may_stop` perhaps its class instead.
    #[inline(always)]
    fn scores<'r, S: Sample>(
        &self,
        row: &[S],
        room: &'r mut [impl Slot],
        may_stop: bool,
    ) -> Result<(&'r [i32], Option<usize>), Error> {
        if row.len() != self.features() {
            return Err(Error::RowLength);
        }
        let scores = cast::fill(room, self.bias).ok_or(Error::TooManyClasses)?;
        // SAFETY: the row's length was just checked.
        let certain = unsafe { self.body.add(row, scores, may_stop) }?;
        Ok((scores, certain))
    }

    fn reading(&self) -> Reading {
        Reading { output: self.output.into(), exponent: self.exponent, floats: self.body.scores_are_floats() }
    }
}
