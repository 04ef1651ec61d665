//! From raw samples to decisions. `docs/windows.md` gives the rules and the features' definitions.
//!
//! Firmware needs only the streams and [`Storage`]. The rest is for the trainer and for a generated `model.rs`.

mod arithmetic;
mod band;
mod carry;
mod compiled;
mod count;
mod events;
mod features;
mod frames;
mod front;
mod intake;
mod motion;
mod owned;
mod passes;
mod plan;
mod replay;
mod sliding;
mod spectrum;
mod stream;
mod travel;

pub use band::SINE;
pub use compiled::Compiled;
pub use count::OFFSET_SHIFT;
pub use frames::{FEWEST_FRAMES, Frames, MOST_FRAMES_OF_MOTION, frame};
pub use front::{Front, KnownFront};
pub use motion::SUMMARIES;
pub use owned::OwnedStream;
pub use plan::{
    EXPONENTS, LEAST_SPARED, LENGTHS, MARKER, MAX_CHANNELS, MAX_FRACTION, MAX_VOTE, Plan, QUICK_CHANNELS,
    Recipe, case, kind,
};
pub use replay::{Recorded, STREAMS_MAGIC, StreamVectors, StreamsHeader};
pub use sliding::vote;
pub use spectrum::{TURNS, Turns};
pub use stream::{Storage, Stream, Window};
