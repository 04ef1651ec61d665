//! The C side's tags, limits, tables of sines and assembly, written from the runtime's so that the two cannot differ.

use spinney_runtime::Finding;
use spinney_runtime::assembly::{self, Listing};
use spinney_runtime::format::{self, Learning, baseline, flag, layout, node, output, tag};
use spinney_runtime::window::{self, SINE, TURNS, case, frame, kind};

use super::parts::table;
use crate::model::window::STATISTICS;

const NOTICE: &str = "Written from the Rust runtime by `cargo xtask constants`: run that rather than edit.";

/// The paths in the C library's folder, and the text, of the files that the runtime's constants make.
pub fn c_constants() -> [(&'static str, String); 5] {
    [
        ("src/parts/constants.h", numbers()),
        ("src/parts/sines.h", sines()),
        ("src/parts/dot_assembly.h", strings(assembly::OF_NETWORKS)),
        ("src/parts/passes_assembly.h", strings(assembly::OF_WINDOWS)),
        ("src/parts/spectrum_assembly.h", strings(assembly::OF_SPECTRA)),
    ]
}

fn numbers() -> String {
    let magic = |[a, b, c]: [u8; 3]| u32::from_le_bytes([a, b, c, 0]);
    macro_rules! group {
        ($comment:literal: $($name:ident = $value:expr),* $(,)?) => {
            ($comment, vec![$((stringify!($name).to_owned(), $value as i64)),*])
        };
    }
    let groups = [
        group!("The files": MODEL_MAGIC = magic(format::MODEL_MAGIC), VECTORS_MAGIC = magic(format::VECTORS_MAGIC),
            STREAMS_MAGIC = magic(window::STREAMS_MAGIC), NO_VALUE = format::NO_VALUE, CRC_RESIDUE = format::CRC_RESIDUE,
            MODEL_VERSION = format::MODEL_VERSION, VECTORS_VERSION = format::VECTORS_VERSION, WINDOW_MARKER = window::MARKER),
        group!("The tags of a blob's sections": WINDOW_TAG = tag::WINDOW, SCALES_TAG = tag::SCALES, INPUTS_TAG = tag::INPUTS,
            RATE_TAG = tag::RATE, REGION_TAG = tag::REGION, EVENTS_TAG = tag::EVENTS, FRAMES_TAG = tag::FRAMES, LEARNING_TAG = tag::LEARNING,
            LAST_TAG = tag::LAST, REQUIRED_TAG = tag::REQUIRED),
        group!("A blob's header": LAST_LAYOUT = layout::LAST, SIGMOID = output::SIGMOID, SHARE = output::SHARE, SOFTMAX = output::SOFTMAX,
            FLOAT_KEYS = flag::FLOAT_KEYS, VOTES = flag::VOTES, VECTORS = flag::VECTORS, LONG_LEAVES = flag::LONG_LEAVES,
            GUARDED = flag::GUARDED, EXTRA_CLASS = flag::EXTRA_CLASS, KNOWN_FLAGS = flag::KNOWN,
            MIN_EXPONENT = *format::EXPONENTS.start(), MAX_EXPONENT = *format::EXPONENTS.end(), MAX_CLASSES = format::MAX_CLASSES),
        group!("Trees": MISSING_LEFT = node::MISSING_LEFT, SPECIAL = node::SPECIAL, LEFT_LEAF = node::LEFT_LEAF,
            RIGHT_LEAF = node::RIGHT_LEAF, MAX_CUTS = format::MAX_CUTS, MAX_DEPTH = format::MAX_DEPTH),
        group!("Levels, networks and regions": INPUT = format::INPUT, NEVER_MISSING = format::NEVER_MISSING, CATEGORY = format::CATEGORY,
            CATEGORY_LEVEL = format::CATEGORY_LEVEL, MAX_LEVELS = format::MAX_LEVELS, MAX_UNITS = format::MAX_UNITS,
            MOST_PLAIN = format::MOST_PLAIN, MAX_HIDDEN = format::MAX_HIDDEN, TOP_ACTIVATION = format::TOP_ACTIVATION, TOP_LEVEL = format::TOP_LEVEL,
            MAX_FILTERS = format::MAX_FILTERS, MAX_POOLING = format::MAX_POOLING, GAIN_BITS = format::GAIN_BITS, MAX_DEVIATION = format::MAX_DEVIATION, FAMILIAR = Finding::THRESHOLD,
            TERMS = format::TERMS, WEIGHT_BITS = format::WEIGHT_BITS, PLAINLY_OUT = format::PLAINLY_OUT),
        group!("Baselines": BASELINE_MAGIC = baseline::MAGIC, FIRST_BASELINE_MAGIC = baseline::FIRST_MAGIC, USUAL_LEARNING = Learning::USUAL.0,
            MOST_SEEN = baseline::MOST_SEEN, RECENT = baseline::RECENT, USUAL_DEVIATION = baseline::USUAL_DEVIATION, TALLY_WORDS = baseline::TALLY_WORDS,
            BINS = baseline::BINS, SETTLED = baseline::SETTLED, ROW_WEIGHT = baseline::ROW_WEIGHT, GROSS = baseline::GROSS, MOST_UNIT = baseline::MOST_UNIT),
        group!("Windows": MAX_LENGTH = *window::LENGTHS.end(), MAX_CHANNELS = window::MAX_CHANNELS,
            MAX_VOTE = window::MAX_VOTE, MAX_FRACTION = window::MAX_FRACTION, MAX_SCALE = *window::EXPONENTS.end(),
            OFFSET_STEP = 1 << window::OFFSET_SHIFT, SUMMING = kind::SUMMING, SPANNING = kind::SPANNING,
            CENTRING = kind::CENTRING, LOGGING = kind::LOGGING, SCALING = kind::SCALING, RUNNING = kind::RUNNING,
            QUICK_CHANNELS = window::QUICK_CHANNELS, LEAST_SPARED = window::LEAST_SPARED, SHORT_SEGMENT = case::SHORT_SEGMENT, WHOLE_SEGMENT = case::WHOLE_SEGMENT,
            SEVERAL_SEGMENTS = case::SEVERAL_SEGMENTS, TINY_SEGMENT = case::TINY_SEGMENT, RUN_OF_BLOCKS = case::RUN_OF_BLOCKS,
            LONG_BLOCK = case::LONG_BLOCK),
        group!("Frames": MEANS = frame::MEANS, MOTION = frame::MOTION, FEWEST_FRAMES = window::FEWEST_FRAMES,
            MOST_FRAMES_OF_MOTION = window::MOST_FRAMES_OF_MOTION, SUMMARIES = window::SUMMARIES),
        (
            "The kinds of feature",
            STATISTICS.iter().zip(0..).map(|(name, kind)| (name.to_uppercase(), kind)).collect(),
        ),
    ];
    // An `int` may have only 16 bits.
    let define = |(name, value): (String, i64)| match value {
        ..0 => format!("#define SPINNEY_{name}_ ({value})\n"),
        0..0x8000 => format!("#define SPINNEY_{name}_ {value}\n"),
        0x8000..0x1_0000 => format!("#define SPINNEY_{name}_ {value:#x}\n"),
        _ => format!("#define SPINNEY_{name}_ {value:#x}ul\n"),
    };
    let group = |(comment, all): (&str, Vec<_>)| {
        format!("\n/* {comment} */\n{}", all.into_iter().map(define).collect::<String>())
    };
    format!("/* {NOTICE} */\n{}", groups.into_iter().map(group).collect::<String>())
}

fn sines() -> String {
    let parts = TURNS.parts.as_flattened().iter().flat_map(|part| part.to_le_bytes());
    format!(
        "/* {NOTICE} */\n\n/* One turn of a sine of height 127, and a quarter more for the cosine. */\n{}\n\
         /* For half a turn, the cosine and the sine of height 2^14. Then the phases of a quarter, with their bits in reverse. */\n{}",
        table("sines", bytemuck::cast_slice(&SINE)),
        table("turns", &parts.chain(TURNS.order).collect::<Vec<_>>())
    )
}

/// Each loop as a macro that is one string. Its comments stay behind in the runtime.
fn strings(listings: &[Listing]) -> String {
    let define = |name: &str, text: &str| {
        let statements = text.lines().map(|line| line.split('@').next().unwrap_or(line).trim());
        let statements: Vec<_> = statements.map(|line| line.replace('\\', "\\\\") + "\\n").collect();
        let lines: String =
            statements.chunks(5).map(|some| format!(" \\\n    \"{}\"", some.concat())).collect();
        format!("#define SPINNEY_{}_{lines}\n", name.to_uppercase())
    };
    let all = |text: fn(&Listing) -> &str| {
        listings.iter().map(|one| define(one.name, text(one))).collect::<String>()
    };
    let (dsp, thumb) = (all(|one| one.dsp), all(|one| one.thumb));
    format!("/* {NOTICE} */\n\n#ifdef SPINNEY_DSP_\n{dsp}#else\n{thumb}#endif\n")
}
