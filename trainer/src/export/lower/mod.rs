//! An ensemble as branches, in terms that both languages share.
//!
//! The code keeps an array `sum`, which the [`Tally`] relates to the scores, and an array `key`,
//! which it fills once from the row. Compilers keep both in registers as far as they fit.

mod gains;
mod keys;
mod layout;
mod tally;

use crate::model::{Ensemble, Input, Output};
use gains::Gains;
pub use keys::{Key, Operand, Test};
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
pub fn walk(ensemble: &Ensemble, output: &Output, input: Input, may_jump: bool) -> (Tally, Walk) {
    let gains = Gains::new(ensemble);
    let tally = Tally::new(ensemble, output, &gains);
    let keys =
        if input == Input::F32 { keys::Keys::for_floats(&gains) } else { keys::Keys::for_integers(&gains) };
    let (main, parts) = layout::lay_out(&gains, &tally.exits(&gains), &keys, &tally, may_jump);
    (tally, Walk { input, keys: keys.keys, main, parts })
}
