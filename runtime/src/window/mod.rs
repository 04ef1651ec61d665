//! From raw samples to decisions. `docs/windows.md` gives the rules and the features' definitions.
//!
//! Firmware needs only [`Stream`] and [`Storage`]. The rest is what the trainer calls, so that the
//! features which a model learns from are computed by the code that the device runs.

mod arithmetic;
mod band;
mod count;
mod events;
mod features;
mod passes;
mod plan;
mod replay;
mod ring;
mod spectrum;

pub use band::SINE;
pub use count::OFFSET_SHIFT;
pub use plan::{EXPONENTS, LENGTHS, MARKER, MAX_CHANNELS, MAX_FRACTION, MAX_VOTE, Plan, Recipe, kind};
pub use replay::{Recorded, STREAMS_MAGIC, StreamVectors, StreamsHeader};
pub use ring::Window;
pub use spectrum::QUARTER_SINE;

use crate::format::tag;
use crate::{Body, Error, Finding, Loaded, Sample};

/// Room for a stream's samples and working values. `trainer inspect` prints the `N` that a model needs.
pub type Storage<const N: usize> = heapless::Vec<i16, N>;

/// A model that takes one sample at a time, and decides every hop. [`Loaded::stream`] makes one.
/// Its type is such as `Stream<'static, Trees<'static>>`.
///
/// ```no_run
/// use spinney_runtime::{Model, Storage};
/// # let (blob, read_sensor) = (&[], || [0_i16; 3]);
///
/// let model = Model::from_bytes(blob)?;
/// let mut storage = Storage::<512>::new();
/// let mut stream = model.stream(&mut storage)?;
/// loop {
///     if let Some(class) = stream.push(&read_sensor())? {
///         println!("{:?}", model.label(class));
///     }
/// }
/// # Ok::<(), spinney_runtime::Error>(())
/// ```
#[derive(Debug)]
pub struct Stream<'a, M> {
    window: Window<'a>,
    model: M,
}

impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// How the model turns samples into a row, or [`Error::NoWindow`] if it was trained on a table.
    #[inline]
    pub fn plan(&self) -> Result<Plan<'a>, Error> {
        Plan::decode(self.window, self.header()).ok_or(Error::NoWindow)
    }

    /// The samples a second that the model was trained at, if the blob says.
    pub fn rate(&self) -> Option<f32> {
        self.sections.get(tag::RATE).first().copied().map(f32::from_bits)
    }

    /// Starts a stream, if the model was trained with `--window` and the storage is large enough.
    #[inline]
    pub fn stream(self, storage: &'a mut heapless::VecView<i16>) -> Result<Stream<'a, Self>, Error> {
        // Not `resize`, which links 200 bytes of `memset`.
        while storage.push(core::hint::black_box(0)).is_ok() {}
        self.stream_in(storage)
    }

    /// [`stream`](Self::stream) in any slice, such as one whose length is chosen at run time.
    #[inline]
    pub fn stream_in(self, storage: &'a mut [i16]) -> Result<Stream<'a, Self>, Error> {
        Ok(Stream { window: Window::new(self.plan()?, storage)?.with(self.sections), model: self })
    }
}

impl<'a, B: Body<'a>> Stream<'a, Loaded<'a, B>> {
    /// Takes a value for each channel. Gives a class, after the model's vote, when a window is complete.
    /// A model that was trained with `--background` gives one only for each event.
    ///
    /// An `f32` is in the training data's units, and NaN repeats the channel's last value. An `i16` is a
    /// count, or [`Error::NoScale`] if training was not told what a count stands for.
    #[inline(always)]
    pub fn push<S: Sample>(&mut self, sample: &[S]) -> Result<Option<usize>, Error> {
        if !self.window.push(sample)? {
            return Ok(None);
        }
        self.decide()
    }

    /// [`push`](Self::push) for a model that predicts a value.
    #[inline(always)]
    pub fn push_regress<S: Sample>(&mut self, sample: &[S]) -> Result<Option<f32>, Error> {
        if self.window.push(sample)? { self.model.regress(self.window.measure()).map(Some) } else { Ok(None) }
    }

    /// Forgets all samples and votes, as at the start of a recording.
    pub fn reset(&mut self) {
        self.window.reset();
    }

    /// The features of the last complete window: a row for [`Loaded::probabilities`].
    pub fn features(&self) -> &[i16] {
        self.window.row()
    }

    /// How strange the last complete window is, for a model that was trained with `--anomaly` or `--unknown`.
    pub fn examine(&self) -> Result<Finding, Error> {
        self.model.examine(self.features())
    }

    /// The model, for its labels.
    pub fn model(&self) -> &Loaded<'a, B> {
        &self.model
    }

    #[inline(never)]
    fn decide(&mut self) -> Result<Option<usize>, Error> {
        self.window.decide(|row, scores| Self::classify(&self.model, row, scores))
    }

    #[inline(never)]
    fn classify(model: &Loaded<'a, B>, row: &[i16], scores: &mut [i32]) -> Result<usize, Error> {
        // Scores in the storage and no room for keys, which a row of `i16` does without, spare 200 B of stack.
        model.classify_with(row, scores, &mut [])
    }
}
