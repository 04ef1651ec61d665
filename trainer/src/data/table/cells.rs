//! Many short texts in one buffer.

use std::collections::TryReserveError;

/// The cells of a row or of a column. They come from one file, so their offsets fit 32 bits.
#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Cells {
    text: String,
    ends: Vec<u32>,
}

impl Cells {
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    #[inline]
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    /// As [`Self::push`], for a list that may outgrow the memory.
    #[inline]
    pub fn try_push(&mut self, cell: &str) -> Result<(), TryReserveError> {
        self.text.try_reserve(cell.len())?;
        self.ends.try_reserve(1)?;
        self.push(cell);
        Ok(())
    }

    pub fn truncate(&mut self, len: usize) {
        self.ends.truncate(len);
        self.text.truncate(self.ends.last().map_or(0, |&end| end as usize));
    }

    /// A cell, which is empty past the end.
    #[inline]
    pub fn get(&self, index: usize) -> &str {
        let Some(&end) = self.ends.get(index) else { return "" };
        let start = index.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.text[start as usize..end as usize]
    }

    pub fn iter(&self) -> impl Iterator<Item = &str> + Clone {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.get(index).is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether any cell holds this character.
    pub fn contains(&self, character: char) -> bool {
        self.text.contains(character)
    }
}
