//! Lowered code as text. The two languages differ in a few tokens here, and in their templates.

use std::collections::BTreeMap;

use minijinja::value::Serde;
use minijinja::{Value, context};
use rayon::prelude::*;
use spinney_runtime::format::float_key;

use super::{Language, literal};
use crate::export::lower::{self, Exit, Line, Operand, Test, Walk};
use crate::model::tree::Side;
use crate::model::{Ensemble, Input, Linear, Output};

/// The values of the templates `branches.*`.
pub fn branches(
    ensemble: &Ensemble,
    output: &Output,
    inputs: &[Input],
    language: Language,
    prefix: &str,
) -> Value {
    let (in_place, may_jump) = (lower::read_in_place(ensemble), language == Language::C);
    let lowered: Vec<_> =
        inputs.par_iter().map(|&input| lower::walk(ensemble, output, input, &in_place, may_jump)).collect();
    let walks = lowered.par_iter().map(|(tally, walk)| {
        let limits = walk.long_limits();
        let places = limits.iter().copied().zip(0..).collect();
        let printer = Printer { language, prefix, walk, words: tally.start.len(), limits: places };
        let text = |lines: &Vec<Line>| Value::from(printer.statements(lines));
        let parts: Vec<_> = walk.parts.par_iter().map(text).collect();
        context! {
            sample => Serde(walk.input),
            keys => Serde(&walk.keys),
            reads_floats => walk.reads_floats(),
            limit_count => limits.len(),
            limits => literal::hex_lines(&limits),
            main => text(&walk.main),
            parts,
        }
    });
    let is_large = ensemble.cuts().count() > lower::LARGE;
    context! { is_large, tally => Serde(&lowered[0].0), walks => walks.collect::<Vec<_>>() }
}

/// The values of the templates `sums.*`: the terms without their zero weights.
pub fn sums(linear: &Linear) -> Value {
    let terms = linear.terms.iter().filter_map(|term| {
        let used = term.weights.iter().enumerate().filter(|&(_, &weight)| weight != 0.0);
        let weights: Vec<_> = used.map(|(score, &weight)| (score, literal::float(weight))).collect();
        (!weights.is_empty()).then(|| {
            context! {
                feature => term.feature,
                category => term.category,
                category_key => term.category.map(|code| float_key(code.into())),
                mean => literal::float(term.mean),
                weights,
            }
        })
    });
    let bias: Vec<_> = linear.bias.iter().map(|&bias| literal::float(bias)).collect();
    context! { bias, terms => terms.collect::<Vec<_>>() }
}

struct Printer<'a> {
    language: Language,
    /// What C's names start with.
    prefix: &'a str,
    walk: &'a Walk,
    words: usize,
    /// The place of each of `Walk::long_limits` in Rust's table of them.
    limits: BTreeMap<u32, usize>,
}

impl Printer<'_> {
    fn statements(&self, lines: &[Line]) -> String {
        let mut depth = if self.language == Language::C { 2 } else { 4 };
        // For each open `if`, any statement that its other side has yet to start with.
        let mut owed = Vec::new();
        let mut text = String::new();
        for (number, &line) in lines.iter().enumerate() {
            let mut statement = self.statement(line);
            match line {
                Line::If(test) => owed.push(self.with_way_back(test, number).map(|(opening, way_back)| {
                    statement = opening;
                    way_back
                })),
                Line::Else => statement.extend(owed.last_mut().and_then(Option::take)),
                Line::End => {
                    statement.extend(owed.pop().flatten().map(|way_back| format!(" else{way_back}")))
                }
                _ => {}
            }
            depth -= usize::from(matches!(line, Line::Else | Line::End));
            text.extend(std::iter::repeat_n("  ", depth).chain([&statement, "\n"]));
            depth += usize::from(matches!(line, Line::If(_) | Line::Else));
        }
        text
    }

    /// GCC lays code out as it is written when it optimises for size. So that most rows take no jump past the test for
    /// NaN, C has that test on the other side. This gives the `if` without it, and the test with its jump back.
    fn with_way_back(&self, test: Test, label: usize) -> Option<(String, String)> {
        let Operand::Float(feature, missing) = test.operand else { return None };
        (self.language == Language::C && test.under == (missing == Side::Left)).then(|| {
            (
                format!("{} nan{label}:;", self.open(&self.goes_with_missing(test, feature, missing))),
                format!(" {} goto nan{label}; }}", self.open(&self.is_stray(feature, missing))),
            )
        })
    }

    fn statement(&self, line: Line) -> String {
        match (line, self.language) {
            // A fence at each split keeps LLVM from making the comparisons of both sides.
            (Line::If(test), Language::Rust) if self.walk.parts.is_empty() => {
                format!("fence(); if {} {{", self.condition(test))
            }
            (Line::If(test), _) => self.open(&self.condition(test)),
            (Line::Else, _) => "} else {".to_owned(),
            (Line::End, _) => "}".to_owned(),
            (Line::Add { word, amount }, _) => format!("sum[{word}] += {amount};"),
            (Line::Label(label), _) => format!("to{label}:;"),
            (Line::Jump(label), _) => format!("goto to{label};"),
            (Line::Fence, _) => self.function("fence") + "();",
            (Line::Call(part), _) => {
                self.function(&format!("part_{}_{part}", self.walk.input)) + "(row, key, sum);"
            }
            (Line::Exit(exit), _) => {
                let (settled, class) = self.exit(exit);
                format!("{} return {class}; }}", self.open(&format!("{settled} && may_stop")))
            }
        }
    }

    fn open(&self, condition: &str) -> String {
        match self.language {
            Language::C => format!("if ({condition}) {{"),
            Language::Rust => format!("if {condition} {{"),
        }
    }

    fn function(&self, name: &str) -> String {
        match self.language {
            Language::C => format!("{}_{name}_", self.prefix),
            Language::Rust => name.to_owned(),
        }
    }

    fn condition(&self, test @ Test { operand, under, limit }: Test) -> String {
        let sign = if under { "<" } else { ">=" };
        let (key, unsigned) = match operand {
            Operand::Row(feature) => return format!("row[{feature}] {sign} {limit}"),
            Operand::Float(feature, missing) => {
                let either =
                    [self.goes_with_missing(test, feature, missing), self.is_stray(feature, missing)]
                        .join(" || ");
                return if under == (missing == Side::Left) { either } else { format!("!({either})") };
            }
            Operand::Key(key) => (key, false),
            Operand::UnsignedKey(key) => (key, true),
        };
        let (sign, limit) = match (self.language == Language::Rust && self.walk.keys[key].spread, under) {
            (false, _) => (
                sign,
                self.in_table(test).map_or_else(|| limit.to_string(), |entry| format!("({entry} as i32)")),
            ),
            (true, true) => ("<", format!("({limit} * STEP - UNDER)")),
            (true, false) => (">", format!("({limit} * STEP - OVER)")),
        };
        match (unsigned, self.language) {
            (false, _) => format!("key[{key}] {sign} {limit}"),
            (true, Language::C) => format!("(uint32_t)key[{key}] {sign} {limit}u"),
            (true, Language::Rust) => format!("(key[{key}] as u32) {sign} {limit} as u32"),
        }
    }

    /// Where Rust finds a test's limit, if that is long.
    fn in_table(&self, test: Test) -> Option<String> {
        let bits = self.walk.long_limit(test).filter(|_| self.language == Language::Rust)?;
        Some(format!("limits[{}]", self.limits[&bits]))
    }

    /// Bits order as floats do: with a sign against a positive threshold, and backwards without one against any other.
    /// This holds for the numbers that go the way of missing values, and for the NaNs of one sign.
    fn goes_with_missing(&self, test: Test, feature: u16, missing: Side) -> String {
        let (bits, is_signed) = (lower::bits_of_limit(test.limit), test.limit > 0);
        let left = match self.language {
            Language::C if is_signed => {
                format!("(int32_t){}(&row[{feature}]) < {bits:#x}", self.function("bits_at"))
            }
            Language::C => format!("{}(&row[{feature}]) > {bits:#x}u", self.function("bits_at")),
            Language::Rust => {
                let limit = self.in_table(test).unwrap_or_else(|| format!("{bits:#x}"));
                if is_signed {
                    format!("(row[{feature}].to_bits() as i32) < {limit} as i32")
                } else {
                    format!("row[{feature}].to_bits() > {limit}")
                }
            }
        };
        let holds = if missing == Side::Left { left } else { format!("!({left})") };
        if self.language == Language::C { format!("{}({holds})", self.function("mostly")) } else { holds }
    }

    /// This holds for the NaNs of the other sign.
    fn is_stray(&self, feature: u16, missing: Side) -> String {
        let test = self.function(if missing == Side::Left { "is_plus_nan" } else { "is_minus_nan" });
        format!("{test}({}row[{feature}])", if self.language == Language::C { "&" } else { "" })
    }

    /// The condition under which the class is settled, and the class.
    fn exit(&self, exit: Exit) -> (String, String) {
        let words =
            |joint: &str| (0..self.words).map(|word| format!("sum[{word}]")).collect::<Vec<_>>().join(joint);
        match exit {
            Exit::Positive => ("sum[0] > 0".to_owned(), "1".to_owned()),
            Exit::AtMost(limit) => (format!("sum[0] <= {limit}"), "0".to_owned()),
            Exit::Majority(mask) => (
                format!("(({}) & {mask:#x}) != 0", words(" | ")),
                format!("{}({})", self.function("majority"), words(", ")),
            ),
            Exit::Lead(lead) => (
                format!("{}(sum, {lead})", self.function("leads")),
                format!(
                    "{}({}sum)",
                    self.function("winner"),
                    if self.language == Language::C { "0, " } else { "" }
                ),
            ),
        }
    }
}
