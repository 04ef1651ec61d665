//! The exported bytes and the runtime, on the host.

mod agreement;
mod damage;
mod interface;
mod json;
mod pinned;
mod rounding;
mod types;

use spinney_trainer::export::Optimize;

const LAYOUTS: [Optimize; 2] = [Optimize::Speed, Optimize::Size];
