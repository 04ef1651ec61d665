//! Takes pairs of a window model's blob and its vectors. For each it prints a line with the type and the
//! instructions of each hop, and then the `Result` of replaying them.

#![no_std]
#![no_main]

use core::hint::black_box;

use spinney_device::meter::Counter;
use spinney_device::{parts, println};
use spinney_runtime::window::StreamVectors;
use spinney_runtime::{Error, Model, Row, Sample, Storage, Stream};

spinney_device::entry!(main);

fn main() {
    static mut STORAGE: Storage<6144> = Storage::new();
    // SAFETY: `main` runs once, and nothing else names the storage.
    let storage = unsafe { (&raw mut STORAGE).as_mut() }.expect("a static has an address");
    let (mut parts, counter) = (parts(), Counter::calibrate());
    while let (Some(blob), Some(vectors)) = (parts.next(), parts.next()) {
        let stream = Model::from_bytes(blob).and_then(|model| model.stream(storage));
        println!("{:?}", stream.and_then(|mut stream| run(&mut stream, vectors, counter)));
    }
}

fn run<'a>(stream: &mut Stream<'a, Model<'a>>, vectors: &[u8], counter: Counter) -> Result<usize, Error> {
    let passed = stream.replay(vectors)?;
    for recorded in StreamVectors::from_bytes(vectors)? {
        match recorded.samples {
            Row::Floats(samples) => measure("f32", stream, samples, counter)?,
            Row::Integers(samples) => measure("i16", stream, samples, counter)?,
        }
    }
    Ok(passed)
}

fn measure<'a, S: Sample>(
    what: &str,
    stream: &mut Stream<'a, Model<'a>>,
    samples: &[S],
    counter: Counter,
) -> Result<(), Error> {
    let (plan, regresses) = (stream.model().plan()?, stream.model().classes() == 0);
    let channels = plan.exponents.len();
    stream.reset();
    let mut push_all = |samples: &[S]| {
        for sample in samples.chunks(channels) {
            if regresses {
                black_box(stream.push_regress(sample).is_ok());
            } else {
                black_box(stream.push(sample).is_ok());
            }
        }
    };
    let Some((first, rest)) = samples.split_at_checked(usize::from(plan.length) * channels) else {
        return Ok(());
    };
    push_all(first);
    for hop in rest.chunks_exact(usize::from(plan.hop) * channels) {
        println!("{what} {}", counter.instructions(&mut || push_all(hop)));
    }
    Ok(())
}
