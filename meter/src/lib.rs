//! Links models as firmware does, and measures them on emulated cores.

pub mod emulator;
pub mod firmware;
pub mod image;
pub mod measure;
pub mod prices;
mod provoke;
mod timing;
pub mod toolchain;
