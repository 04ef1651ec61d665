//! What the fuzz targets share. `docs/architecture.md` says how to run them.

use spinney_runtime::format::crc32;
use spinney_trainer::Model;
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::vectors::{self, Rows};
use spinney_trainer::export::{Optimize, code};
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
    let rows = Rows::choose(model, &vectors::Options { count: Some(4), rows: Vec::new() }).unwrap();
    let vectors = vectors::encode(model, &rows).unwrap();
    let packed = blob::encode(model, Optimize::Size).unwrap();
    let loaded = spinney_runtime::Model::from_bytes(&packed).unwrap();
    match loaded.plan() {
        Ok(plan) => {
            assert!(loaded.stream_in(&mut vec![0; plan.storage()]).unwrap().replay(&vectors).unwrap() >= 4)
        }
        Err(_) => assert_eq!(loaded.replay(&vectors), Ok(4)),
    }
    assert!(code::rust_module(model, Optimize::Speed).unwrap().contains("pub struct Model"));
    assert!(!Inspection::new(model).unwrap().to_string().is_empty());
}

/// Every column has every row, and the breaks lie in order among them.
pub fn assert_whole(table: &spinney_trainer::data::table::Table) {
    let mut columns = table.names().into_iter().filter_map(|name| table.text(&name).ok());
    assert!(columns.all(|cells| cells.len() == table.rows()));
    let bounds = [0].into_iter().chain(table.breaks().map(|(row, _)| row)).chain([table.rows()]);
    assert!(bounds.is_sorted_by(|a, b| a < b));
}
