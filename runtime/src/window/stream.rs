//! A loaded model that takes samples, in storage that it borrows.

use core::slice;

use super::Plan;
use super::front::{Source, Stored};
use super::sliding::Sliding;
use crate::body::Links;
use crate::format::{Sections, tag};
use crate::region::Moves;
use crate::{Body, Error, Finding, Loaded, Model, Sample};

/// Room for a stream's samples and working values. `trainer inspect` prints the `N` that a model needs.
pub type Storage<const N: usize> = heapless::Vec<i16, N>;

/// A model that takes one sample at a time, and decides every hop. [`Loaded::stream`] makes one.
/// Its type is such as `Stream<'static, Trees<'static>>`. An [`OwnedStream`](crate::OwnedStream) borrows no storage.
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
#[repr(C)] // What a push reads comes first: Thumb reaches only that in one instruction.
pub struct Stream<'a, M> {
    storage: &'a mut [i16],
    running: Running<'a, M>,
}

/// All of a stream but its storage. Its unsafe calls ask for storage that [`Running::new`] accepted.
#[derive(Debug)]
#[repr(C)]
pub(super) struct Running<'a, M> {
    pub window: Sliding<Stored<'a, M>>,
    pub model: M,
}

/// The calls for a model that was trained with `--window`.
impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// How the model turns samples into a row, or [`Error::NoWindow`] if it was trained on a table.
    #[doc(hidden)]
    #[inline]
    pub fn plan(&self) -> Result<Plan<'a>, Error> {
        Plan::decode::<B>(self.window, self.header(), self.sections).ok_or(Error::NoWindow)
    }

    /// The samples a second that the model was trained at, if the blob says.
    pub fn rate(&self) -> Option<f32> {
        self.sections.get(tag::RATE).first().copied().map(f32::from_bits)
    }

    /// Starts a [`Stream`], if the model was trained with `--window` and the storage is large enough.
    #[inline]
    pub fn stream(self, storage: &'a mut heapless::VecView<i16>) -> Result<Stream<'a, Self>, Error> {
        // Not `resize`, which links 200 bytes of `memset`.
        while storage.push(core::hint::black_box(0)).is_ok() {}
        self.stream_in(storage)
    }

    /// [`stream`](Self::stream) in any slice, such as one whose length is chosen at run time.
    #[inline]
    pub fn stream_in(self, storage: &'a mut [i16]) -> Result<Stream<'a, Self>, Error> {
        Ok(Stream { running: Running::new(self, storage)?, storage })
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
        Loaded::<B>::takes::<S>();
        // SAFETY: it is the stream's own storage.
        unsafe { self.running.push(self.storage, sample, None) }
    }

    /// [`push`](Self::push) for a model that predicts a value.
    #[inline(always)]
    pub fn push_regress<S: Sample>(&mut self, sample: &[S]) -> Result<Option<f32>, Error> {
        Loaded::<B>::takes::<S>();
        // SAFETY: it is the stream's own storage.
        unsafe { self.running.push_regress(self.storage, sample, None) }
    }

    /// [`push`](Self::push) for a block of samples one after another, such as a FIFO or DMA gives. It takes them off the
    /// front of `values` until one gives a class, so call it again for as long as it does.
    ///
    /// ```no_run
    /// # let mut storage = spinney_runtime::Storage::<512>::new();
    /// # let mut stream = spinney_runtime::Model::from_bytes(&[])?.stream(&mut storage)?;
    /// # let fifo = [0_i16; 96];
    /// let mut values = &fifo[..];
    /// while let Some(class) = stream.push_block(&mut values)? {
    ///     println!("{:?}", stream.model().label(class));
    /// }
    /// # Ok::<(), spinney_runtime::Error>(())
    /// ```
    #[inline(always)]
    pub fn push_block<S: Sample>(&mut self, values: &mut &[S]) -> Result<Option<usize>, Error> {
        Loaded::<B>::takes::<S>();
        // SAFETY: it is the stream's own storage.
        unsafe { self.running.push_block(self.storage, values, None) }
    }

    /// [`push_block`](Self::push_block) for a model that predicts a value.
    #[inline(always)]
    pub fn push_block_regress<S: Sample>(&mut self, values: &mut &[S]) -> Result<Option<f32>, Error> {
        Loaded::<B>::takes::<S>();
        // SAFETY: it is the stream's own storage.
        unsafe { self.running.push_block_regress(self.storage, values, None) }
    }

    /// Forgets all samples and votes, as at the start of a recording.
    pub fn reset(&mut self) {
        self.running.reset(self.storage);
    }

    /// The features of the last complete window: a row for [`Loaded::probabilities`] and [`Loaded::learn`].
    pub fn features(&self) -> &[i16] {
        // SAFETY: it is the stream's own storage.
        unsafe { self.running.window.row(self.storage) }
    }

    /// How strange the last complete window is, for a model that was trained with `--anomaly` or `--unknown`.
    pub fn examine(&self) -> Result<Finding, Error> {
        self.model().examine(self.features())
    }

    /// The model, for its labels.
    pub fn model(&self) -> &Loaded<'a, B> {
        &self.running.model
    }

    /// Replays a `model.vectors` file, and gives its number of rows and windows if every feature and
    /// answer has the host's bits. It resets the stream, and takes about 1.5 KiB of stack.
    pub fn replay(&mut self, vectors: &[u8]) -> Result<usize, Error> {
        // SAFETY: it is the stream's own storage.
        unsafe { self.running.replay(self.storage, vectors) }
    }
}

impl<'a, B: Body<'a>> Running<'a, Loaded<'a, B>> {
    /// Checks that the storage is large enough, and only then clears it.
    #[inline(always)]
    pub fn new(model: Loaded<'a, B>, storage: &mut [i16]) -> Result<Self, Error> {
        Ok(Self { window: start(model.plan()?, model.sections, storage)?, model })
    }

    pub fn reset(&mut self, storage: &mut [i16]) {
        let kept = self.window.kept();
        self.window.reset(storage.get_mut(..kept).unwrap_or(&mut []));
    }

    /// `moves` take the place of the model's own baseline.
    #[inline(always)]
    pub unsafe fn push<S: Sample>(
        &mut self,
        storage: &mut [i16],
        sample: &[S],
        moves: Option<&Moves>,
    ) -> Result<Option<usize>, Error> {
        // SAFETY: the caller's promise is passed on.
        unsafe { if self.window.push(storage, sample)? { self.decide(storage, moves) } else { Ok(None) } }
    }

    #[inline(always)]
    pub unsafe fn push_regress<S: Sample>(
        &mut self,
        storage: &mut [i16],
        sample: &[S],
        moves: Option<&Moves>,
    ) -> Result<Option<f32>, Error> {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            if self.window.push(storage, sample)? {
                self.decide_value(storage, moves).map(Some)
            } else {
                Ok(None)
            }
        }
    }

    #[inline(never)]
    pub unsafe fn push_block<S: Sample>(
        &mut self,
        storage: &mut [i16],
        values: &mut &[S],
        moves: Option<&Moves>,
    ) -> Result<Option<usize>, Error> {
        let mut class = None;
        // SAFETY: the caller's promise is passed on.
        unsafe {
            while class.is_none() && self.window.push_block(storage, values)? {
                class = self.decide(storage, moves)?;
            }
        }
        Ok(class)
    }

    #[inline(never)]
    pub unsafe fn push_block_regress<S: Sample>(
        &mut self,
        storage: &mut [i16],
        values: &mut &[S],
        moves: Option<&Moves>,
    ) -> Result<Option<f32>, Error> {
        // SAFETY: the caller's promise is passed on.
        unsafe {
            self.window.push_block(storage, values)?.then(|| self.decide_value(storage, moves)).transpose()
        }
    }

    #[inline(never)]
    unsafe fn decide(&mut self, storage: &mut [i16], moves: Option<&Moves>) -> Result<Option<usize>, Error> {
        let model = &self.model;
        // SAFETY: the caller's promise is passed on.
        unsafe {
            self.window.decide(storage, |window, storage| {
                let (row, scores) = measure_in(window, storage);
                Self::answer(model, row, moves.as_ref().unwrap_or(&model.moves), scores)
            })
        }
    }

    /// Scores in the storage and no room for keys, which a row of `i16` does without, spare 200 B of stack.
    #[inline(never)]
    fn answer(
        model: &Loaded<'a, B>,
        row: &[i16],
        moves: &&Moves,
        scores: &mut [i32],
    ) -> Result<usize, Error> {
        model.class_by(row, moves, scores, &mut [])
    }

    #[inline(never)]
    unsafe fn decide_value(&mut self, storage: &mut [i16], moves: Option<&Moves>) -> Result<f32, Error> {
        // SAFETY: the caller's promise is passed on.
        let row = unsafe { measure_in(&mut self.window, storage).0 };
        Self::answer_value(&self.model, row, moves.as_ref().unwrap_or(&self.model.moves))
    }

    #[inline(never)]
    fn answer_value(model: &Loaded<'a, B>, row: &[i16], moves: &&Moves) -> Result<f32, Error> {
        model.value_by(row, moves)
    }
}

/// A window in storage that has room for the plan.
#[inline(always)]
fn start<'a, L: Links>(
    plan: Plan<'a>,
    sections: Sections<'a>,
    storage: &mut [i16],
) -> Result<Sliding<Stored<'a, L>>, Error> {
    let mut window = Sliding::new(Stored::new(plan, sections).ok_or(Error::Malformed)?);
    window.reset(storage.get_mut(..plan.storage()).ok_or(Error::Storage)?);
    Ok(window)
}

/// Measures the window in the end of the storage, and gives the row and that scratch space. Any room after it carries sums.
///
/// # Safety
/// The storage has [`Plan::storage`] places or more, and is the same each time.
#[inline(always)]
unsafe fn measure_in<'s, L: Links>(
    window: &mut Sliding<Stored<'_, L>>,
    storage: &'s mut [i16],
) -> (&'s [i16], &'s mut [i32]) {
    let (plan, words) = (&window.source.front().plan, window.source.words);
    // SAFETY: the caller's promise, which leaves a place to spare for alignment. Any bits are an `i16` and a word.
    unsafe {
        let (kept, rest) = storage.split_at_mut_unchecked(window.kept());
        let (skipped, spare) = (rest.as_ptr().addr() / 2 % 2, (rest.len() - 1) / 2 - words);
        let start = rest.as_mut_ptr().add(skipped).cast::<i32>();
        let scratch = slice::from_raw_parts_mut(start, words);
        let carried =
            slice::from_raw_parts_mut(start.add(words).cast(), if plan.overlaps() { spare / 2 } else { 0 });
        window.measure(kept, scratch, carried);
        (window.row(kept), scratch)
    }
}

/// Measures features with no model, so that those which the trainer learns from come from the device's code.
#[derive(Debug)]
pub struct Window<'a> {
    window: Sliding<Stored<'a, Model<'static>>>,
    storage: &'a mut [i16],
}

impl<'a> Window<'a> {
    /// Checks the plan, and that the storage has room for it.
    pub fn new(plan: Plan<'a>, sections: Sections<'a>, storage: &'a mut [i16]) -> Result<Self, Error> {
        Ok(Self { window: start(plan, sections, storage)?, storage })
    }

    /// Takes a value for each channel, and says whether that completes a window.
    #[inline]
    pub fn push<S: Sample>(&mut self, sample: &[S]) -> Result<bool, Error> {
        // SAFETY: `new` checked the storage.
        unsafe { self.window.push(self.storage, sample) }
    }

    /// Forgets all samples.
    pub fn reset(&mut self) {
        let kept = self.window.kept();
        self.window.reset(self.storage.get_mut(..kept).unwrap_or(&mut []));
    }

    /// Takes samples off the front of `values` until they end or complete a window, and says whether they did that.
    pub fn push_block<S: Sample>(&mut self, values: &mut &[S]) -> Result<bool, Error> {
        // SAFETY: `new` checked the storage.
        unsafe { self.window.push_block(self.storage, values) }
    }

    /// Computes the features of a complete window.
    pub fn measure(&mut self) -> &[i16] {
        // SAFETY: `new` checked the storage.
        unsafe { measure_in(&mut self.window, self.storage).0 }
    }
}
