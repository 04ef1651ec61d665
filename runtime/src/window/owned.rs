//! A stream that holds its storage and its baseline, and so can live in a `static`.

use super::stream::Running;
use crate::region::Moves;
use crate::{Body, Error, Finding, Loaded, Sample};

/// A [`Stream`](crate::Stream) that borrows nothing but its model's bytes, for a `static` or an RTIC or embassy resource.
///
/// It has `N` places of storage, as a [`Storage<N>`](crate::Storage) does, and room for a baseline of `BASELINE`
/// words. It can take another model or another baseline at any time. With no model, its calls give [`Error::NotStarted`].
///
/// ```no_run
/// use spinney_runtime::{Model, OwnedStream};
/// use std::sync::Mutex; // or a mutex of `critical-section`
/// # let (blob, update, sample) = (&[], &[], [0_i16; 3]);
///
/// static STREAM: Mutex<OwnedStream<Model<'static>, 512>> = Mutex::new(OwnedStream::new());
///
/// let mut stream = STREAM.lock().unwrap();
/// stream.start(Model::from_bytes(blob)?)?;
/// if let Some(class) = stream.push(&sample)? {
///     println!("{:?}", stream.model()?.label(class));
/// }
/// stream.start(Model::from_bytes(update)?)?;
/// # Ok::<(), spinney_runtime::Error>(())
/// ```
#[derive(Debug)]
#[repr(C)] // What a push reads comes first: Thumb reaches only that in one instruction.
pub struct OwnedStream<M, const N: usize, const BASELINE: usize = 0> {
    running: Option<Running<'static, M>>,
    /// The words of a baseline's moves that are in `baseline`, or 0 for none.
    baseline_words: usize,
    baseline: [u32; BASELINE],
    storage: [i16; N],
}

impl<M, const N: usize, const BASELINE: usize> OwnedStream<M, N, BASELINE> {
    /// A stream with no model. In a `static` it takes no flash.
    pub const fn new() -> Self {
        Self { running: None, baseline_words: 0, baseline: [0; BASELINE], storage: [0; N] }
    }

    /// Lets go of the model, so that its flash can be erased.
    pub fn stop(&mut self) {
        (self.running, self.baseline_words) = (None, 0);
    }
}

impl<M, const N: usize, const BASELINE: usize> Default for OwnedStream<M, N, BASELINE> {
    fn default() -> Self {
        Self::new()
    }
}

impl<B: Body<'static>, const N: usize, const BASELINE: usize> OwnedStream<Loaded<'static, B>, N, BASELINE> {
    /// Starts again with this model, and without the last one's baseline. After a refusal it goes on as it was.
    #[inline]
    pub fn start(&mut self, model: Loaded<'static, B>) -> Result<(), Error> {
        (self.running, self.baseline_words) = (Some(Running::new(model, &mut self.storage)?), 0);
        Ok(())
    }

    /// Judges windows by a copy of this baseline from now on. It refuses one that is damaged, another model's or
    /// too long for `BASELINE`, and then goes on as it was.
    pub fn use_baseline(&mut self, baseline: &[u32]) -> Result<(), Error> {
        let words = self.model()?.moves_in(baseline)?.as_flattened();
        let room = self.baseline.get_mut(..words.len()).ok_or(Error::Storage)?;
        room.iter_mut().zip(words).for_each(|(place, &word)| *place = word);
        self.baseline_words = words.len();
        Ok(())
    }

    /// As [`Stream::push`](crate::Stream::push).
    #[inline(always)]
    pub fn push<S: Sample>(&mut self, sample: &[S]) -> Result<Option<usize>, Error> {
        Loaded::<B>::takes::<S>();
        let (running, moves) =
            (self.running.as_mut().ok_or(Error::NotStarted)?, moves(&self.baseline, self.baseline_words));
        // SAFETY: `start` checked the storage.
        unsafe { running.push(&mut self.storage, sample, moves) }
    }

    /// As [`Stream::push_regress`](crate::Stream::push_regress).
    #[inline(always)]
    pub fn push_regress<S: Sample>(&mut self, sample: &[S]) -> Result<Option<f32>, Error> {
        Loaded::<B>::takes::<S>();
        let (running, moves) =
            (self.running.as_mut().ok_or(Error::NotStarted)?, moves(&self.baseline, self.baseline_words));
        // SAFETY: `start` checked the storage.
        unsafe { running.push_regress(&mut self.storage, sample, moves) }
    }

    /// As [`Stream::push_block`](crate::Stream::push_block).
    #[inline(always)]
    pub fn push_block<S: Sample>(&mut self, values: &mut &[S]) -> Result<Option<usize>, Error> {
        Loaded::<B>::takes::<S>();
        let (running, moves) =
            (self.running.as_mut().ok_or(Error::NotStarted)?, moves(&self.baseline, self.baseline_words));
        // SAFETY: `start` checked the storage.
        unsafe { running.push_block(&mut self.storage, values, moves) }
    }

    /// As [`Stream::push_block_regress`](crate::Stream::push_block_regress).
    #[inline(always)]
    pub fn push_block_regress<S: Sample>(&mut self, values: &mut &[S]) -> Result<Option<f32>, Error> {
        Loaded::<B>::takes::<S>();
        let (running, moves) =
            (self.running.as_mut().ok_or(Error::NotStarted)?, moves(&self.baseline, self.baseline_words));
        // SAFETY: `start` checked the storage.
        unsafe { running.push_block_regress(&mut self.storage, values, moves) }
    }

    /// Forgets all samples and votes, and keeps the baseline.
    pub fn reset(&mut self) {
        self.running.iter_mut().for_each(|running| running.reset(&mut self.storage));
    }

    /// The features of the last complete window, which are none without a model.
    pub fn features(&self) -> &[i16] {
        // SAFETY: `start` checked the storage.
        self.running.as_ref().map_or(&[], |running| unsafe { running.window.row(&self.storage) })
    }

    /// How strange the last complete window is, by the baseline if there is one.
    pub fn examine(&self) -> Result<Finding, Error> {
        let model = self.model()?;
        model.examine_by(self.features(), moves(&self.baseline, self.baseline_words).unwrap_or(model.moves))
    }

    /// The model, for its labels and to learn a baseline with.
    pub fn model(&self) -> Result<&Loaded<'static, B>, Error> {
        self.running.as_ref().map(|running| &running.model).ok_or(Error::NotStarted)
    }

    /// As [`Stream::replay`](crate::Stream::replay). The vectors are the model's own, so the baseline plays no part.
    pub fn replay(&mut self, vectors: &[u8]) -> Result<usize, Error> {
        // SAFETY: `start` checked the storage.
        unsafe { self.running.as_mut().ok_or(Error::NotStarted)?.replay(&mut self.storage, vectors) }
    }
}

#[inline(always)]
fn moves(baseline: &[u32], words: usize) -> Option<&Moves> {
    baseline.get(..words).filter(|words| !words.is_empty()).map(|words| words.as_chunks().0)
}
