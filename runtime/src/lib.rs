//! Evaluates Spinney models on microcontrollers, with the same bits as the host that trained them.
//!
//! A model is read in place, from flash. Loading checks it once; after that a prediction needs only the
//! stack that `trainer inspect` states. Nothing here allocates, panics, recurses or hangs, whatever bytes or
//! numbers it is given.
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
//! | To | Use |
//! | --- | --- |
//! | Load any blob | [`Model`], whose calls are listed under [`Loaded`] |
//! | Link only what one kind of model needs | The type that `trainer train` names, such as [`ForRows<Network>`](ForRows) |
//! | Push raw samples to a model that was trained with `--window` | A [`Stream`], or an [`OwnedStream`] in a `static` |
//! | Find anomalies, and learn in place | [`Loaded::examine`] and [`Loaded::learn`] |
//! | Check the chip against the host | [`Loaded::replay`] |

#![no_std]

#[cfg(target_endian = "big")]
compile_error!("blobs are little-endian and are read in place");

#[doc(hidden)]
pub mod assembly;
mod body;
mod cast;
mod error;
mod exp;
mod fixed;
#[doc(hidden)]
pub mod format;
mod inputs;
#[doc(hidden)]
pub mod kernel;
mod linear;
mod loaded;
mod network;
mod opaque;
mod output;
mod packed;
mod product;
mod quantise;
mod region;
mod regular;
mod sample;
mod sections;
mod vectors;
#[doc(hidden)]
pub mod window;

pub use body::Body;
use body::{Changed, Either, change};
pub use error::Error;
use loaded::HasBody;
pub use loaded::{Loaded, STACK_CLASSES};
pub use region::Finding;
use region::Guarded;
pub use sample::Sample;
pub use vectors::vectors_in;
#[doc(hidden)]
pub use vectors::{Case, Row, Vectors};
#[doc(inline)]
pub use window::{OwnedStream, Storage, Stream};

type AnyTrees<'a> = Either<Either<fixed::Fixed<'a>, regular::Regular<'a>>, packed::Packed<'a>>;
type AnyNetwork<'a> = Either<network::Layers<'a>, network::Filters<'a>>;

/// A model of any kind.
pub type Model<'a> = Loaded<
    'a,
    Guarded<'a, Either<AnyTrees<'a>, Either<Either<linear::Terms<'a>, AnyNetwork<'a>>, body::Empty>>>,
>;
/// A tree ensemble in any layout. Classifying with it needs no floating point.
pub type Trees<'a> = Loaded<'a, AnyTrees<'a>>;
/// Trees that were trained to a regular shape.
pub type RegularTrees<'a> = Loaded<'a, regular::Regular<'a>>;
/// A network.
pub type Network<'a> = Loaded<'a, network::Layers<'a>>;
/// A convolution along a window's frames. Its stream links none of the other window features.
pub type Convolution<'a> = Loaded<'a, network::Filters<'a>>;
/// A model that was trained with `--anomaly`.
pub type Detector<'a> = Loaded<'a, Guarded<'a, body::Empty>>;
/// A tree ensemble that was exported with `--optimize speed`.
pub type FixedTrees<'a> = Loaded<'a, fixed::Fixed<'a>>;
/// A tree ensemble that was exported with `--optimize size`.
pub type PackedTrees<'a> = Loaded<'a, packed::Packed<'a>>;
/// A linear model.
pub type Linear<'a> = Loaded<'a, linear::Terms<'a>>;

/// What `M` loads, also if it was trained with `--unknown`: `WithUnknown<Network>`.
pub type WithUnknown<'a, M> = Loaded<'a, Guarded<'a, <M as HasBody>::Body>>;
/// What `M` loads, less the code for windows and for sentinels.
///
/// ```
/// use spinney_runtime::{FixedTrees, ForRows, include_model};
///
/// let model = ForRows::<FixedTrees>::from_bytes(include_model!("../tests/fan.bin"))?;
/// assert_eq!(model.label(model.classify(&[71_i16, 900])?), Some("stalled"));
/// # Ok::<(), spinney_runtime::Error>(())
/// ```
pub type ForRows<'a, M> = Loaded<'a, Changed<<M as HasBody>::Body, { change::FOR_ROWS }>>;
/// What `M` loads, less the code for sentinels: `ForWindows<Network>`.
pub type ForWindows<'a, M> = Loaded<'a, Changed<<M as HasBody>::Body, { change::FOR_WINDOWS }>>;
/// What `M` loads, also if it has numbers that stand for a missing value, or sets of categories:
/// `WithSentinels<ForRows<Network>>`.
pub type WithSentinels<'a, M> = Loaded<'a, Changed<<M as HasBody>::Body, { change::WITH_SENTINELS }>>;
/// What `M` loads, for a model that was trained with `--input i16`. Firmware that passes `f32` does not build.
///
/// ```compile_fail,E0080
/// use spinney_runtime::{I16Only, Trees, include_model};
///
/// let model = I16Only::<Trees>::from_bytes(include_model!("../tests/fan.bin"))?;
/// model.classify(&[71.5_f32, 900.0])?;
/// # Ok::<(), spinney_runtime::Error>(())
/// ```
pub type I16Only<'a, M> = Loaded<'a, Changed<<M as HasBody>::Body, { change::I16_ONLY }>>;

/// Bytes at an address that a blob can be read from: a multiple of four.
///
/// ```
/// use spinney_runtime::{Aligned, Error, Model};
///
/// let buffer = Aligned([0xFF_u8; 4096]); // such as an erased page, or room for an update
/// assert_eq!(Model::from_bytes(&buffer.0).err(), Some(Error::Magic));
/// ```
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
