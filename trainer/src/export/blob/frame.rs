//! The frame that models and test vectors share: magic, length, postcard contents, checksum.

use std::ops::Deref;

use spinney_runtime::format::crc32;

use crate::{Error, Result};

/// Bytes that start at a multiple of four, as the runtime needs them to.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Aligned {
    words: Vec<u32>,
    length: usize,
}

impl From<&[u8]> for Aligned {
    fn from(bytes: &[u8]) -> Self {
        let mut words = vec![0; bytes.len().div_ceil(4)];
        bytemuck::cast_slice_mut(&mut words)[..bytes.len()].copy_from_slice(bytes);
        Self { words, length: bytes.len() }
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
    let too_large = || Error::model("the file would be larger than the limit of 4 GiB".into());
    // Padding can lengthen the varint that counts it, so try each amount.
    let contents = (0..8).filter_map(|padding| padded(padding).ok()).find(|contents| contents.len() % 4 == 0);
    let contents = contents.ok_or_else(too_large)?;
    let length = u32::try_from(contents.len() + 12).map_err(|_| too_large())?;
    let mut bytes = [&magic[..], &[version], &length.to_le_bytes(), &contents].concat();
    bytes.extend(crc32(&bytes).to_le_bytes());
    Ok(bytes.as_slice().into())
}
