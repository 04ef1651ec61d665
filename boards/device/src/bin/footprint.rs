//! Nothing but calls into the runtime, on inputs that the compiler cannot see. It is linked, and never run.
//!
//! The options `alias`, `call` and `sample` choose the calls, and each may be given several times.

#![no_std]
#![no_main]

use core::hint::black_box;

use spinney_runtime::{Body, Error, FixedTrees, Linear, Loaded, Model, PackedTrees, Sample, Trees};

/// Nothing defines the function that this calls, so the program links only if no path leads here.
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn this_program_can_panic() -> !;
    }
    this_program_can_panic()
}

#[unsafe(no_mangle)]
extern "C" fn _start() {
    if cfg!(alias = "Model") {
        call(Model::from_bytes(black_box(&[])));
    }
    if cfg!(alias = "Trees") {
        call(Trees::from_bytes(black_box(&[])));
    }
    if cfg!(alias = "FixedTrees") {
        call(FixedTrees::from_bytes(black_box(&[])));
    }
    if cfg!(alias = "PackedTrees") {
        call(PackedTrees::from_bytes(black_box(&[])));
    }
    if cfg!(alias = "Linear") {
        call(Linear::from_bytes(black_box(&[])));
    }
}

fn call<'a, B: Body<'a> + Copy>(loaded: Result<Loaded<'a, B>, Error>) {
    let Ok(model) = loaded.and_then(|model| model.require_fingerprint(black_box(0))) else { return };
    if cfg!(sample = "f32") {
        predict::<B, f32>(&model);
    }
    if cfg!(sample = "i16") {
        predict::<B, i16>(&model);
    }
    if cfg!(call = "label") {
        black_box(model.label(black_box(0)));
    }
    if cfg!(call = "replay") {
        black_box(&model.replay(black_box(&[])));
    }
    if cfg!(call = "replay_streams") {
        black_box(&model.stream_in(black_box(&mut [])).and_then(|mut stream| stream.replay(black_box(&[]))));
    }
    if cfg!(call = "unwrap") {
        black_box(model.label(black_box(0)).unwrap());
    }
}

fn predict<'a, B: Body<'a> + Copy, S: Sample>(model: &Loaded<'a, B>) {
    let row: &[S] = black_box(&[]);
    if cfg!(call = "classify") {
        black_box(&model.classify(row));
    }
    if cfg!(call = "classify_in") {
        black_box(&model.classify_in(row, black_box(&mut [])));
    }
    if cfg!(call = "probabilities") {
        black_box(&model.probabilities(row, black_box(&mut [])));
    }
    if cfg!(call = "regress") {
        black_box(&model.regress(row));
    }
    if cfg!(any(call = "push", call = "push_regress"))
        && let Ok(stream) = &mut model.stream_in(black_box(&mut []))
    {
        if cfg!(call = "push") {
            black_box(&black_box(&mut *stream).push(row));
        }
        if cfg!(call = "push_regress") {
            black_box(&black_box(stream).push_regress(row));
        }
    }
}
