//! Any table is refused, or gives columns of one length that can be read again for predicting.
#![no_main]

use spinney_trainer::data::table::{Format, Roles, Table};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Ok(table) = Table::from_bytes("table.csv", bytes, &Format::default()) else { return };
    let Ok(data) = table.dataset(&Roles { target: "target".into(), ..Roles::default() }) else { return };
    assert!(data.value.columns.iter().all(|column| column.len() == data.value.rows()));
    if let Ok(columns) = table.columns_for(&data.value.features) {
        assert!(columns.value.iter().all(|column| column.len() == table.rows()));
    }
});
