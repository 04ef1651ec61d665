//! Takes a blob and vectors, and prints the instructions and the stack of loading, then of each prediction.

#![no_std]
#![no_main]

use core::hint::black_box;

use spinney_device::meter::{self, Counter};
use spinney_device::{parts, println};
use spinney_runtime::format::MAX_CLASSES;
use spinney_runtime::{Body, Error, Linear, Loaded, Row, STACK_CLASSES, Sample, Trees, Vectors};

spinney_device::entry!(main);

fn main() {
    let mut parts = parts();
    let (Some(blob), Some(vectors)) = (parts.next(), parts.next()) else { panic!("the input has two parts") };
    let counter = Counter::calibrate();
    let report = |what: &str, work: &mut dyn FnMut()| {
        println!("{what} {} {}", counter.instructions(work), meter::stack(work));
    };
    let result = match Trees::from_bytes(blob) {
        Err(Error::OtherKind) => measure(|| Linear::from_bytes(black_box(blob)), vectors, &report),
        _ => measure(|| Trees::from_bytes(black_box(blob)), vectors, &report),
    };
    result.expect("the blob and the vectors are sound");
}

type Report<'r> = &'r dyn Fn(&str, &mut dyn FnMut());

fn measure<'a, B: Body<'a>>(
    load: impl Fn() -> Result<Loaded<'a, B>, Error>,
    vectors: &[u8],
    report: Report,
) -> Result<(), Error> {
    report("load", &mut || _ = black_box(&load()));
    let model = load()?;
    for case in Vectors::from_bytes(vectors)? {
        match case.row {
            Row::Floats(row) => predict("f32", &model, row, report),
            Row::Integers(row) => predict("i16", &model, row, report),
        }
    }
    Ok(())
}

fn predict<'a, B: Body<'a>, S: Sample>(what: &str, model: &Loaded<'a, B>, row: &[S], report: Report) {
    match model.classes() {
        0 => report(what, &mut || _ = black_box(model.regress(row))),
        1..=STACK_CLASSES => report(what, &mut || _ = black_box(model.classify(row))),
        _ => {
            let mut scores = [0; MAX_CLASSES];
            report(what, &mut || _ = black_box(model.classify_in(row, &mut scores)));
        }
    }
}
