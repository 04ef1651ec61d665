use core::mem::MaybeUninit;

use crate::body::{Work, require};
use crate::cast::{self, Slot};
use crate::format::{self, Envelope, Header, flag, layout, output};
use crate::output::Reading;
use crate::{Body, Error, Sample};

/// The most classes that [`Loaded::classify`] serves from the stack.
pub const STACK_CLASSES: usize = 32;
/// The words of stack that a prediction shares between its scores and the keys of its row.
const STACK_WORDS: usize = if cfg!(target_arch = "arm") { 52 } else { STACK_CLASSES };

#[inline(always)]
fn stack() -> [MaybeUninit<i32>; STACK_WORDS] {
    [const { MaybeUninit::uninit() }; STACK_WORDS]
}

/// A checked model that borrows its blob. Name it through [`Model`](crate::Model) or another alias.
#[derive(Clone, Copy, Debug)]
pub struct Loaded<'a, B> {
    header: &'a Header,
    bias: &'a [i32],
    pub(crate) labels: &'a [u8],
    body: B,
}

impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// Checks a blob, in time linear in its size, and borrows it. Bytes after its end are ignored.
    ///
    /// `bytes` must start at a multiple of four, as those from [`include_model!`](crate::include_model) do.
    #[inline]
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let Envelope { labels, mut body } = format::open(bytes, format::MODEL_MAGIC)?;
        let header: &Header = cast::take_one(&mut body).ok_or(Error::Malformed)?;
        if !B::reads(header.layout) {
            return Err(Error::OtherKind);
        }
        Self::check(header, labels, body).ok_or(Error::Malformed)
    }

    #[inline(always)]
    fn check(header: &'a Header, labels: &'a [u8], mut arrays: &'a [u8]) -> Option<Self> {
        let scores = usize::from(header.scores);
        let most_scores = if header.output <= output::SIGMOID { 1 } else { format::MAX_CLASSES };
        require(header.output <= output::SOFTMAX && scores.wrapping_sub(1) < most_scores)?;
        require(header.flags <= flag::KNOWN && format::EXPONENTS.contains(&header.exponent))?;
        let bias = cast::take(&mut arrays, scores)?;
        Some(Self { header, bias, labels, body: B::load(header, arrays)? })
    }

    /// The model's shape, as it is stored.
    pub fn header(&self) -> &'a Header {
        self.header
    }

    /// Refuses a model whose features, categories or labels are not the ones that the firmware was
    /// written for. `trainer inspect` prints the fingerprint; training again on new rows keeps it.
    #[inline]
    pub fn require_fingerprint(self, expected: u32) -> Result<Self, Error> {
        if self.fingerprint() == expected { Ok(self) } else { Err(Error::Fingerprint) }
    }

    /// A hash of the names and order of the features, categories and labels.
    pub fn fingerprint(&self) -> u32 {
        self.header.fingerprint
    }

    /// The length of a row.
    pub fn features(&self) -> usize {
        self.header.features.into()
    }

    /// The number of classes, which is 0 for a model that predicts a value.
    pub fn classes(&self) -> usize {
        match self.header.output {
            output::VALUE => 0,
            output::SIGMOID => 2,
            _ => self.bias.len(),
        }
    }

    /// A class's label, as it was written in the training data.
    pub fn label(&self, class: usize) -> Option<&'a str> {
        require(class < self.classes())?;
        let mut rest = self.labels;
        for _ in 0..class {
            (_, rest) = postcard::take_from_bytes::<&[u8]>(rest).ok()?;
        }
        postcard::from_bytes(rest).ok()
    }

    /// The index of the row's class, for up to [`STACK_CLASSES`] classes. NaN is a missing value.
    pub fn classify<S: Sample>(&self, row: &[S]) -> Result<usize, Error> {
        let mut stack = stack();
        let (room, spare) = stack.split_at_mut(self.bias.len().min(STACK_CLASSES));
        self.classify_with(row, room, spare)
    }

    /// [`classify`](Self::classify) for any number of classes. `scores` is working space, with room for each.
    pub fn classify_in<S: Sample>(&self, row: &[S], scores: &mut [i32]) -> Result<usize, Error> {
        self.classify_with(row, scores, &mut stack())
    }

    /// Writes each class's probability to the front of `probabilities`, and gives the row's class.
    pub fn probabilities<S: Sample>(&self, row: &[S], probabilities: &mut [f32]) -> Result<usize, Error> {
        self.require_classes()?;
        let room = cast::bits_mut(probabilities.get_mut(..self.classes()).ok_or(Error::TooManyClasses)?);
        let scores = self.scores(row, room, &mut stack(), false)?;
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
        self.scores(row, &mut score, &mut stack(), false)?;
        Ok(self.reading().real(score[0]))
    }

    #[inline(always)]
    pub(crate) fn classify_with<S: Sample>(
        &self,
        row: &[S],
        room: &mut [impl Slot],
        spare: &mut [MaybeUninit<i32>],
    ) -> Result<usize, Error> {
        self.require_classes()?;
        Ok(self.reading().winner(self.scores(row, room, spare, true)?))
    }

    fn require_classes(&self) -> Result<(), Error> {
        if self.header.output == output::VALUE { Err(Error::NotAClassifier) } else { Ok(()) }
    }

    /// The row's scores, at the front of `room`. With `may_stop` they are good only for finding the winner.
    #[inline(always)]
    fn scores<'r, S: Sample>(
        &self,
        row: &[S],
        room: &'r mut [impl Slot],
        spare: &mut [MaybeUninit<i32>],
        may_stop: bool,
    ) -> Result<&'r [i32], Error> {
        if row.len() != self.features() {
            return Err(Error::RowLength);
        }
        let scores = cast::fill(room, self.bias).ok_or(Error::TooManyClasses)?;
        // SAFETY: the row's length was just checked, and the bias has the header's number of scores.
        unsafe { self.body.add(&mut Work { may_stop, header: self.header, row, scores, spare }) }
            .ok_or(Error::Malformed)?;
        Ok(scores)
    }

    #[inline(always)]
    fn reading(&self) -> Reading {
        // The first test is made at compile time, so that `Trees` links no floating point.
        let floats = B::reads(layout::LINEAR) && self.header.layout == layout::LINEAR;
        Reading { output: self.header.output, exponent: self.header.exponent, floats }
    }
}
