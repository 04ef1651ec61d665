//! Links models as firmware does, and measures them on emulated cores.

pub mod drift;
pub mod emulator;
pub mod firmware;
pub mod image;
pub mod measure;
pub mod prices;
mod provoke;
mod solve;
mod timing;
pub mod toolchain;
