//! One number of a kernel's formula, for every build and core.

use std::cmp::Ordering;

use crate::export::kernels::Build;
use crate::model::{Core, Input};

/// What a price is paid in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Figure {
    /// Bytes of code.
    Flash,
    /// Bytes that are kept between calls.
    Ram,
    /// Bytes of a kernel's own stack frames.
    Stack,
    /// Cycles.
    Cycles,
}

impl Figure {
    /// Every figure.
    pub const ALL: [Self; 4] = [Self::Flash, Self::Ram, Self::Stack, Self::Cycles];
}

/// What one thing takes, such as the cycles of eight weights. `cargo xtask prices` measures them all.
#[derive(Debug)]
pub struct Price {
    /// What it is paid in.
    pub figure: Figure,
    /// Its name among those of its figure.
    pub name: &'static str,
    /// A row for `f32` values and one for `i16`, or one for both. A row has each core of each build.
    rows: &'static [[f32; 12]],
}

impl Price {
    pub(super) const fn new(figure: Figure, name: &'static str, rows: &'static [[f32; 12]]) -> Self {
        Self { figure, name, rows }
    }

    /// The place of a build and a core in a row.
    pub fn column(build: Build, core: Core) -> usize {
        Core::ALL.len() * build as usize + core as usize
    }

    pub(super) fn of(&self, build: Build, core: Core, input: Input) -> f64 {
        let row = if input == Input::F32 { self.rows.first() } else { self.rows.last() };
        row.map_or(0.0, |row| row[Self::column(build, core)].into())
    }
}

impl Ord for Price {
    fn cmp(&self, other: &Self) -> Ordering {
        (self.figure, self.name).cmp(&(other.figure, other.name))
    }
}

impl PartialOrd for Price {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Price {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Price {}

/// Defines a module of prices for each figure, so that a formula with a price that is not there does not compile.
macro_rules! prices {
    ($($module:ident: $figure:ident { $($name:ident $([$($number:literal)*])+)* })*) => {$(
        pub(in crate::export) mod $module {
            use crate::export::cost::{Figure, Price};
            $(pub static $name: Price = Price::new(Figure::$figure, stringify!($name), &[$([$($number as f32),*]),+]);)*
        }
    )*};
}
pub(super) use prices;
