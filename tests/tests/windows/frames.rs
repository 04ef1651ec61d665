//! Frames and the features of motion against their definitions in `f64`, within the bounds that docs/convolution.md states.

use std::f64::consts::TAU;

use rand::RngExt;
use spinney_tests::windowed::{bare_window, full_window};
use spinney_trainer::model::window::{Channel, FrameKind, Frames, Motion, Statistic, Window};
use spinney_trainer::support::random;

use crate::features::mean;

/// The row of each window of these samples.
fn rows<const N: usize>(window: &Window, samples: &[[i16; N]]) -> Vec<Vec<i16>> {
    window.with_plan(1, |plan| {
        let mut storage = vec![0; plan.storage()];
        let mut stream =
            spinney_runtime::window::Window::new(plan, Default::default(), &mut storage).unwrap();
        samples
            .iter()
            .filter_map(
                |sample| if stream.push(sample).unwrap() { Some(stream.measure().to_vec()) } else { None },
            )
            .collect()
    })
}

/// The feature of a channel's window, and how far the runtime's may be from it.
fn expected(motion: Motion, x: &[f64], size: usize) -> (f64, f64) {
    let frames: Vec<_> = x.rchunks_exact(size).rev().collect();
    let means: Vec<_> = frames.iter().map(|frame| mean(frame.iter().copied())).collect();
    let level = mean(means.iter().copied());
    let swing = mean(means.iter().map(|mean| (mean - level).abs())) + 0.5;
    let step = |frame: &[f64]| {
        256.0 * ((mean(frame.windows(2).map(|pair| (pair[1] - pair[0]).abs())) + 0.5) / swing).log2()
    };
    // A frame's mean is a whole count, and that of a long frame is up to a 128th off.
    let slack = 0.5 + means.iter().fold(0.0, |most, mean| mean.abs().max(most)) * size as f64 / 65536.0;
    let of_a_logarithm = 20.0 + 256.0 * (1.0 + 2.0 * slack / swing).log2();
    match motion {
        Motion::Level => (level, 1.0 + slack),
        Motion::Swing => (256.0 * swing.log2(), of_a_logarithm),
        Motion::Step => (mean(frames.iter().map(|frame| step(frame))), of_a_logarithm + 20.0),
        Motion::FrameStep { index } => (step(frames[usize::from(index)]), of_a_logarithm + 20.0),
        Motion::FrameMean { index } => {
            let swings = (means[usize::from(index)] - level) / swing;
            (
                256.0 * swings,
                2.0 + means.len() as f64 / 64.0
                    + 256.0 * (1.0 + swings.abs()) * 2.0 * slack / swing
                    + swings.abs(),
            )
        }
    }
}

fn check(what: &str, mut signal: impl FnMut(usize, usize) -> f64) {
    // Streams that keep frames, with hops on both sides of the window, and streams that make them anew.
    for [length, hop, size] in
        [[8, 2, 2], [128, 64, 8], [60, 75, 5], [50, 7, 3], [256, 30, 2], [4096, 2048, 128]]
    {
        let channels = vec![Channel::new("x", 1.0), Channel::new("y", 1.0)];
        let window = bare_window(channels, length, hop)
            .in_frames(Some(Frames { kind: FrameKind::Motion, samples: size }));
        let [length, hop, size] = [length, hop, size].map(usize::from);
        let samples: Vec<_> =
            (0..length + 2 * hop).map(|time| [0, 1].map(|channel| signal(time, channel) as i16)).collect();
        let rows = rows(&window, &samples);
        assert_eq!(rows.len(), 3);
        for (row, span) in rows.iter().zip(samples.windows(length).step_by(hop)) {
            let channels = [0, 1]
                .map(|channel| span.iter().map(|sample| f64::from(sample[channel])).collect::<Vec<_>>());
            for (measure, &found) in window.measures.iter().zip(row) {
                let Statistic::Motion(motion) = measure.statistic else { panic!("{measure:?}") };
                let (value, bound) = expected(motion, &channels[usize::from(measure.channel)], size);
                assert!(
                    (f64::from(found) - value).abs() <= bound,
                    "{what} of {length}, {measure:?}: {found}, not {value}"
                );
            }
        }
    }
}

#[test]
fn motion_from_near_silence_to_full_scale() {
    let mut random = random::stream(0, "frames", 0);
    for size in [0.0, 1.5, 4.0, 60.0, 900.0, 32767.0] {
        let offset = random.random_range(-1.0..1.0) * (32767.0 - size);
        check("noise", |_, _| offset + size * random.random_range(-1.0..1.0));
        for cycles in [1.0 / 2000.0, 1.0 / 97.0, 0.113] {
            check("a tone", |time, channel| size * (TAU * cycles * time as f64 + channel as f64).sin());
        }
    }
    let rail = |high: bool| if high { 32767.0 } else { -32768.0 };
    check("the rails", |_, channel| rail(channel == 1));
    check("one spike", |time, _| rail(time == 7));
    for half_period in [1, 8, 128, 2048] {
        check("a square wave", |time, channel| rail((time / half_period % 2 == 0) == (channel == 1)));
    }
}

#[test]
fn features_on_means_are_those_of_the_slower_signal() {
    let mut random = random::stream(0, "means", 0);
    // The second window has a sample that fills no frame, and so makes its frames anew.
    for [size, spare] in [[4, 0], [2, 1]] {
        let slow = full_window(32, 8, 1);
        let frames = Some(Frames { kind: FrameKind::Means, samples: size });
        let fast = Window { length: 32 * size + spare, hop: 8 * size, frames, ..slow.clone() };
        let samples: Vec<_> =
            (0..200 * size).map(|_| [(); 3].map(|()| random.random_range(-9000..9000_i16))).collect();
        let of_frame = |frame: &[[i16; 3]]| {
            [0, 1, 2]
                .map(|channel| (mean(frame.iter().map(|sample| sample[channel].into())) + 0.5).floor() as i16)
        };
        let means: Vec<_> = samples[spare.into()..].chunks_exact(size.into()).map(of_frame).collect();
        assert_eq!(rows(&fast, &samples), rows(&slow, &means));
    }
}
