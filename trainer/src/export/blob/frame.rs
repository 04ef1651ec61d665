//! The frame that models and test vectors share: magic, length, postcard contents, checksum.

use std::ops::Deref;

use serde::Serialize;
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

/// Frames a header that ends in padding and then a body of whole words.
pub(crate) fn seal<H: Serialize>(
    magic: [u8; 4],
    with_padding: impl Fn(&'static [u8]) -> H,
) -> Result<Aligned> {
    let too_large = || Error::Model("the file would be larger than the limit of 4 GiB".into());
    let unpadded =
        postcard::serialize_with_flavor(&with_padding(&[]), postcard::ser_flavors::Size::default());
    let unpadded: usize = unpadded.map_err(|_| too_large())?;
    let padded = unpadded.next_multiple_of(4);
    let length = u32::try_from(padded + 12).map_err(|_| too_large())?;
    let start = [magic, length.to_le_bytes()].concat();
    let mut bytes =
        postcard::to_io(&with_padding(&[0; 3][..padded - unpadded]), start).map_err(|_| too_large())?;
    bytes.extend(crc32(&bytes).to_le_bytes());
    Ok(bytes.as_slice().into())
}
