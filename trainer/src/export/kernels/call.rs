//! What is known of a kernel, and of one call to it.

use crate::export::cost::Price;
use crate::model::Input;

/// A piece of device code that is written once in C and once in Rust, and has a cost of its own.
#[derive(Debug)]
pub struct Kernel {
    /// The functions that it is entered by, which have these names in both languages. Its cost is what is measured in
    /// them, and in whatever they call that is no other kernel. Kernels that are inlined together share their list.
    pub functions: &'static [&'static str],
    /// The files of `c/src/parts` that a header needs for it.
    pub parts: &'static [&'static str],
    /// The template of its code in a `model.rs`, unless its caller's has that.
    pub rust: Option<&'static str>,
    /// What the C library and the runtime's type must have for it.
    pub kind: Option<Kind>,
    /// Whether it is a helper of several kernels. It is linked once, and its time and stack count as its callers'.
    /// Its functions are all whose names hold one of the listed ones.
    pub is_routine: bool,
    /// Whether its time depends on the row so much that no test can find the slowest.
    pub is_unsteady: bool,
}

impl Kernel {
    pub(super) const fn entered_by(functions: &'static [&'static str]) -> Self {
        Self { functions, parts: &[], rust: None, kind: None, is_routine: false, is_unsteady: false }
    }

    /// The name that its cost is measured under.
    pub fn name(&self) -> &'static str {
        self.functions[0]
    }
}

/// A share of the C library or of the runtime that firmware can leave out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[expect(missing_docs, reason = "`spinney.h` describes each")]
pub enum Kind {
    Fixed,
    Packed,
    Linear,
    Regular,
    Network,
    Regions,
    Windows,
    Sentinels,
    Convolution,
}

/// Constant bytes that a kernel reads.
#[derive(Clone, Debug)]
pub struct Table {
    /// What the C parts and the Rust templates call it.
    pub name: &'static str,
    /// Its contents.
    pub bytes: Vec<u8>,
    /// The same in another order, if a core with the DSP extension wants one.
    pub for_dsp: Option<Vec<u8>>,
}

/// One use of a kernel, with its sizes.
#[derive(Clone, Debug)]
pub struct Call {
    /// The kernel.
    pub kernel: &'static Kernel,
    /// The number of calls that it is made within.
    pub depth: usize,
    /// The type of the values that it reads, or `I16` where that makes no difference.
    pub input: Input,
    /// The numbers that compiled code is specialised by.
    pub numbers: Vec<(&'static str, u32)>,
    /// The tables of compiled code.
    pub tables: Vec<Table>,
    /// Its formula: each price, with how often it is paid.
    pub terms: Vec<(&'static Price, usize)>,
    /// The bytes of flash that are known without a price: the tables that are linked, or the blob.
    pub stored: usize,
    /// The same for the arrays on its stack.
    pub scratch: usize,
    /// The same for the arrays that it keeps between calls.
    pub kept: usize,
}

impl Call {
    pub(super) fn new(kernel: &'static Kernel, depth: usize) -> Self {
        let (numbers, tables, terms) = (Vec::new(), Vec::new(), Vec::new());
        Self { kernel, depth, input: Input::I16, numbers, tables, terms, stored: 0, scratch: 0, kept: 0 }
    }

    /// Adds to the formula. A condition counts as 0 or 1.
    pub(super) fn pay(&mut self, price: &'static Price, times: impl Into<usize>) -> &mut Self {
        self.terms.push((price, times.into()));
        self
    }

    pub(super) fn pay_once(&mut self, prices: &[&'static Price]) -> &mut Self {
        self.terms.extend(prices.iter().map(|&price| (price, 1)));
        self
    }

    pub(super) fn number(&mut self, name: &'static str, value: impl TryInto<u32>) -> &mut Self {
        self.numbers.push((name, value.try_into().ok().expect("a checked model's numbers fit 32 bits")));
        self
    }

    pub(super) fn table(&mut self, name: &'static str, bytes: &[u8]) -> &mut Self {
        self.table_if(true, name, bytes)
    }

    /// A table that takes flash only if it `is_linked`. Else the code names it, and a compiler sees that it is not needed.
    pub(super) fn table_if(&mut self, is_linked: bool, name: &'static str, bytes: &[u8]) -> &mut Self {
        self.stored += if is_linked { bytes.len().next_multiple_of(4) } else { 0 };
        self.tables.push(Table { name, bytes: bytes.to_vec(), for_dsp: None });
        self
    }

    /// Gives the last table its other order.
    pub(super) fn for_dsp(&mut self, bytes: Option<Vec<u8>>) -> &mut Self {
        self.tables.last_mut().expect("it follows a table").for_dsp = bytes;
        self
    }

    pub(super) fn scratch(&mut self, bytes: usize) -> &mut Self {
        self.scratch += bytes;
        self
    }
}

/// The text of a template of Rust code.
macro_rules! rust {
    ($name:literal) => {
        Some(include_str!(concat!("../code/templates/", $name, ".rs.jinja")))
    };
}
pub(super) use rust;
