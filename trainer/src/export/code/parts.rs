//! The C source that the library and the headers share, and how a header specialises it to one model.

use std::collections::BTreeMap;

use super::literal::hex_lines;

/// Each part with its source, after those that it needs.
macro_rules! parts {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../c/src/parts/", $name, ".h")))),*] };
}
const PARTS: [(&str, &str); 18] = parts!(
    "state" "base" "inputs" "answer" "packed" "terms" "regular" "levels" "network" "checksum" "region" "baseline"
    "arithmetic" "passes" "band" "spectrum" "features" "stream"
);
/// No array on an AVR can be larger.
const AVR_BYTES: usize = 32766;

/// One part's source.
pub fn source(name: &str) -> Option<&'static str> {
    PARTS.into_iter().find_map(|(part, source)| (part == name).then_some(source))
}

/// The parts that one header needs, with the numbers and tables that they ask its model for.
pub struct Specialised {
    prefix: String,
    parts: Vec<&'static str>,
    constants: BTreeMap<&'static str, String>,
    tables: Vec<String>,
}

impl Specialised {
    pub fn new(prefix: &str) -> Self {
        Self { prefix: prefix.to_owned(), parts: Vec::new(), constants: BTreeMap::new(), tables: Vec::new() }
    }

    /// Adds parts that it does not have yet. Each comes after those that it needs.
    pub fn include(&mut self, names: &[&'static str]) {
        let new: Vec<_> = names.iter().filter(|name| !self.parts.contains(name)).collect();
        self.parts.extend(new);
    }

    pub fn number(&mut self, name: &'static str, value: impl TryInto<u32>) {
        let value = value.try_into().ok().expect("a checked model's numbers fit 32 bits");
        self.constants.insert(name, format!("{value}ul"));
    }

    pub fn numbers<const N: usize>(&mut self, numbers: [(&'static str, usize); N]) {
        numbers.into_iter().for_each(|(name, value)| self.number(name, value));
    }

    pub fn table(&mut self, name: &'static str, bytes: &[u8]) {
        self.constants.insert(name, format!("SPINNEY_START_(spinney_{name}_table_)"));
        self.tables.push(table(&format!("{name}_table"), bytes));
    }

    /// The constants, the tables and the parts, with the header's own prefix on every name.
    pub fn text(&self) -> String {
        let [base, rest @ ..] = &self.parts.iter().filter_map(|name| source(name)).collect::<Vec<_>>()[..]
        else {
            return String::new();
        };
        let constants =
            self.constants.iter().map(|(name, value)| format!("#define SPINNEY_THE_{name}_ {value}\n"));
        let blocks = [(*base).to_owned(), KNOWN.to_owned(), constants.collect()];
        let blocks = blocks
            .into_iter()
            .chain(self.tables.iter().cloned())
            .chain(rest.iter().map(|&part| part.to_owned()));
        prefixed(&blocks.collect::<Vec<_>>().join("\n"), &self.prefix)
    }
}

/// How a header answers a part's questions. A call hides each constant from warnings about tests that always hold.
const KNOWN: &str = "\
typedef void spinney_model_;
SPINNEY_INLINE_ uint32_t spinney_known_(const spinney_model_ *m, uint32_t number) { return (void)m, number; }
#define SPINNEY_WIDE_(m, name) spinney_known_(m, SPINNEY_THE_##name##_)
#define SPINNEY_OF_(m, name) ((unsigned)spinney_known_(m, SPINNEY_THE_##name##_))
#define SPINNEY_AT_(m, name) ((void)m, SPINNEY_THE_##name##_)
#define SPINNEY_ROOM_(name) SPINNEY_THE_room_for_##name##_
";

/// The definition of a table that stays in flash on every core.
pub fn table(name: &str, bytes: &[u8]) -> String {
    let length = bytes.len().max(1);
    let refusal = if length > AVR_BYTES {
        format!(
            "#ifdef __AVR__\n#error \"A table of this model has {length} bytes, and AVR allows {AVR_BYTES}. Train or shrink it to 32K of flash or less.\"\n#endif\n"
        )
    } else {
        String::new()
    };
    // An even length keeps the code that may follow it on an AVR aligned.
    let length = length.next_multiple_of(2);
    let lines: String = hex_lines(if bytes.is_empty() { &[0] } else { bytes })
        .iter()
        .map(|line| format!("    {line}\n"))
        .collect();
    format!(
        "{refusal}static const uint8_t spinney_{name}_[{length}] SPINNEY_TABLE_(spinney_{name}_) = {{\n{lines}}};\n"
    )
}

/// Shared source under a header's own names.
pub fn prefixed(source: &str, prefix: &str) -> String {
    // Through a mark, in case the prefix holds either name.
    source
        .replace("SPINNEY_", "\0")
        .replace("spinney_", &format!("{prefix}_"))
        .replace('\0', &format!("{}_", prefix.to_ascii_uppercase()))
}
