//! Evaluates Spinney models on microcontrollers, with the same bits as the host that trained them.
//!
//! A model is read in place, from flash. Loading checks it once; after that a prediction uses about
//! a kilobyte of stack at most, and nothing else. Nothing here allocates, panics, recurses or hangs,
//! whatever bytes or numbers it is given.
//!
//! ```
//! use spinney_runtime::{Model, include_model};
//!
//! let model = Model::from_bytes(include_model!("../tests/fan.bin"))?;
//! let (temperature, rpm) = (71.5, 900.0);
//! let class = model.classify(&[temperature, rpm])?;
//! assert_eq!(model.label(class), Some("stalled"));
//! # Ok::<(), spinney_runtime::Error>(())
//! ```
//!
//! [`Model`] loads any blob. [`Trees`], [`Network`], [`Linear`] and the other aliases have the same
//! calls, which are listed under [`Loaded`], and link only the code for their own kind.
//! A model that was trained with `--window` takes raw samples, through a [`Stream`].

#![no_std]

#[cfg(target_endian = "big")]
compile_error!("blobs are little-endian and are read in place");

mod body;
mod cast;
mod error;
mod fixed;
pub mod format;
mod inputs;
mod linear;
mod loaded;
mod network;
mod output;
mod packed;
mod quantise;
mod region;
mod regular;
mod sample;
mod sections;
mod vectors;
pub mod window;

pub use body::{Body, Either};
pub use error::Error;
pub use loaded::{Loaded, STACK_CLASSES};
pub use region::{Finding, Guarded};
pub use sample::Sample;
pub use vectors::{Case, Row, Vectors, vectors_in};
pub use window::{Storage, Stream};

type AnyTrees<'a> = Either<Either<fixed::Fixed<'a>, regular::Regular<'a>>, packed::Packed<'a>>;

/// A model of any kind.
pub type Model<'a> = Loaded<
    'a,
    Guarded<Either<AnyTrees<'a>, Either<Either<linear::Terms<'a>, network::Layers<'a>>, body::Empty>>>,
>;
/// A tree ensemble in any layout. Classifying with it needs no floating point.
pub type Trees<'a> = Loaded<'a, AnyTrees<'a>>;
/// Trees that were trained to a regular shape.
pub type RegularTrees<'a> = Loaded<'a, regular::Regular<'a>>;
/// A network.
pub type Network<'a> = Loaded<'a, network::Layers<'a>>;
/// A model that was trained with `--anomaly`.
pub type Detector<'a> = Loaded<'a, Guarded<body::Empty>>;
/// One of the other types, for a model that was trained with `--unknown`: `WithUnknown<'a, Network<'a>>`.
pub type WithUnknown<'a, M> = Loaded<'a, Guarded<<M as loaded::HasBody>::Body>>;
/// A tree ensemble that was exported with `--optimize speed`.
pub type FixedTrees<'a> = Loaded<'a, fixed::Fixed<'a>>;
/// A tree ensemble that was exported with `--optimize size`.
pub type PackedTrees<'a> = Loaded<'a, packed::Packed<'a>>;
/// A linear model.
pub type Linear<'a> = Loaded<'a, linear::Terms<'a>>;

/// Bytes at an address that a blob can be read from: a multiple of four.
#[derive(Debug)]
#[repr(C, align(4))]
pub struct Aligned<Bytes: ?Sized>(pub Bytes);

/// Like [`include_bytes!`], but aligned as a blob or a file of test vectors must be.
#[macro_export]
macro_rules! include_model {
    ($path:expr) => {{
        static ALIGNED: &$crate::Aligned<[u8]> = &$crate::Aligned(*::core::include_bytes!($path));
        &ALIGNED.0
    }};
}
