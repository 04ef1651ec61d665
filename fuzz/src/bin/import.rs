//! Any ONNX, XGBoost or LightGBM file is refused, or gives a usable model.
#![no_main]

use spinney_trainer::import::Imported;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(model) = Imported::from_bytes(bytes).and_then(|imported| imported.round("target")) {
        spinney_fuzz::assert_usable(&model);
    }
});
