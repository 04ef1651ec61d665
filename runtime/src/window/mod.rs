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
mod front;
mod intake;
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
pub use front::{Front, KnownFront};
pub use owned::OwnedStream;
pub use plan::{
    EXPONENTS, LEAST_SPARED, LENGTHS, MARKER, MAX_CHANNELS, MAX_FRACTION, MAX_VOTE, Plan, QUICK_CHANNELS,
    Recipe, case, kind,
};
pub use replay::{Recorded, STREAMS_MAGIC, StreamVectors, StreamsHeader};
pub use spectrum::{TURNS, Turns};
pub use stream::{Storage, Stream, Window};
