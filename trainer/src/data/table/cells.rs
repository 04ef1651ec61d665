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
        if self.text.capacity() - self.text.len() < cell.len() || self.ends.capacity() == self.ends.len() {
            self.try_reserve(1, cell.len())?;
        }
        self.push(cell);
        Ok(())
    }

    /// Makes room for so many more cells, of so many bytes in all.
    pub fn try_reserve(&mut self, cells: usize, bytes: usize) -> Result<(), TryReserveError> {
        self.text.try_reserve(bytes)?;
        self.ends.try_reserve(cells)
    }

    pub fn try_append(&mut self, other: Self) -> Result<(), TryReserveError> {
        if self.ends.is_empty() {
            *self = other;
            return Ok(());
        }
        self.try_reserve(other.len(), other.text.len())?;
        let start = self.text.len() as u32;
        self.text.push_str(&other.text);
        self.ends.extend(other.ends.iter().map(|end| start + end));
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
        let mut start = 0;
        self.ends
            .iter()
            .map(move |&end| &self.text[std::mem::replace(&mut start, end as usize)..end as usize])
    }

    /// The number of cells up to the last that is not empty.
    pub fn extent(&self) -> usize {
        (0..self.len()).rfind(|&index| !self.get(index).is_empty()).map_or(0, |last| last + 1)
    }

    /// Whether any cell holds this ASCII character.
    pub fn contains(&self, character: u8) -> bool {
        memchr::memchr(character, self.text.as_bytes()).is_some()
    }
}

impl<'a> FromIterator<&'a str> for Cells {
    fn from_iter<I: IntoIterator<Item = &'a str>>(texts: I) -> Self {
        let mut cells = Self::default();
        texts.into_iter().for_each(|text| cells.push(text));
        cells
    }
}
