//! What the fuzz targets share. `docs/architecture.md` says how to run them.

use spinney_runtime::format::crc32;
use spinney_trainer::Model;
use spinney_trainer::export::Optimize;
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::inspect::Inspection;

/// The bytes with their length and checksum made right, which a fuzzer would never manage.
pub fn reframed(bytes: &[u8]) -> Aligned {
    let mut bytes = bytes.to_vec();
    bytes.resize(bytes.len().max(12), 0);
    let length = bytes.len() as u32;
    bytes[4..8].copy_from_slice(&length.to_le_bytes());
    bytes.truncate(bytes.len() - 4);
    bytes.extend(crc32(&bytes).to_le_bytes());
    bytes.as_slice().into()
}

/// A model that was accepted must export, load, and give the same answers in both layouts.
pub fn assert_usable(model: &Model) {
    let rows = Rows::choose(model, &vectors::Options { count: 4, rows: Vec::new() }).unwrap();
    let vectors = vectors::encode(model, &rows).unwrap();
    let packed = blob::encode(model, Optimize::Size).unwrap();
    assert_eq!(spinney_runtime::Model::from_bytes(&packed).unwrap().replay(&vectors), Ok(4));
    assert!(!Inspection::new(model).unwrap().to_string().is_empty());
}
