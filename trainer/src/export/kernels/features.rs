//! A window's features, and the passes over its samples that they share.

use std::collections::BTreeSet;

use spinney_runtime::window::{QUARTER_SINE, SINE, Shared, kind};

use super::routines::{AVERAGE, DIVIDE, IN_DEVIATIONS, LOG, LONG_MULTIPLY, ROOT, TOP_BIT, TRAVEL};
use super::{Kernel, Program};
use crate::export::cost::prices::{cycles, flash, stack};
use crate::model::window::{Measure, Statistic, Window};

static MEASURE: Kernel = Kernel {
    parts: &["arithmetic", "passes", "sines", "band", "spectrum", "features"],
    ..Kernel::entered_by(&["measure", "measure_stream"])
};
static MOMENTS: Kernel = Kernel::entered_by(&["sum_up"]);
static FFT: Kernel = Kernel::entered_by(&["transform"]);

/// Adds a call to the feature's function, which has prices for its flash, its stack and its cycles under one name.
macro_rules! feature {
    ($program:expr, $function:literal, $price:ident) => {{
        static KERNEL: Kernel = Kernel::entered_by(&[$function]);
        $program.call(&KERNEL).pay_once(&[&flash::$price, &stack::$price, &cycles::$price])
    }};
}

pub(super) fn lower(program: &mut Program, window: &Window) {
    let (channels, length) = (window.channels.len(), usize::from(window.length));
    let recipes: Vec<_> = window.measures.iter().map(Measure::recipe).collect();
    let (kinds, summed, scratch) =
        window.with_plan(1, |plan| (plan.kinds(), plan.summed(), plan.scratch() as usize));
    let (room, count, has_fft) =
        (program.sized(4 * scratch), kinds.count_ones() as usize, kinds >> kind::SPECTRUM != 0);
    let spanning = recipes.iter().filter(|recipe| kind::SPANNING >> recipe.kind & 1 != 0);
    let spanned: BTreeSet<_> = spanning.map(|recipe| recipe.channel).collect();
    program
        .call(&MEASURE)
        .table("recipes", &window.recipe_bytes())
        .number("features", recipes.len())
        .number("kinds", kinds)
        .number("summed", summed)
        .number("scratch", scratch)
        .scratch(room)
        .pay_once(&[&flash::MEASURE, &cycles::MEASURE, &stack::MEASURE])
        .pay(&flash::KIND_OF_FEATURE, count)
        .pay(&flash::LOOP_OF_FEATURES, recipes.len() > 1)
        .pay(&flash::CHOICE_OF_KINDS, count > 2)
        .pay(&flash::LOOP_OF_CHANNELS, summed != 0 && channels > 1)
        .pay(&stack::LOOP_OF_FEATURES, recipes.len() > 1)
        .pay(&stack::CHOICE_OF_KINDS, count > 2)
        .pay(&stack::CALL_OF_MOMENTS, summed != 0)
        .pay(&stack::CALL_OF_AN_FFT, has_fft)
        .pay(&flash::CALL_OF_MOMENTS, summed != 0)
        .pay(&flash::CALL_OF_EXTREMES, !spanned.is_empty())
        .pay(&flash::CALL_OF_AN_FFT, has_fft)
        .pay(&cycles::CHANNEL, if summed == 0 { 0 } else { channels })
        .pay(&cycles::CALL_OF_MOMENTS, summed.count_ones() as usize)
        .pay(&cycles::FEATURE, recipes.len())
        .pay(&cycles::FEATURE_AMONG_KINDS, if count > 2 { recipes.len() } else { 0 })
        .pay(&cycles::TEST_FOR_EXTREMES, if spanned.is_empty() { 0 } else { recipes.len() })
        .pay(&cycles::TEST_FOR_AN_FFT, if has_fft { recipes.len() } else { 0 });
    program.within(|program| {
        (0..summed.count_ones()).for_each(|_| moments(program, length));
        let mut shared = Shared::NOTHING;
        for (measure, recipe) in window.measures.iter().zip(&recipes) {
            if shared.needs_extremes(recipe) {
                feature!(program, "extremes", EXTREMES).pay(&cycles::SAMPLE_OF_EXTREMES, length);
            }
            if shared.needs_transform(recipe) {
                fft(program, length, 1 << recipe.segment, recipes.len() > 1);
            }
            lower_feature(program, measure.statistic, window);
        }
    });
}

/// Whether dividing by this takes a division, which is then linked. A compiler that knows a power of two shifts.
fn divides(program: &mut Program, count: usize) -> bool {
    let divides = !(program.build.is_compiled() && count.is_power_of_two());
    program.link_if(divides, &DIVIDE);
    divides
}

fn moments(program: &mut Program, samples: usize) {
    program
        .call(&MOMENTS)
        .pay_once(&[&flash::MOMENTS, &cycles::MOMENTS, &stack::MOMENTS])
        .pay(&flash::UNEVEN_MOMENTS, !samples.is_power_of_two())
        .pay(&cycles::UNEVEN_MOMENTS, !samples.is_power_of_two())
        .pay(&cycles::SAMPLE_OF_MOMENTS, samples);
    program.link(&[&ROOT, &LONG_MULTIPLY]);
}

/// A compiler folds in the sizes of a feature that is not `among_others`.
fn fft(program: &mut Program, length: usize, size: usize, among_others: bool) {
    let (segments, divides) = ((length / size).max(1), divides(program, length));
    program
        .call(&FFT)
        .pay_once(&[&flash::FFT, &cycles::FFT, &stack::FFT])
        .pay(&flash::FFT_OF_ANY_SIZE, among_others)
        .pay(&stack::FFT_OF_ANY_SIZE, among_others)
        .pay(&cycles::DIVISION_OF_AN_FFT, divides)
        .pay(&cycles::SEGMENT_OF_AN_FFT, segments)
        .pay(&cycles::TAPERED_SAMPLE, segments * size.min(length))
        .pay(&cycles::POINT, segments * size)
        .pay(&cycles::BUTTERFLY, segments * size / 2 * size.ilog2() as usize)
        .stored = size_of_val(&QUARTER_SINE).next_multiple_of(4);
    program.link(&[&AVERAGE, &TOP_BIT, &DIVIDE]);
}

fn lower_feature(program: &mut Program, statistic: Statistic, window: &Window) {
    let (channels, length, among_others) =
        (window.channels.len(), usize::from(window.length), window.measures.len() > 1);
    let divisor = match statistic {
        Statistic::Mean
        | Statistic::Deviation
        | Statistic::Rms
        | Statistic::Crossings
        | Statistic::Above
        | Statistic::Slice { .. } => length,
        Statistic::Difference => length - 1,
        Statistic::Balance => channels,
        _ => 0,
    };
    let divides = divisor > 0 && divides(program, divisor);
    match statistic {
        // The pass has found these.
        Statistic::Minimum | Statistic::Maximum | Statistic::Range => {}
        Statistic::Mean => {
            feature!(program, "mean", MEAN).pay(&cycles::DIVISION_OF_A_MEAN, divides);
            program.link(&[&AVERAGE]);
        }
        Statistic::Deviation => {
            feature!(program, "deviation", DEVIATION).pay(&cycles::DIVISION_OF_A_DEVIATION, divides);
        }
        Statistic::Rms => {
            feature!(program, "rms", RMS).pay(&cycles::DIVISION_OF_AN_RMS, divides);
        }
        Statistic::Difference => {
            feature!(program, "difference", DIFFERENCE)
                .pay(&cycles::DIVISION_OF_A_DIFFERENCE, divides)
                .pay(&cycles::SAMPLE_OF_A_DIFFERENCE, length);
            program.link(&[&TRAVEL]);
        }
        Statistic::Crossings => {
            feature!(program, "crossings", CROSSINGS)
                .pay(&cycles::DIVISION_OF_CROSSINGS, divides)
                .pay(&cycles::SAMPLE_OF_CROSSINGS, length);
            program.link(&[&AVERAGE]);
        }
        Statistic::Correlation { .. } => {
            // Its two products are halved until they fit, and grow with the square of the length.
            feature!(program, "correlation", CORRELATION)
                .pay(&cycles::SAMPLE_OF_A_CORRELATION, length)
                .pay(&cycles::OCTAVE_OF_A_CORRELATION, length.ilog2() as usize);
            program.link(&[&DIVIDE]);
        }
        Statistic::Band { samples, .. } => {
            let segments = length / usize::from(samples);
            feature!(program, "band", BAND)
                .pay(&flash::ANY_BAND, among_others)
                .pay(&cycles::SEGMENT_OF_A_BAND, segments)
                .pay(&cycles::SAMPLE_OF_A_BAND, segments * usize::from(samples))
                .stored = size_of_val(&SINE);
            program.link(&[&ROOT, &LONG_MULTIPLY, &DIVIDE]);
        }
        Statistic::Intensity => {
            feature!(program, "intensity", INTENSITY);
            program.link(&[&LOG]);
        }
        Statistic::Balance => {
            feature!(program, "balance", BALANCE)
                .pay(&cycles::DIVISION_OF_A_BALANCE, divides)
                .pay(&cycles::CHANNEL_OF_A_BALANCE, channels);
            program.link(&[&LOG]);
        }
        Statistic::Peak | Statistic::Trough => {
            feature!(program, "peak", PEAK);
            program.link(&[&IN_DEVIATIONS]);
        }
        Statistic::Above => {
            feature!(program, "above", ABOVE)
                .pay(&cycles::DIVISIONS_OF_ABOVE, divides)
                .pay(&cycles::SAMPLE_OF_ABOVE, length);
            program.link(&[&AVERAGE]);
        }
        Statistic::Roughness { block } => {
            let blocks = length / usize::from(block);
            feature!(program, "roughness", ROUGHNESS)
                .pay(&cycles::BLOCK, blocks)
                .pay(&cycles::SAMPLE_OF_A_BLOCK, blocks * usize::from(block));
            program.link(&[&TRAVEL, &LOG]);
        }
        Statistic::Slice { of, .. } => {
            let samples = length / usize::from(of);
            feature!(program, "slice", SLICE)
                .pay(&flash::ANY_SLICE, among_others)
                .pay(&cycles::DIVISION_OF_A_SLICE, divides)
                .pay(&cycles::OCTAVE_OF_A_SLICE, samples.ilog2() as usize)
                .pay(&cycles::SAMPLE_OF_A_SLICE, samples);
            program.link(&[&AVERAGE, &IN_DEVIATIONS]);
        }
        Statistic::Spectrum { .. } => {
            feature!(program, "share", SHARE);
            program.link(&[&LOG]);
        }
    }
}
