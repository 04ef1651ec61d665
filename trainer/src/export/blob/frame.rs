//! The frame that models and test vectors share: magic, length, postcard contents, checksum.

use std::ops::Deref;

use crate::{Error, Result};

/// Bytes that start at a multiple of four, as the runtime needs them to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aligned {
    words: Vec<u32>,
    length: usize,
}

impl Aligned {
    fn joined(parts: &[&[u8]]) -> Self {
        let length = parts.iter().map(|part| part.len()).sum::<usize>();
        let mut words = vec![0; length.div_ceil(4)];
        let mut rest: &mut [u8] = bytemuck::cast_slice_mut(&mut words);
        for part in parts {
            rest.split_off_mut(..part.len()).expect("the words hold all parts").copy_from_slice(part);
        }
        Self { words, length }
    }
}

impl From<&[u8]> for Aligned {
    fn from(bytes: &[u8]) -> Self {
        Self::joined(&[bytes])
    }
}

impl Deref for Aligned {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &bytemuck::cast_slice(&self.words)[..self.length]
    }
}

/// Frames contents that end in a body of whole words. `padded` gives them with that many zeros before the body.
pub(crate) fn seal(
    magic: [u8; 3],
    version: u8,
    padded: impl Fn(usize) -> postcard::Result<Vec<u8>>,
) -> Result<Aligned> {
    seal_with(magic, version, padded, &[])
}

/// [`seal`] for contents that go on with `words`, which are copied only once.
pub(super) fn seal_with(
    magic: [u8; 3],
    version: u8,
    padded: impl Fn(usize) -> postcard::Result<Vec<u8>>,
    words: &[u8],
) -> Result<Aligned> {
    let (contents, length) = fitting(padded, words.len())?;
    let mut sealed = Aligned::joined(&[&magic, &[version], &length.to_le_bytes(), &contents, words, &[0; 4]]);
    if let Some((checksum, before)) = sealed.words.split_last_mut() {
        *checksum = crc32fast::hash(bytemuck::cast_slice(before)).to_le();
    }
    Ok(sealed)
}

/// The contents with the padding that they need, and the frame's length with so many `more` bytes of whole words.
pub(super) fn fitting(
    padded: impl Fn(usize) -> postcard::Result<Vec<u8>>,
    more: usize,
) -> Result<(Vec<u8>, u32)> {
    // Padding can lengthen the varint that counts it, so try each amount.
    let contents = (0..8).filter_map(|padding| padded(padding).ok()).find(|contents| contents.len() % 4 == 0);
    let with_length =
        |contents: Vec<u8>| u32::try_from(contents.len() + more + 12).ok().map(|length| (contents, length));
    contents
        .and_then(with_length)
        .ok_or_else(|| Error::model("the file would be larger than the limit of 4 GiB".into()))
}
