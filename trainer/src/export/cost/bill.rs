//! Counts of priced terms.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use serde::Serialize;

use super::{Cost, Form};
use crate::model::Core;

/// A term's flash, stack and cycles: for the header and then the blob, each on every core.
static PRICES: LazyLock<HashMap<&str, Vec<f64>>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let (term, prices) = line.split_once(',').expect("a term has prices");
        (term, prices.split(',').map(|price| price.parse().expect("prices are numbers")).collect())
    };
    include_str!("prices.csv").lines().skip(1).map(row).collect()
});

/// What one program is made of, and what its slowest call does.
#[derive(Clone, Debug, Serialize)]
pub struct Bill {
    /// The pieces of code that it links. Each takes flash, stack and cycles once.
    parts: BTreeMap<String, f64>,
    /// Statements of generated code, which take flash.
    code: BTreeMap<String, f64>,
    /// What the slowest call does, which takes cycles.
    steps: BTreeMap<String, f64>,
    /// The bytes that are known exactly.
    tables: usize,
    stack: usize,
    /// The arrays that are given up before the body starts.
    #[serde(skip)]
    earlier_stack: usize,
    pub(super) ram: usize,
    #[serde(skip)]
    pub(super) form: Form,
    /// Whether the values that are read are `f32`.
    #[serde(skip)]
    pub(super) floats: bool,
}

impl Bill {
    pub(super) fn new(form: Form, floats: bool) -> Self {
        let none = BTreeMap::new;
        Self {
            parts: none(),
            code: none(),
            steps: none(),
            tables: 0,
            stack: 0,
            earlier_stack: 0,
            ram: 0,
            form,
            floats,
        }
    }

    /// A term whose price depends on the type of the values.
    pub(super) fn typed(&self, term: &str) -> String {
        format!("{term} {}", if self.floats { "f32" } else { "i16" })
    }

    pub(super) fn part(&mut self, term: &str) {
        self.parts.insert(term.to_owned(), 1.0);
    }

    pub(super) fn part_if(&mut self, is_linked: bool, term: &str) {
        if is_linked {
            self.part(term);
        }
    }

    pub(super) fn step(&mut self, term: &str, count: usize) {
        *self.steps.entry(term.to_owned()).or_default() += count as f64;
    }

    /// Statements that only a header has.
    pub(super) fn code(&mut self, term: &str, count: usize) {
        if self.form == Form::Header {
            *self.code.entry(term.to_owned()).or_default() += count as f64;
        }
    }

    /// A table in a header. A blob's tables count with the blob.
    pub(super) fn table(&mut self, bytes: usize) {
        self.tables += if self.form == Form::Header { bytes.next_multiple_of(4) } else { 0 };
    }

    /// An array on a header's stack. The runtime's arrays have fixed sizes, which are in its prices.
    pub(super) fn array(&mut self, bytes: usize) {
        let bytes = if self.form == Form::Header { bytes.next_multiple_of(4) } else { 0 };
        let reused = bytes.min(self.earlier_stack);
        self.earlier_stack -= reused;
        self.stack += bytes - reused;
    }

    /// Gives up the arrays so far, whose room later ones can have.
    pub(super) fn release_arrays(&mut self) {
        self.earlier_stack = self.stack;
    }

    /// What it all comes to on a core.
    pub fn total(&self, core: Core) -> Cost {
        let first = 3 * (core.pick([0, 1, 2]) + if self.form == Form::Header { 0 } else { 3 });
        let sum = |column: usize, terms: &[&BTreeMap<String, f64>]| {
            let price = |term: &str| PRICES.get(term).map_or(0.0, |prices| prices[first + column]);
            terms.iter().copied().flatten().map(|(term, count)| count * price(term)).sum::<f64>().ceil()
                as usize
        };
        Cost {
            flash: self.tables + sum(0, &[&self.parts, &self.code]),
            stack: self.stack + sum(1, &[&self.parts]),
            cycles: sum(2, &[&self.parts, &self.steps]),
            ram: self.ram,
            longest_push: None,
        }
    }

    /// The terms that it has and that have no price.
    pub fn unpriced(&self) -> impl Iterator<Item = &String> {
        let terms = [&self.parts, &self.code, &self.steps].into_iter().flatten();
        terms
            .filter(|&(term, &count)| count > 0.0 && !PRICES.contains_key(term.as_str()))
            .map(|(term, _)| term)
    }
}
