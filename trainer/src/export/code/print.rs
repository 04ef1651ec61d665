//! Lowered code as text. The two languages differ in a few tokens here, and in their templates.

use minijinja::value::Serde;
use minijinja::{Value, context};
use spinney_runtime::format::float_key;

use super::lower::{Exit, Line, Operand, Program, Test};
use super::{Language, literal};
use crate::model::Linear;

/// The values of the templates `branches.*`.
pub fn program(program: &Program, language: Language, prefix: &str) -> Value {
    let walks = program.walks.iter().map(|walk| {
        let printer = Printer { language, prefix, sample: walk.sample, words: program.tally.start.len() };
        let text = |lines: &Vec<Line>| printer.statements(lines);
        let parts: Vec<_> = walk.parts.iter().map(text).collect();
        context! { sample => walk.sample, keys => Serde(&walk.keys), main => text(&walk.main), parts }
    });
    context! { tally => Serde(&program.tally), walks => walks.collect::<Vec<_>>() }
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
    sample: &'a str,
    words: usize,
}

impl Printer<'_> {
    fn statements(&self, lines: &[Line]) -> String {
        let mut depth = if self.language == Language::C { 2 } else { 6 };
        let indented = lines.iter().map(|line| {
            depth -= usize::from(matches!(line, Line::Else | Line::End));
            let text = "  ".repeat(depth) + &self.statement(line) + "\n";
            depth += usize::from(matches!(line, Line::If(_) | Line::Else));
            text
        });
        indented.collect()
    }

    fn statement(&self, line: &Line) -> String {
        match *line {
            Line::If(test) => self.open(&self.condition(test)),
            Line::Else => "} else {".to_owned(),
            Line::End => "}".to_owned(),
            Line::Add { word, amount } => format!("sum[{word}] += {amount};"),
            Line::Call(part) => self.function(&format!("part_{}_{part}", self.sample)) + "(row, key, sum);",
            Line::Exit(exit) => {
                let (settled, class) = self.exit(exit);
                let class = if self.language == Language::C { class } else { format!("Some({class})") };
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
        let (operand, suffix) = match (operand, self.language) {
            (Operand::Row(feature), _) => (format!("row[{feature}]"), ""),
            (Operand::Key(key), _) => (format!("key[{key}]"), ""),
            (Operand::UnsignedKey(key), Language::C) => (format!("(uint32_t)key[{key}]"), "u"),
            (Operand::UnsignedKey(key), Language::Rust) => (format!("(key[{key}] as u32)"), ""),
        };
        format!("{operand} {} {limit}{suffix}", if under { "<" } else { ">=" })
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
                format!("{}(sum)", self.function("winner")),
            ),
        }
    }
}
