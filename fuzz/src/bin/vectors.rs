//! Any file of vectors is refused, or has all of its cases replayed.
#![no_main]

use spinney_runtime::{Model, Vectors, include_model};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let vectors = spinney_fuzz::reframed(bytes);
    let model = Model::from_bytes(include_model!("../../../firmware-example/model.bin")).unwrap();
    if let Ok(passed) = model.replay(&vectors) {
        assert_eq!(passed, Vectors::from_bytes(&vectors).unwrap().count());
    }
    let model = Model::from_bytes(include_model!("../../../firmware-example/stream.bin")).unwrap();
    let _ = model.stream_in(&mut [0; 512]).unwrap().replay(&vectors);
});
