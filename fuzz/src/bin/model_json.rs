//! Any `model.json` is refused, or is usable.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(model) = spinney_trainer::Model::from_json(bytes) {
        spinney_fuzz::assert_usable(&model);
    }
});
