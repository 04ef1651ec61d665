//! Takes pairs of a blob and its vectors, and prints a line for each: the `Result` of replaying them.

#![no_std]
#![no_main]

use core::hint::black_box;

use spinney_device::{parts, println};
use spinney_runtime::{Error, Model, Row, STACK_CLASSES, Sample, Vectors};

spinney_device::entry!(main);

fn main() {
    let mut parts = parts();
    let mut offset = 0;
    let trial: fn(&[u8], &[u8]) -> _ = match parts.next().expect("the first part names the trial") {
        b"Plain" => replay,
        &[b'O', .., digit, b')'] => {
            offset = usize::from(digit - b'0');
            replay
        }
        b"Forged" => survive,
        #[cfg(target_abi = "eabihf")]
        b"FlushToZero" => {
            spinney_device::flush_subnormals();
            replay
        }
        _ => panic!("this core has no such trial"),
    };
    while let (Some(blob), Some(vectors)) = (parts.next(), parts.next()) {
        println!("{:?}", trial(&blob[offset..], vectors));
    }
}

fn replay(blob: &[u8], vectors: &[u8]) -> Result<usize, Error> {
    let model = Model::from_bytes(blob)?;
    let passed = model.replay(vectors)?;
    // `replay` serves any number of classes, and so never calls `classify`.
    if (1..=STACK_CLASSES).contains(&model.classes()) {
        for (number, case) in (0..).zip(Vectors::from_bytes(vectors)?) {
            let class = match case.row {
                Row::Floats(row) => model.classify(row)?,
                Row::Integers(row) => model.classify(row)?,
            };
            if class != case.answer as usize {
                return Err(Error::Mismatch { case: number });
            }
        }
    }
    Ok(passed)
}

/// Makes every call on every row, whatever the answers.
fn survive(blob: &[u8], vectors: &[u8]) -> Result<usize, Error> {
    fn call_all<S: Sample>(model: &Model, row: &[S]) {
        for class in [model.classify(row), model.probabilities(row, &mut [0.0; 256])].into_iter().flatten() {
            assert!(class < model.classes());
            black_box(model.label(class));
        }
        black_box(model.regress(row).ok());
    }
    let (model, mut rows) = (Model::from_bytes(blob)?, 0);
    for case in Vectors::from_bytes(vectors)? {
        match case.row {
            Row::Floats(row) => call_all(&model, row),
            Row::Integers(row) => call_all(&model, row),
        }
        rows += 1;
    }
    Ok(rows)
}
