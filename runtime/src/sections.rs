//! The sections that follow the body in a blob of version 2.

use crate::Error;

/// The kinds of section. `docs/blob.md` gives their contents.
pub mod tag {
    /// How samples become a row.
    pub const WINDOW: u8 = 1;
    /// Scales that are no powers of two, and whether samples may be counts.
    pub const SCALES: u8 = 2;
    /// Sentinels and sets of categories.
    pub const INPUTS: u8 = 3;
    /// The sample rate, which no answer depends on.
    pub const RATE: u8 = 4;
    /// The familiar region.
    pub const REGION: u8 = 5;
    /// How decisions become events.
    pub const EVENTS: u8 = 6;
    /// How a window is cut into frames.
    pub const FRAMES: u8 = 7;
    /// What a baseline aims at, which no answer without one depends on.
    pub const LEARNING: u8 = 8;
    /// The highest tag that this runtime knows.
    pub const LAST: u8 = LEARNING;
    /// Added to the tag of a section that a reader must not skip.
    pub const REQUIRED: u8 = 0x80;
}

/// Sections one after another. Each starts with a word: its tag, and above that its length in words.
#[derive(Clone, Copy, Debug, Default)]
pub struct Sections<'a>(pub &'a [u32]);

impl<'a> Sections<'a> {
    #[inline(always)]
    fn take(&mut self) -> Option<(u8, &'a [u32])> {
        let (&head, rest) = self.0.split_first()?;
        let contents;
        (contents, self.0) = rest.split_at_checked((head >> 8).try_into().ok()?)?;
        Some((head as u8, contents))
    }

    /// Refuses a section that is cut short, or that is required and newer than this runtime.
    #[inline(always)]
    pub(crate) fn check(mut self) -> Result<(), Error> {
        while !self.0.is_empty() {
            if self.take().ok_or(Error::Malformed)?.0 > tag::REQUIRED + tag::LAST {
                return Err(Error::Version);
            }
        }
        Ok(())
    }

    /// The contents of the first section of a kind, which are empty if there is none.
    #[inline(never)]
    pub fn get(mut self, wanted: u8) -> &'a [u32] {
        while let Some((found, contents)) = self.take() {
            if found & !tag::REQUIRED == wanted {
                return contents;
            }
        }
        &[]
    }
}
