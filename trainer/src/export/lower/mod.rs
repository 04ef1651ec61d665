//! An ensemble as branches, in terms that both languages share.
//!
//! The code keeps an array `sum`, which the [`Tally`] relates to the scores, and an array `key`,
//! which it fills once from the features that it reads often. Compilers keep both in registers as far as they fit.

mod gain;
mod gains;
mod in_place;
mod keys;
mod layout;
mod tally;

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Ensemble, Input, Output};
use gains::Gains;
pub use in_place::read_in_place;
pub use keys::{Key, Operand, Test, bits_of_limit};
pub use layout::{ONE_FUNCTION, nested_parts};
pub use tally::{Exit, Tally};

/// From so many splits on, it pays to keep LLVM from some of its ways. A smaller model would only get the overhead.
pub const LARGE: usize = 400;

/// The code for one type of row. Each type has its own, since their thresholds differ.
pub struct Walk {
    pub input: Input,
    pub keys: Vec<Key>,
    pub main: Vec<Line>,
    /// The functions that a large model is cut into. Each calls only earlier ones.
    pub parts: Vec<Vec<Line>>,
}

impl Walk {
    fn tests(&self) -> impl Iterator<Item = Test> {
        let lines = self.parts.iter().flatten().chain(&self.main);
        lines.filter_map(|line| if let Line::If(test) = line { Some(*test) } else { None })
    }

    /// Whether any test reads a float in place.
    pub fn reads_floats(&self) -> bool {
        self.tests().any(|test| matches!(test.operand, Operand::Float(..)))
    }

    /// The bits that a test compares with, if Thumb-2 can neither hold them in a comparison nor make them in one move.
    pub fn long_limit(&self, Test { operand, limit, .. }: Test) -> Option<u32> {
        let bits = match operand {
            Operand::Float(..) => bits_of_limit(limit),
            Operand::Key(key) | Operand::UnsignedKey(key) if !self.keys[key].spread => {
                limit.try_into().ok()?
            }
            _ => return None,
        };
        (bits > u16::MAX.into() && bits >> bits.trailing_zeros() > 255).then_some(bits)
    }

    /// The different long limits, the most common first.
    pub fn long_limits(&self) -> Vec<u32> {
        let mut counts = BTreeMap::new();
        for bits in self.tests().filter_map(|test| self.long_limit(test)) {
            *counts.entry(bits).or_insert(0) += 1;
        }
        let mut limits: Vec<_> = counts.keys().copied().collect();
        limits.sort_by_key(|bits| Reverse(counts[bits]));
        limits
    }
}

/// One line of code.
#[derive(Clone, Copy, Debug)]
pub enum Line {
    If(Test),
    Else,
    End,
    Add {
        word: usize,
        amount: i32,
    },
    Label(usize),
    Jump(usize),
    /// Keeps compilers from copying the start of a tree into the leaves of the one before.
    Fence,
    Call(usize),
    Exit(Exit),
}

/// With `may_jump`, equal leaves share their code. GCC needs that done for it, and LLVM does it better itself.
/// The features `in_place` get no keys if they are floats.
pub fn walk(
    ensemble: &Ensemble,
    output: &Output,
    input: Input,
    in_place: &BTreeSet<u16>,
    may_jump: bool,
) -> (Tally, Walk) {
    let gains = Gains::new(ensemble);
    let tally = Tally::new(ensemble, output, &gains);
    let keys = if input == Input::F32 {
        keys::Keys::for_floats(&gains, in_place)
    } else {
        keys::Keys::for_integers(&gains)
    };
    let (main, parts) = layout::lay_out(&gains, &tally.exits(&gains), &keys, &tally, may_jump);
    (tally, Walk { input, keys: keys.keys, main, parts })
}
