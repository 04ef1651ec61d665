//! An ensemble as branches, in terms that both languages share.
//!
//! The code keeps an array `sum`, which the [`Tally`] relates to the scores, and an array `key`,
//! which it fills once from the row. Compilers keep both in registers as far as they fit.

mod gains;
mod keys;
mod layout;
mod tally;

use crate::model::{Ensemble, Output};
use gains::Gains;
pub use keys::{Key, Operand, Test};
pub use tally::{Exit, Tally};

/// All the code for one ensemble.
pub struct Program {
    pub tally: Tally,
    /// One for each type of row, since their thresholds differ.
    pub walks: [Walk; 2],
}

/// The code for one type of row.
pub struct Walk {
    /// `f32` or `i16`.
    pub sample: &'static str,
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
pub fn lower(ensemble: &Ensemble, output: &Output, may_jump: bool) -> Program {
    let gains = Gains::new(ensemble);
    let tally = Tally::new(ensemble, output, &gains);
    let exits = tally.exits(&gains);
    let walks = [("f32", keys::Keys::for_floats(&gains)), ("i16", keys::Keys::for_integers(&gains))];
    let walks = walks.map(|(sample, keys)| {
        let (main, parts) = layout::lay_out(&gains, &exits, &keys, &tally, may_jump);
        Walk { sample, keys: keys.keys, main, parts }
    });
    Program { tally, walks }
}
