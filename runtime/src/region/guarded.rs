//! A loaded model's calls for its familiar region.

use super::{Blame, Finding, Learning, Moves, Region};
use crate::body::{Links, Scorer, Unchecked, Work, require};
use crate::cast::recast;
use crate::format::{MAX_CLASSES, crc32, flag, output, tag};
use crate::inputs::Inputs;
use crate::{Body, Error, Loaded, Sample};

/// A body that may have a familiar region beside it. Other bodies link none of this code.
#[derive(Clone, Copy, Debug)]
pub struct Guarded<'a, B> {
    body: B,
    region: Option<Region<'a>>,
}

impl<B: Links> Links for Guarded<'_, B> {
    const REGIONS: bool = true;
    const CHOICE: bool = B::CHOICE;
    const WINDOWS: bool = B::WINDOWS;
    const FRAMES: u8 = B::FRAMES;
    const RULES: bool = B::RULES;
    const FLOATS: bool = B::FLOATS;
}

impl<'a, B: Scorer<'a>> Scorer<'a> for Guarded<'a, B> {
    #[inline(always)]
    fn reads(layout: u8) -> bool {
        B::reads(layout)
    }

    #[inline(always)]
    fn load(blob: Unchecked<'a>) -> Option<Self> {
        let (header, mut region) = (blob.header, None);
        if header.flags & flag::GUARDED != 0 {
            let has_extra = header.flags & flag::EXTRA_CLASS != 0;
            require(
                !has_extra || header.output != output::VALUE && usize::from(header.scores) < MAX_CLASSES,
            )?;
            region = Some(Region::new(blob.sections.get(tag::REGION), blob.inputs)?);
        }
        Some(Self { body: B::load(blob)?, region })
    }

    #[inline(always)]
    fn region(&self) -> Option<&Region<'a>> {
        self.region.as_ref()
    }

    #[inline(always)]
    unsafe fn add<L: Links, S: Sample>(&self, work: Work<'_, S>) -> Option<()> {
        // SAFETY: the caller's promise is passed on.
        unsafe { self.body.add::<L, S>(work) }
    }
}

/// The calls for a model that was trained with `--anomaly` or `--unknown`.
impl<'a, B: Body<'a>> Loaded<'a, B> {
    /// How strange a row is, and which feature is furthest out.
    ///
    /// ```no_run
    /// # use spinney_runtime::Detector;
    /// # let blob = &[];
    /// let finding = Detector::from_bytes(blob)?.examine(&[71.5_f32, 900.0])?;
    /// if finding.is_anomaly() {
    ///     println!("feature {} is furthest out", finding.cause);
    /// }
    /// # Ok::<(), spinney_runtime::Error>(())
    /// ```
    pub fn examine<S: Sample>(&self, row: &[S]) -> Result<Finding, Error> {
        Self::takes::<S>();
        self.examine_by(row, self.moves)
    }

    /// The level that [`examine`](Self::examine) takes its cause from, for the trainer to put into words.
    #[doc(hidden)]
    pub fn blame<S: Sample>(&self, row: &[S]) -> Result<Blame, Error> {
        Ok(self.region()?.blame(self.inputs(row)?, self.moves).1)
    }

    /// The number of words in this model's baseline.
    pub fn baseline_words(&self) -> Result<usize, Error> {
        Ok(self.region()?.baseline_words())
    }

    /// Makes the front of `baseline` a record that has seen nothing.
    pub fn start_baseline(&self, baseline: &mut [u32]) -> Result<(), Error> {
        self.region()?.start_baseline(self.region_checksum(), baseline)
    }

    /// Adds a row of normal running to a baseline, which is whole after every call.
    ///
    /// ```no_run
    /// # use spinney_runtime::Detector;
    /// # let (blob, normal_rows) = (&[], [[0_i16; 2]]);
    /// let (model, mut baseline) = (Detector::from_bytes(blob)?, [0; 512]);
    /// model.start_baseline(&mut baseline)?;
    /// for row in normal_rows {
    ///     model.learn(&row, &mut baseline)?;
    /// }
    /// assert_eq!(model.rows_wanted(&baseline)?, 0);
    /// let model = model.with_baseline(&baseline)?;
    /// # Ok::<(), spinney_runtime::Error>(())
    /// ```
    pub fn learn<S: Sample>(&self, row: &[S], baseline: &mut [u32]) -> Result<(), Error> {
        Self::takes::<S>();
        self.region()?.learn(self.region_checksum(), self.learning(), self.inputs(row)?, baseline)
    }

    /// How many more rows or windows a baseline has to [`learn`](Self::learn) from. At 0 it has seen enough.
    pub fn rows_wanted(&self, baseline: &[u32]) -> Result<u32, Error> {
        self.region()?.rows_wanted(self.region_checksum(), self.learning(), baseline)
    }

    /// The same model, judging rows by a baseline. It refuses one that is damaged or another model's.
    #[inline]
    pub fn with_baseline(mut self, baseline: &'a [u32]) -> Result<Self, Error> {
        self.moves = self.moves_in(baseline)?;
        Ok(self)
    }

    pub(crate) fn moves_in<'b>(&self, baseline: &'b [u32]) -> Result<&'b Moves, Error> {
        self.region()?.moves_in(self.region_checksum(), baseline)
    }

    pub(crate) fn examine_by<S: Sample>(&self, row: &[S], moves: &Moves) -> Result<Finding, Error> {
        Ok(self.region()?.examine(self.inputs(row)?, moves))
    }

    #[inline(always)]
    fn region(&self) -> Result<&Region<'a>, Error> {
        self.body.region().ok_or(Error::NoRegion)
    }

    fn learning(&self) -> Learning {
        self.sections.get(tag::LEARNING).first().map_or(Learning::USUAL, |&word| Learning(word))
    }

    fn region_checksum(&self) -> u32 {
        crc32(recast(self.sections.get(tag::REGION)))
    }
}

impl Region<'_> {
    /// [`Region::is_strange`], as a function of its own so that its stack and the body's do not add up.
    #[inline(never)]
    pub(crate) fn strange<L: Links, S: Sample>(&self, row: &Inputs<'_, S>, moves: &Moves) -> bool {
        self.is_strange(row.for_type::<L>(), moves)
    }
}
