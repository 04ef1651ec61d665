//! Lowered code as text. The two languages differ in a few tokens here, and in their templates.

use minijinja::value::Serde;
use minijinja::{Value, context};
use spinney_runtime::format::float_key;

use super::{Language, literal};
use crate::export::lower::{self, Exit, Line, Operand, Test, Walk};
use crate::model::{Ensemble, Input, Linear, Output};

/// The values of the templates `branches.*`.
pub fn branches(
    ensemble: &Ensemble,
    output: &Output,
    inputs: &[Input],
    language: Language,
    prefix: &str,
) -> Value {
    let lowered: Vec<_> =
        inputs.iter().map(|&input| lower::walk(ensemble, output, input, language == Language::C)).collect();
    let walks = lowered.iter().map(|(tally, walk)| {
        let printer = Printer { language, prefix, walk, words: tally.start.len() };
        let text = |lines: &Vec<Line>| printer.statements(lines);
        let parts: Vec<_> = walk.parts.iter().map(text).collect();
        context! { sample => Serde(walk.input), keys => Serde(&walk.keys), main => text(&walk.main), parts }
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
}

impl Printer<'_> {
    fn statements(&self, lines: &[Line]) -> String {
        let mut depth = if self.language == Language::C { 2 } else { 4 };
        let indented = lines.iter().map(|&line| {
            depth -= usize::from(matches!(line, Line::Else | Line::End));
            let text = "  ".repeat(depth) + &self.statement(line) + "\n";
            depth += usize::from(matches!(line, Line::If(_) | Line::Else));
            text
        });
        indented.collect()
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

    fn condition(&self, Test { operand, under, limit }: Test) -> String {
        let sign = if under { "<" } else { ">=" };
        let (key, unsigned) = match operand {
            Operand::Row(feature) => return format!("row[{feature}] {sign} {limit}"),
            Operand::Key(key) => (key, false),
            Operand::UnsignedKey(key) => (key, true),
        };
        let (sign, limit) = match (self.language == Language::Rust && self.walk.keys[key].spread, under) {
            (false, _) => (sign, limit.to_string()),
            (true, true) => ("<", format!("({limit} * STEP - UNDER)")),
            (true, false) => (">", format!("({limit} * STEP - OVER)")),
        };
        match (unsigned, self.language) {
            (false, _) => format!("key[{key}] {sign} {limit}"),
            (true, Language::C) => format!("(uint32_t)key[{key}] {sign} {limit}u"),
            (true, Language::Rust) => format!("(key[{key}] as u32) {sign} {limit} as u32"),
        }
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
