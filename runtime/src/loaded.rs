use core::mem::MaybeUninit;

use crate::body::{Work, require};
use crate::cast::{self, Slot};
use crate::format::{self, Envelope, Header, Sections, flag, layout, output, tag};
use crate::inputs::{self, Inputs};
use crate::output::Reading;
use crate::region::Region;
use crate::window::{MARKER, Plan};
use crate::{Body, Error, Sample};

/// The most classes that [`Loaded::classify`] serves from the stack.
pub const STACK_CLASSES: usize = 32;
/// The words of stack that a prediction shares between its scores and the keys of its row.
const STACK_WORDS: usize = 52;

#[inline(always)]
fn stack() -> [MaybeUninit<i32>; STACK_WORDS] {
    [const { MaybeUninit::uninit() }; STACK_WORDS]
}

/// A checked model that borrows its blob. Name it through [`Model`](crate::Model) or another alias.
#[derive(Clone, Copy, Debug)]
pub struct Loaded<'a, B> {
    header: &'a Header,
    bias: &'a [i32],
    labels: &'a [u8],
    /// The bytes of the window's plan, which are none for a model of rows.
    pub(crate) window: &'a [u8],
    pub(crate) sections: Sections<'a>,
    /// How rows are read. A window model's rules are for its samples instead.
    rules: &'a [u32],
    /// What a baseline says about each input of the region.
    pub(crate) moves: &'a [[u32; 2]],
    body: B,
}

/// Names the layouts that an alias loads.
pub trait HasBody {
    type Body;
}

impl<B> HasBody for Loaded<'_, B> {
    type Body = B;
}

impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// Checks a blob, in time linear in its size, and borrows it. Bytes after its end are ignored.
    ///
    /// `bytes` must start at a multiple of four, as those from [`include_model!`](crate::include_model) do.
    #[inline]
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let (Envelope { labels, mut body }, rest) =
            format::open(bytes, format::MODEL_MAGIC, format::MODEL_VERSION)?;
        let header: &Header = cast::take_one(&mut body).ok_or(Error::Malformed)?;
        let sections = Sections(cast::view(rest).ok_or(Error::Malformed)?);
        sections.check()?;
        if !B::reads(header.layout) || !B::GUARDED && header.flags & flag::GUARDED != 0 {
            return Err(if header.layout > layout::LAST { Error::Version } else { Error::OtherKind });
        }
        let window = match after_labels(labels, header.classes()).ok_or(Error::Malformed)? {
            [] | [0, ..] => cast::bytes_of(sections.get(tag::WINDOW)),
            [MARKER, window @ ..] => window,
            _ => return Err(Error::Version),
        };
        Self::check(header, labels, window, sections, body).ok_or(Error::Malformed)
    }

    #[inline(always)]
    fn check(
        header: &'a Header,
        labels: &'a [u8],
        window: &'a [u8],
        sections: Sections<'a>,
        mut arrays: &'a [u8],
    ) -> Option<Self> {
        let scores = usize::from(header.scores);
        let most_scores = if header.output <= output::SIGMOID { 1 } else { format::MAX_CLASSES };
        require(header.output <= output::SOFTMAX && scores.wrapping_sub(1) < most_scores)?;
        require(header.flags <= flag::KNOWN && !header.flags & (flag::VOTES | flag::VECTORS) != 0)?;
        require(format::EXPONENTS.contains(&header.exponent))?;
        let rules = if window.is_empty() {
            sections.get(tag::INPUTS)
        } else {
            require(Plan::decode(window, header)?.is_valid())?;
            &[]
        };
        let bias = cast::take(&mut arrays, scores)?;
        let inputs = usize::from(header.features).checked_add(inputs::sets(rules))?;
        if B::GUARDED && header.flags & flag::GUARDED != 0 {
            require(header.output != output::VALUE && header.classes() <= format::MAX_CLASSES)?;
            require(Region::read(sections.get(tag::REGION))?.quantisers.read_only(inputs))?;
        } else {
            require(header.flags & flag::EXTRA_CLASS == 0)?;
        }
        Some(Self {
            header,
            bias,
            labels,
            window,
            sections,
            rules,
            moves: &[],
            body: B::load(header, inputs, arrays)?,
        })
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
        self.header.classes()
    }

    /// A class's label, as it was written in the training data.
    pub fn label(&self, class: usize) -> Option<&'a str> {
        require(class < self.classes())?;
        postcard::from_bytes(after_labels(self.labels, class)?).ok()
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
        let unknown = self.is_unknown(row, scores, class)?;
        let (scored, extra) =
            room.split_at_mut_checked(self.header.scored_classes()).ok_or(Error::Malformed)?;
        self.reading().replace_by_probabilities(scored, class);
        extra.iter_mut().for_each(|place| *place = 0);
        if !unknown {
            return Ok(class);
        }
        let last = self.classes().wrapping_sub(1);
        probabilities
            .iter_mut()
            .zip(0..=last)
            .for_each(|(place, class)| *place = if class == last { 1.0 } else { 0.0 });
        Ok(last)
    }

    /// Writes the scores that the answer is made from to the front of `scores`, and gives them.
    /// Those of a linear model are the bits of floats.
    pub fn raw_scores<'s, S: Sample>(&self, row: &[S], scores: &'s mut [i32]) -> Result<&'s [i32], Error> {
        self.scores(row, scores, &mut stack(), false)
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
        let scores = self.scores(row, room, spare, !self.is_guarded())?;
        let class = self.reading().winner(scores);
        Ok(if self.is_unknown(row, scores, class)? { self.classes().wrapping_sub(1) } else { class })
    }

    #[inline(always)]
    pub(crate) fn is_guarded(&self) -> bool {
        B::GUARDED && self.header.flags & flag::GUARDED != 0
    }

    /// Whether the row is outside the familiar region, or its class is not convincing.
    #[inline(always)]
    fn is_unknown<S: Sample>(&self, row: &[S], scores: &[i32], class: usize) -> Result<bool, Error> {
        Ok(self.is_guarded()
            && (self.reading().lead(scores, class) < self.region()?.least_lead
                || self.examine(row)?.is_anomaly()))
    }

    #[inline(always)]
    pub(crate) fn inputs<'r, S>(&self, values: &'r [S]) -> Result<Inputs<'r, S>, Error>
    where
        'a: 'r,
    {
        if values.len() == self.features() {
            Ok(Inputs { values, rules: self.rules })
        } else {
            Err(Error::RowLength)
        }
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
        let row = self.inputs(row)?;
        let scores = cast::fill(room, self.bias).ok_or(Error::TooManyClasses)?;
        // SAFETY: the row's length was just checked, and the bias has the header's number of scores.
        unsafe {
            self.body.add(&mut Work { may_stop, header: self.header, bias: self.bias, row, scores, spare })
        }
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

/// What follows so many labels.
#[inline(always)]
fn after_labels(mut labels: &[u8], count: usize) -> Option<&[u8]> {
    for _ in 0..count {
        (_, labels) = postcard::take_from_bytes::<&[u8]>(labels).ok()?;
    }
    Some(labels)
}
