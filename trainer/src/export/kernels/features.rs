//! A window's features, and the passes over its samples that they share.
//!
//! Cycles are those of a window that nothing was carried to, such as the first.

use spinney_runtime::window::{Plan, Recipe, SINE, TURNS, case, kind};

use super::routines::{
    CARRY, CLIMB, DIVIDE, LOG, LONG_MULTIPLY, OPEN_SEGMENT, OPEN_SHORT, PRODUCT_TOTAL, ROOT, SAMPLE_TOTAL,
    STAGES, SURVEY, TOP_BIT, TRAVEL,
};
use super::{Kernel, Program};
use crate::export::cost::prices::{cycles, flash, stack};
use crate::model::window::Window;

static MEASURE: Kernel = Kernel {
    parts: &["travel", "carry", "sines", "band", "spectrum_assembly", "spectrum", "features"],
    ..Kernel::entered_by(&["measure", "measure_stream"])
};

/// Adds a call to the feature's function, which has prices for its flash, its stack and its cycles under one name.
macro_rules! feature {
    ($program:expr, $function:literal, $price:ident) => {{
        static KERNEL: Kernel = Kernel::entered_by(&[$function]);
        $program.call(&KERNEL).pay_once(&[&flash::$price, &stack::$price, &cycles::$price])
    }};
}

/// The samples at the end of a pass, which a core with the DSP extension takes one at a time.
pub(super) fn leftover(samples: usize) -> usize {
    samples % 8
}

/// What the formulas ask of a plan.
struct Sizes<'p> {
    plan: Plan<'p>,
    length: usize,
    kinds: u32,
    /// Whether one pass finds the travel of short blocks.
    climbs: bool,
    /// Whether sums are carried from one window to the next.
    carries: bool,
    /// A compiler folds in the sizes of a feature that is alone.
    has_several: bool,
}

impl Sizes<'_> {
    /// The [`leftover`] of a pass whose sum is carried, which is made in two parts.
    fn leftover(&self) -> usize {
        let hop = usize::from(self.plan.frames.advance);
        if self.carries { leftover(hop) + leftover(self.length - hop) } else { leftover(self.length) }
    }
}

pub(super) fn lower(program: &mut Program, window: &Window) {
    window.with_plan(1, |plan| {
        if window.has_motion() {
            return super::frames::relate(program, plan);
        }
        let (length, has_several) = (plan.frames.count.into(), plan.recipes.len() > 1);
        // Code that reads a blob has every way, and carries sums if its storage has room.
        let is_loaded = !program.build.is_compiled();
        let climbs = is_loaded || plan.cases() & case::RUN_OF_BLOCKS != 0;
        let carries = if is_loaded { plan.overlaps() } else { plan.carried() > 0 };
        let sizes = Sizes { plan, length, kinds: plan.kinds(), climbs, carries, has_several };
        measure(program, &sizes, &window.recipe_bytes());
        program.within(|program| {
            let summed = plan.summed();
            (0..summed.count_ones()).for_each(|_| moments(program, &sizes));
            let mut has_balance = false;
            for of_channel in plan.recipes.chunk_by(|a, b| a.channel == b.channel) {
                if summed >> of_channel[0].channel & 1 != 0 {
                    enter(program, &sizes);
                }
                let mut has_span = false;
                for run in of_channel.chunk_by(Recipe::runs_on_to) {
                    let is_first_balance =
                        run[0].kind == kind::BALANCE && !std::mem::replace(&mut has_balance, true);
                    lower_run(program, run, &sizes, is_first_balance);
                    if kind::SPANNING >> run[0].kind & 1 != 0 && !std::mem::replace(&mut has_span, true) {
                        program.within(|program| find_span(program, length));
                    }
                }
            }
        });
    });
}

fn measure(program: &mut Program, sizes: &Sizes<'_>, recipe_bytes: &[u8]) {
    let &Sizes { plan, kinds, carries, has_several, .. } = sizes;
    let (channels, summed, scratch) = (plan.exponents.len(), plan.summed(), plan.scratch() as usize);
    let [singles, running] = [!kind::RUNNING, kind::RUNNING].map(|some| (kinds & some).count_ones() as usize);
    let runs = || plan.recipes.chunk_by(Recipe::runs_on_to);
    let long_runs = runs().filter(|run| kind::RUNNING >> run[0].kind & 1 != 0).count();
    let (room, alone, has_logs) =
        (program.sized(4 * scratch), runs().count() - long_runs, kinds & kind::LOGGING != 0);
    // A compiler does without the shared values where a single feature shares nothing.
    let shares = has_several || kinds & (kind::SUMMING | kind::SPANNING) != 0;
    program
        .call(&MEASURE)
        .table("recipes", recipe_bytes)
        .number("features", plan.recipes.len())
        .number("kinds", kinds)
        .number("cases", plan.cases())
        .number("summed", summed)
        .number("scratch", scratch)
        .number("carried", plan.carried())
        .scratch(room)
        .pay_once(&[&flash::MEASURE, &cycles::MEASURE, &stack::MEASURE])
        .pay(&flash::SHARED_VALUES, shares)
        .pay(&stack::SHARED_VALUES, shares)
        .pay(&flash::KIND_OF_FEATURE, singles)
        .pay(&flash::KIND_OF_RUN, running)
        .pay(&flash::SINGLE_FEATURES, singles > 0)
        .pay(&flash::RUNS, running > 0)
        .pay(&flash::LOOP_OF_FEATURES, has_several)
        .pay(&flash::CHOICE_OF_KINDS, singles > 2)
        .pay(&flash::LOOP_OF_CHANNELS, summed != 0 && channels > 1)
        .pay(&flash::CALL_OF_MOMENTS, summed != 0)
        .pay(&flash::CALL_OF_A_LOG, has_logs)
        .pay(&flash::START_OF_A_CARRY, carries)
        .pay(&stack::LOOP_OF_FEATURES, has_several)
        .pay(&stack::CHOICE_OF_KINDS, singles > 2)
        .pay(&stack::CALL_OF_MOMENTS, summed != 0)
        .pay(&stack::RUNS, running > 0)
        .pay(&cycles::CALL_OF_A_LOG, has_logs)
        .pay(&cycles::START_OF_A_CARRY, carries)
        .pay(&cycles::CHANNEL, if summed == 0 { 0 } else { channels })
        .pay(&cycles::CALL_OF_MOMENTS, summed.count_ones() as usize)
        .pay(&cycles::CHANGE_OF_CHANNEL, plan.recipes.chunk_by(|a, b| a.channel == b.channel).count())
        .pay(&cycles::FEATURE, alone)
        .pay(&cycles::FEATURE_AMONG_KINDS, if singles > 2 { alone } else { 0 })
        .pay(&cycles::FEATURE_BESIDE_RUNS, running * alone)
        .pay(&cycles::RUN_OF_FEATURES, long_runs);
    program.link_if(has_logs, &LOG);
    program.link_if(carries, &CARRY);
    program.link_if(sizes.climbs && kinds >> kind::ROUGHNESS & 1 != 0, &CLIMB);
}

/// Whether dividing by this takes a division, which is then linked. A compiler that knows a power of two shifts.
fn divides(program: &mut Program, count: usize) -> bool {
    let divides = !(program.build.is_compiled() && count.is_power_of_two());
    program.link_if(divides, &DIVIDE);
    divides
}

fn moments(program: &mut Program, sizes: &Sizes<'_>) {
    feature!(program, "sum_up", MOMENTS)
        .pay(&flash::UNEVEN_MOMENTS, !sizes.length.is_power_of_two())
        .pay(&cycles::UNEVEN_MOMENTS, !sizes.length.is_power_of_two())
        .pay(&stack::CARRIED_MOMENTS, sizes.carries)
        .pay(&cycles::CARRIED_MOMENTS, sizes.carries)
        .pay(&cycles::SAMPLE_OF_MOMENTS, sizes.length)
        .pay(&cycles::LEFTOVER_OF_MOMENTS, sizes.leftover());
    program.link(&[&ROOT, &LONG_MULTIPLY, &SAMPLE_TOTAL, &PRODUCT_TOTAL]);
}

/// What the features of a summed channel share. Code that reads a blob works all of it out.
fn enter(program: &mut Program, sizes: &Sizes<'_>) {
    let has = |kinds: u32| sizes.kinds & kinds != 0 || !program.build.is_compiled();
    let [has_mean, has_log, has_divisor] = [kind::CENTRING, kind::LOGGING, kind::SCALING].map(has);
    let divides = has_mean && divides(program, sizes.length);
    feature!(program, "enter", ENTER)
        .pay(&flash::AVERAGE, has_mean)
        .pay(&flash::DIVISION_OF_A_MEAN, divides)
        .pay(&flash::LOG_OF_A_SPREAD, has_log)
        .pay(&flash::DIVISOR, has_divisor)
        .pay(&stack::CALLS_OF_A_CHANNEL, divides || has_log || has_divisor)
        .pay(&cycles::AVERAGE, has_mean)
        .pay(&cycles::DIVISION_OF_A_MEAN, divides)
        .pay(&cycles::LOG_OF_A_SPREAD, has_log)
        .pay(&cycles::DIVISOR, has_divisor);
    program.link_if(has_divisor, &TOP_BIT);
}

fn find_span(program: &mut Program, length: usize) {
    feature!(program, "find_span", SPAN)
        .pay(&cycles::SAMPLE_OF_EXTREMES, length)
        .pay(&cycles::LEFTOVER_OF_EXTREMES, leftover(length));
    program.link(&[&SURVEY]);
}

/// Adds the call for a run of features, or for one that has no runs.
fn lower_run(program: &mut Program, run: &[Recipe], sizes: &Sizes<'_>, is_first_balance: bool) {
    let (&Sizes { plan, length, carries, has_several, .. }, Recipe { kind, segment, .. }) = (sizes, run[0]);
    let channels = plan.exponents.len();
    let divisor = match kind {
        kind::DEVIATION | kind::RMS | kind::ABOVE => length,
        kind::DIFFERENCE => length - 1,
        kind::BALANCE => channels,
        kind::BAND if !has_several => length >> segment << segment,
        _ => 0,
    };
    let divides = divisor > 0 && divides(program, divisor);
    match kind {
        kind::MINIMUM | kind::MAXIMUM | kind::RANGE => {
            feature!(program, "extreme", EXTREME);
        }
        kind::MEAN => {
            feature!(program, "mean", MEAN);
        }
        kind::DEVIATION => {
            feature!(program, "deviation", DEVIATION).pay(&cycles::DIVISION_OF_A_DEVIATION, divides);
        }
        kind::RMS => {
            feature!(program, "rms", RMS).pay(&cycles::DIVISION_OF_AN_RMS, divides);
        }
        kind::DIFFERENCE => {
            feature!(program, "difference", DIFFERENCE)
                .pay(&cycles::DIVISION_OF_A_DIFFERENCE, divides)
                .pay(&cycles::SAMPLE_OF_A_DIFFERENCE, length);
            program.link(&[&TRAVEL]);
        }
        kind::CROSSINGS => {
            feature!(program, "crossings", CROSSINGS).pay(&cycles::SAMPLE_OF_CROSSINGS, length);
        }
        kind::CORRELATION => {
            feature!(program, "correlation", CORRELATION)
                .pay(&stack::CARRIED_CORRELATION, carries)
                .pay(&cycles::CARRIED_CORRELATION, carries)
                .pay(&cycles::SAMPLE_OF_A_CORRELATION, length)
                .pay(&cycles::LEFTOVER_OF_A_CORRELATION, sizes.leftover());
            program.link(&[&DIVIDE]);
        }
        kind::BAND => {
            let is_carried = carries && plan.keeps_segments(segment);
            feature!(program, "band", BAND)
                .pay(&flash::ANY_BAND, has_several)
                .pay(&flash::CARRIED_BAND, carries)
                .pay(&stack::CARRIED_BAND, is_carried)
                .pay(&cycles::CARRIED_BAND, is_carried)
                .pay(&cycles::SEGMENT_OF_A_BAND, length >> segment)
                .pay(&cycles::SAMPLE_OF_A_BAND, length >> segment << segment)
                .stored = size_of_val(&SINE);
            program.link(&[&ROOT, &LONG_MULTIPLY]);
            program.link_if(has_several, &DIVIDE);
        }
        kind::INTENSITY => {
            feature!(program, "intensity", INTENSITY);
        }
        kind::BALANCE => {
            feature!(program, "balance", BALANCE)
                .pay(&cycles::DIVISION_OF_A_BALANCE, divides && is_first_balance)
                .pay(&cycles::CHANNEL_OF_A_BALANCE, if is_first_balance { channels } else { 0 });
        }
        kind::PEAK | kind::TROUGH => {
            feature!(program, "peak", PEAK);
            program.link(&[&DIVIDE]);
        }
        kind::ABOVE => {
            feature!(program, "above", ABOVE).pay(&cycles::DIVISION_OF_ABOVE, divides);
        }
        kind::ROUGHNESS => {
            let apart = || run.iter().map(|recipe| recipe.segment).filter(|&bits| !sizes.climbs || bits > 4);
            let (climbed, any_apart) = (if sizes.climbs { length } else { 0 }, apart().count() > 0);
            feature!(program, "roughness", ROUGHNESS)
                .pay(&flash::ANY_ROUGHNESS, has_several)
                .pay(&flash::CALL_OF_A_CLIMB, sizes.climbs)
                .pay(&flash::CALL_OF_A_TRAVEL, any_apart)
                .pay(&stack::CLIMB, sizes.climbs)
                .pay(&cycles::CLIMB, sizes.climbs)
                .pay(&cycles::CLIMBED_SAMPLE, climbed)
                .pay(&cycles::LEFTOVER_OF_A_CLIMB, leftover(climbed))
                .pay(&cycles::SIZE_OF_BLOCK, run.len())
                .pay(&cycles::BLOCK, apart().map(|bits| length >> bits).sum::<usize>())
                .pay(&cycles::SAMPLE_OF_A_BLOCK, apart().map(|bits| length >> bits << bits).sum::<usize>());
            program.link_if(any_apart, &TRAVEL);
        }
        kind::SLICE => {
            let samples = length / usize::from(segment);
            feature!(program, "slices", SLICES)
                .pay(&flash::ANY_SLICE, has_several)
                .pay(&cycles::OCTAVE_OF_A_SLICE, samples.ilog2() as usize)
                .pay(&cycles::SLICE, run.len())
                .pay(&cycles::SAMPLE_OF_A_SLICE, run.len() * samples)
                .pay(&cycles::END_OF_A_SLICE, run.len() * leftover(samples).min(1));
            program.link(&[&SAMPLE_TOTAL, &DIVIDE]);
        }
        _ => spectrum(program, run, sizes),
    }
}

fn spectrum(program: &mut Program, run: &[Recipe], sizes: &Sizes<'_>) {
    let (length, bits) = (sizes.length, usize::from(run[0].segment));
    let (size, whole) = (1 << bits, length >> bits);
    // The first two stages and the last are part of a point's price. The others go in twos, where a core can.
    let (segments, stages) = (whole.max(1), bits.saturating_sub(3));
    feature!(program, "spectrum", FFT)
        .pay(&flash::FFT_OF_ANY_SIZE, sizes.has_several)
        .pay(&flash::SEGMENTS, whole > 1)
        .pay(&stack::SEGMENTS, whole > 1)
        .pay(&stack::SHORT_SEGMENT, whole == 0)
        .pay(&stack::STAGES, stages > 0)
        .pay(&cycles::SEGMENT_OF_AN_FFT, segments)
        .pay(&cycles::POINT, whole * size)
        .pay(&cycles::SHORT_SEGMENT, whole == 0)
        .pay(&cycles::POINT_OF_A_SHORT_SEGMENT, if whole == 0 { size } else { 0 })
        .pay(&cycles::SAMPLE_OF_A_SHORT_SEGMENT, if whole == 0 { length } else { 0 })
        .pay(&cycles::STAGE, segments * stages)
        .pay(&cycles::BUTTERFLY, segments * stages * size / 2)
        .pay(&cycles::BUTTERFLY_OF_A_LONE_STAGE, segments * (stages % 2) * size / 2)
        .pay(&cycles::ADDED_BIN, if whole > 1 { whole * (size / 2 + 1) } else { 0 })
        .pay(&cycles::SHARE, run.len())
        .stored = size_of_val(&TURNS);
    program.link(&[if whole == 0 { &OPEN_SHORT } else { &OPEN_SEGMENT }, &STAGES, &TOP_BIT, &LOG]);
}
