//! Any blob is refused, or predicts a class that exists.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let blob = spinney_fuzz::reframed(bytes);
    let Ok(model) = spinney_runtime::Model::from_bytes(&blob) else { return };
    let integers: Vec<i16> =
        bytes.iter().cycle().take(model.features()).map(|&byte| i16::from(byte as i8) * 3).collect();
    let floats: Vec<f32> =
        integers.iter().map(|&value| if value == 3 { f32::NAN } else { f32::from(value) / 2.0 }).collect();
    let classes =
        [model.classify(&integers), model.classify(&floats), model.probabilities(&floats, &mut [0.0; 256])];
    for class in classes.into_iter().flatten() {
        assert!(class < model.classes());
        let _ = model.label(class);
    }
    let _ = (model.regress(&integers), model.regress(&floats));

    let mut storage = [0; 2048];
    let (Ok(plan), Ok(mut stream)) = (model.plan(), model.stream_in(&mut storage)) else { return };
    let mut samples = bytes.iter().cycle().map(|&byte| i16::from(byte as i8) << 8);
    for _ in 0..=plan.length {
        let sample: Vec<_> = samples.by_ref().take(plan.exponents.len()).collect();
        assert!(stream.push(&sample).ok().flatten().is_none_or(|class| class < model.classes()));
    }
});
