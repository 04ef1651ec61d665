//! The C source that the library and the headers share, and how a header specialises it to one model.

use super::literal::hex_lines;
use crate::export::kernels::{Program, Table};

/// Each part with its source, after those that it needs.
macro_rules! parts {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("../../../c/src/parts/", $name, ".h")))),*] };
}
const PARTS: [(&str, &str); 30] = parts!(
    "state" "base" "loops" "constants" "inputs" "answer" "packed" "terms" "regular" "levels" "dot_assembly" "dot" "network"
    "convolution" "checksum" "region" "baseline" "arithmetic" "passes_assembly" "passes" "frames" "motion" "travel"
    "carry" "sines" "band" "spectrum_assembly" "spectrum" "features" "stream"
);
/// No array on an AVR can be larger.
const AVR_BYTES: usize = 32766;

/// One part's source.
pub fn source(name: &str) -> Option<&'static str> {
    PARTS.into_iter().find_map(|(part, source)| (part == name).then_some(source))
}

/// The parts that a program's kernels need, with its numbers and tables, and the header's own prefix on every name.
pub fn specialised(program: &Program, prefix: &str) -> String {
    let calls = || program.calls.iter();
    let is_needed = |name: &&str| calls().any(|call| call.kernel.parts.contains(name));
    let parts = PARTS.into_iter().filter(|(name, _)| is_needed(name));
    // These say how tables are kept, and the others read them.
    let (first, parts): (Vec<_>, Vec<_>) = parts.partition(|(name, _)| ["base", "loops"].contains(name));
    let [first, parts] = [first, parts].map(|some| some.into_iter().map(|(_, source)| source.to_owned()));
    let numbers = calls()
        .flat_map(|call| &call.numbers)
        .map(|(name, value)| format!("#define SPINNEY_THE_{name}_ {value}ul\n"));
    let tables = calls().flat_map(|call| &call.tables).map(|Table { name, bytes, for_dsp }| {
        let of = |bytes: &[u8]| table(&format!("{name}_table"), bytes);
        let definition = match for_dsp {
            Some(other) => format!("#ifdef SPINNEY_DSP_\n{}#else\n{}#endif\n", of(other), of(bytes)),
            None => of(bytes),
        };
        format!("{definition}#define SPINNEY_THE_{name}_ SPINNEY_START_(spinney_{name}_table_)\n")
    });
    let head = first.chain([KNOWN.to_owned(), numbers.collect()]);
    prefixed(&head.chain(tables).chain(parts).collect::<Vec<_>>().join("\n"), prefix)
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
