//! Nothing but calls into the runtime, on inputs that the compiler cannot see. It is linked, and never run.
//!
//! The options `call` and `sample` choose the calls, and each may be given several times. The types that are loaded
//! take the place of the one in `_start`.

#![no_std]
#![no_main]

use core::hint::black_box;

use spinney_runtime::*;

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
    macro_rules! load {
        ($($alias:ty),*) => {$(
            call(<$alias>::from_bytes(black_box(&[])));
        )*};
    }
    load!(Model);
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
    if cfg!(call = "baseline") {
        black_box(&model.start_baseline(black_box(&mut [])));
        black_box(&model.learn::<f32>(black_box(&[]), black_box(&mut [])));
        black_box(
            &model.with_baseline(black_box(&[])).and_then(|model| model.examine::<f32>(black_box(&[]))),
        );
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
    if cfg!(any(call = "push", call = "push_regress", call = "push_block"))
        && let Ok(stream) = &mut model.stream_in(black_box(&mut []))
    {
        if cfg!(call = "push") {
            black_box(&black_box(&mut *stream).push(row));
        }
        if cfg!(call = "push_block") {
            black_box(&black_box(&mut *stream).push_block(&mut &row[..]));
            black_box(&black_box(&mut *stream).push_block_regress(&mut &row[..]));
        }
        if cfg!(call = "push_regress") {
            black_box(&black_box(stream).push_regress(row));
        }
    }
}
