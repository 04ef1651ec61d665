use core::mem::MaybeUninit;

use crate::body::{Links, Unchecked, Work, require};
use crate::cast::{self, Slot, recast, split};
use crate::format::{self, Header, Sections, flag, layout, output, tag, take_string};
use crate::inputs::{self, Inputs};
use crate::output::{Reading, convinces};
use crate::region::Moves;
use crate::window::{MARKER, Plan};
use crate::{Body, Error, Sample};

/// The most classes that [`Loaded::classify`] serves from the stack.
pub const STACK_CLASSES: usize = 32;
/// The words of stack that fixed-width trees share between the scores and the keys of a row.
const STACK_WORDS: usize = 52;

#[inline(always)]
fn stack<const WORDS: usize>() -> [MaybeUninit<i32>; WORDS] {
    [MaybeUninit::uninit(); WORDS]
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
    pub(crate) moves: &'a Moves,
    pub(crate) body: B,
}

/// Names the layouts that an alias loads.
pub trait HasBody {
    type Body;
}

impl<B> HasBody for Loaded<'_, B> {
    type Body = B;
}

impl<B: Links> Links for Loaded<'_, B> {
    const REGIONS: bool = B::REGIONS;
    const WINDOWS: bool = B::WINDOWS;
    const FRAMES: u8 = B::FRAMES;
    const RULES: bool = B::RULES;
    const FLOATS: bool = B::FLOATS;
}

impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// Checks a blob, in time linear in its size, and borrows it. Bytes after its end are ignored.
    ///
    /// `bytes` must start at a multiple of four, as those from [`include_model!`](crate::include_model) do.
    #[inline]
    pub fn from_bytes(bytes: &'a [u8]) -> Result<Self, Error> {
        let mut rest = format::open(bytes, format::MODEL_MAGIC, format::MODEL_VERSION)?;
        let Some((labels, header, body, sections)) = envelope(&mut rest) else {
            return Err(Error::Malformed);
        };
        sections.check()?;
        if !B::reads(header.layout) || !B::REGIONS && header.flags & flag::GUARDED != 0 {
            return Err(if header.layout > layout::LAST { Error::Version } else { Error::OtherKind });
        }
        let window = match after_labels(labels, header.classes()) {
            Some([] | [0, ..]) => recast(sections.get(tag::WINDOW)),
            Some([MARKER, window @ ..]) => window,
            Some(_) => return Err(Error::Version),
            None => return Err(Error::Malformed),
        };
        let rules = sections.get(tag::INPUTS);
        if !B::WINDOWS && !window.is_empty() || !B::RULES && !rules.is_empty() {
            return Err(Error::OtherKind);
        }
        let window = if B::WINDOWS { window } else { &[] };
        let rules = if B::RULES && window.is_empty() { rules } else { &[] };
        let Some((bias, body)) = Self::check(header, window, rules, body, sections) else {
            return Err(Error::Malformed);
        };
        Ok(Self { header, bias, labels, window, sections, rules, moves: &[], body })
    }

    /// The checks whose only error is [`Error::Malformed`]. It gives the bias and the body.
    #[inline(always)]
    fn check(
        header: &'a Header,
        window: &[u8],
        rules: &[u32],
        body: &'a [u32],
        sections: Sections<'a>,
    ) -> Option<(&'a [i32], B)> {
        let scores = usize::from(header.scores);
        let most_scores = if header.output <= output::SIGMOID { 1 } else { format::MAX_CLASSES };
        require(header.output <= output::SOFTMAX && scores.wrapping_sub(1) < most_scores)?;
        require(header.flags <= flag::KNOWN && !header.flags & (flag::VOTES | flag::VECTORS) != 0)?;
        require(header.flags & (flag::GUARDED | flag::EXTRA_CLASS) != flag::EXTRA_CLASS)?;
        require(format::EXPONENTS.contains(&header.exponent))?;
        require(window.is_empty() || Plan::decode::<B>(window, header, sections)?.is_valid_in::<B>())?;
        require(!B::reads(layout::CONVOLUTION) || header.layout != layout::CONVOLUTION || rules.is_empty())?;
        let (bias, arrays) = body.split_at_checked(scores)?;
        let inputs = usize::from(header.features).checked_add(inputs::sets(rules))?;
        Some((recast(bias), B::load(Unchecked { header, inputs, arrays, sections })?))
    }

    /// The model's shape, as it is stored.
    #[doc(hidden)]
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
        str::from_utf8(take_string(&mut after_labels(self.labels, class)?)?).ok()
    }

    /// The index of the row's class, for up to [`STACK_CLASSES`] classes. NaN is a missing value.
    ///
    /// ```
    /// # use spinney_runtime::{Model, include_model};
    /// # let model = Model::from_bytes(include_model!("../tests/fan.bin"))?;
    /// assert_eq!(model.classify(&[71.0_f32, 900.0])?, model.classify(&[71_i16, 900])?);
    /// # Ok::<(), spinney_runtime::Error>(())
    /// ```
    #[inline]
    pub fn classify<S: Sample>(&self, row: &[S]) -> Result<usize, Error> {
        Self::takes::<S>();
        if !B::reads(layout::FIXED) {
            return self.class_by(row, self.moves, &mut stack::<STACK_CLASSES>(), &mut []);
        }
        let mut stack = stack::<STACK_WORDS>();
        let (room, spare) = stack.split_at_mut(self.bias.len().min(STACK_CLASSES));
        self.class_by(row, self.moves, room, spare)
    }

    /// [`classify`](Self::classify) for any number of classes. `scores` is working space, with room for each.
    #[inline]
    pub fn classify_in<S: Sample>(&self, row: &[S], scores: &mut [i32]) -> Result<usize, Error> {
        Self::takes::<S>();
        self.class_in(row, scores)
    }

    /// Writes each class's probability to the front of `probabilities`, and gives the row's class.
    ///
    /// ```
    /// # use spinney_runtime::{Model, include_model};
    /// # let model = Model::from_bytes(include_model!("../tests/fan.bin"))?;
    /// let mut probabilities = [0.0; 8];
    /// let class = model.probabilities(&[71.5_f32, 900.0], &mut probabilities)?;
    /// assert!(probabilities[class] > 0.5);
    /// # Ok::<(), spinney_runtime::Error>(())
    /// ```
    pub fn probabilities<S: Sample>(&self, row: &[S], probabilities: &mut [f32]) -> Result<usize, Error> {
        Self::takes::<S>();
        self.share_out(row, probabilities)
    }

    /// Writes the scores that the answer is made from to the front of `scores`, and gives them.
    /// Those of a linear model are the bits of floats.
    #[doc(hidden)]
    pub fn raw_scores<'s, S: Sample>(&self, row: &[S], scores: &'s mut [i32]) -> Result<&'s [i32], Error> {
        self.scores(self.inputs(row)?, scores, &mut stack::<STACK_WORDS>(), false)
    }

    /// The row's value. NaN in the row is a missing value. A model that was trained with `--unknown` answers NaN for a row
    /// that is unlike any in training.
    #[inline]
    pub fn regress<S: Sample>(&self, row: &[S]) -> Result<f32, Error> {
        Self::takes::<S>();
        self.value_by(row, self.moves)
    }

    /// Stops the build of firmware that passes `f32` to a type that has no such calls. The self-test passes both
    /// types whatever the model, so it goes around this.
    #[inline(always)]
    pub(crate) const fn takes<S: Sample>() {
        const { assert!(S::WHOLE || B::FLOATS, "this model was trained with --input i16, and takes no f32") }
    }

    /// Lends room for keys, which only fixed-width trees need.
    #[inline(always)]
    fn with_spare<T>(work: impl FnOnce(&mut [MaybeUninit<i32>]) -> T) -> T {
        if B::reads(layout::FIXED) { work(&mut stack::<STACK_WORDS>()) } else { work(&mut []) }
    }

    #[inline]
    pub(crate) fn class_in<S: Sample>(&self, row: &[S], scores: &mut [i32]) -> Result<usize, Error> {
        Self::with_spare(|spare| self.class_by(row, self.moves, scores, spare))
    }

    #[inline]
    pub(crate) fn value_by<S: Sample>(&self, row: &[S], moves: &Moves) -> Result<f32, Error> {
        if self.header.output != output::VALUE {
            return Err(Error::NotARegressor);
        }
        let (row, mut score) = (self.inputs(row)?, [0]);
        if self.body.region().is_some_and(|region| region.strange::<B, S>(&row, moves)) {
            return Ok(f32::from_bits(format::NO_VALUE));
        }
        Self::with_spare(|spare| self.scores(row, &mut score, spare, false).map(drop))?;
        Ok(self.reading().real(score[0]))
    }

    pub(crate) fn share_out<S: Sample>(&self, row: &[S], probabilities: &mut [f32]) -> Result<usize, Error> {
        self.require_classes()?;
        let room = cast::bits_mut(probabilities.get_mut(..self.classes()).ok_or(Error::TooManyClasses)?);
        let row = self.inputs(row)?;
        let scores = self.scores(row, room, &mut stack::<STACK_WORDS>(), false)?;
        let class = self.reading().winner(scores);
        let unknown = self.is_unknown(row, self.moves, scores, class);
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

    /// The row's class by a baseline's moves, with room for the scores and spare room for keys.
    #[inline(always)]
    pub(crate) fn class_by<S: Sample>(
        &self,
        row: &[S],
        moves: &Moves,
        room: &mut [impl Slot],
        spare: &mut [MaybeUninit<i32>],
    ) -> Result<usize, Error> {
        self.require_classes()?;
        let row = self.inputs(row)?;
        let (mut scores, mut class) = (&[][..], 0);
        if B::CHOICE {
            scores = self.scores(row, room, spare, self.body.region().is_none())?;
            class = self.reading().winner(scores);
        }
        Ok(if self.is_unknown(row, moves, scores, class) { self.classes().wrapping_sub(1) } else { class })
    }

    /// Whether the row is outside the familiar region, or its class is not convincing.
    #[inline(always)]
    fn is_unknown<S: Sample>(&self, row: Inputs<'_, S>, moves: &Moves, scores: &[i32], class: usize) -> bool {
        self.body.region().is_some_and(|region| {
            !convinces(scores, self.header.output == output::SIGMOID, class, region.least_lead())
                || region.strange::<B, S>(&row, moves)
        })
    }

    #[inline(always)]
    pub(crate) fn inputs<'r, S: Sample>(&self, values: &'r [S]) -> Result<Inputs<'r, S>, Error>
    where
        'a: 'r,
    {
        if values.len() == self.features() {
            Ok(Inputs { values, rules: self.rules }.for_type::<B>())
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
        row: Inputs<'_, S>,
        room: &'r mut [impl Slot],
        spare: &mut [MaybeUninit<i32>],
        may_stop: bool,
    ) -> Result<&'r [i32], Error> {
        let scores = cast::fill(room, self.bias).ok_or(Error::TooManyClasses)?;
        // SAFETY: a row comes from `inputs`, which checks its length, and the bias has the header's number of scores.
        unsafe { self.body.add::<B, S>(Work { may_stop, row, scores, spare }) }.ok_or(Error::Malformed)?;
        Ok(scores)
    }

    #[inline(always)]
    fn reading(&self) -> Reading {
        // The first test is made at compile time, so that `Trees` links no floating point.
        let floats = B::reads(layout::LINEAR) && self.header.layout == layout::LINEAR;
        Reading { output: self.header.output, exponent: self.header.exponent, floats }
    }
}

/// A model's labels, its header, the rest of its body, and its sections.
#[inline(always)]
fn envelope<'a>(contents: &mut &'a [u8]) -> Option<(&'a [u8], &'a Header, &'a [u32], Sections<'a>)> {
    let (labels, mut body) = (take_string(contents)?, cast::view::<u32>(take_string(contents)?)?);
    let header = recast(split(&mut body, size_of::<Header>() / 4)?).first()?;
    Some((labels, header, body, Sections(cast::view(contents)?)))
}

/// What follows so many labels.
#[inline(always)]
fn after_labels(mut labels: &[u8], count: usize) -> Option<&[u8]> {
    for _ in 0..count {
        take_string(&mut labels)?;
    }
    Some(labels)
}
