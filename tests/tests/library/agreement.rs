//! Good files give the host's bits.

use std::fs;
use std::sync::LazyLock;

use spinney_boards::{Board, Program, root};
use spinney_tests::generated;
use spinney_trainer::export::blob::{self, Aligned};
use spinney_trainer::export::{Layout, vectors};

use crate::{Named, Project, WARNINGS, assert_same_as_rust, blobs, joined, models, vectors_of};

/// Each blob of each release with its vectors, as that release wrote them.
pub fn released() -> Vec<Named> {
    let folder = root().join("tests/fixtures");
    let files = |release: &'static str| {
        let entries = fs::read_dir(folder.join(release)).unwrap();
        entries.map(move |entry| format!("{release}/{}", entry.unwrap().file_name().display()))
    };
    let mut names: Vec<_> =
        ["v1", "v2"].into_iter().flat_map(files).filter(|name| name.ends_with(".bin")).collect();
    names.sort();
    assert_eq!(names.len(), 3 * 24 + 4 * 21);
    let update = |name: String| {
        let vectors = format!("{}.vectors", name.split('.').next().unwrap());
        let files = [&name].into_iter().chain((!name.contains(".update.")).then_some(&vectors));
        let bytes = files.flat_map(|file| fs::read(folder.join(file)).unwrap()).collect();
        (name, bytes)
    };
    names.into_iter().map(update).collect()
}

/// Every kind of model in every layout, each with its vectors.
static UPDATES: LazyLock<Vec<Named>> = LazyLock::new(|| {
    let awkward = generated::awkward_sizes().into_iter().map(|(name, model)| (name.to_owned(), model));
    let updates = models(150).into_iter().chain(awkward).flat_map(|named| {
        let vectors = vectors_of(&named.1, 16);
        blobs(&named).into_iter().map(move |(name, blob)| (name, [&blob[..], &vectors[..]].concat()))
    });
    let edges = generated::edges().into_iter().map(|(name, model, rows)| {
        let (blob, vectors) =
            (blob::encode(&model, Layout::Fixed).unwrap(), vectors::encode(&model, &rows).unwrap());
        (name, [&blob[..], &vectors[..]].concat())
    });
    updates.chain(edges).chain(released()).collect()
});

pub fn assert_all_pass(how: &str, run: impl FnOnce(&[Named]) -> String) {
    for (outcome, (name, _)) in assert_same_as_rust(how, &UPDATES, &run(&UPDATES)).iter().zip(&*UPDATES) {
        assert_eq!(outcome[..2], [0, 0], "{name}");
    }
}

#[test]
fn as_c_and_as_cpp_on_the_host() {
    for compiler in [
        "gcc -std=c99 -O3 -march=native -ffp-contract=fast -Wstrict-aliasing=1",
        "g++ -std=c++11 -O0",
        "clang++ -std=c++20 -x c++ -Os",
    ] {
        assert_all_pass(compiler, |updates| Project::compiled_by(compiler).probe(updates));
    }
}

const FIRMWARE: &str = r#"
#![no_std]
#![no_main]
unsafe extern "C" {
    fn probe(bytes: *const u8, length: usize, outcome: &mut [u32; 3]);
}
spinney_device::entry!(main);
fn main() {
    for part in spinney_device::parts() {
        let mut outcome = [0; 3];
        unsafe { probe(part.as_ptr(), part.len(), &mut outcome) };
        spinney_device::println!("{outcome:?}");
    }
}
"#;

/// Each core takes another level. GCC fuses multiply-add on the Cortex-M4F. Jump tables would need
/// GCC's own helpers, which the firmware does not link.
#[test]
fn on_the_four_cores_with_no_c_library_and_no_writable_statics() {
    for (board, flags) in
        Board::ALL.into_iter().zip(["-Os -fno-jump-tables", "-O0", "-O2 -ffp-contract=fast", "-O1"])
    {
        let project = Project::new();
        project.cross_compile(board, &format!("{flags} -c spinney.c probe.c"));
        let nm = board.gcc().get_program().to_string_lossy().replace("gcc", "nm");
        for line in project.run(&format!("{nm} spinney.o")).lines() {
            let [name, kind, ..] = line.split(' ').rev().collect::<Vec<_>>()[..] else { panic!("{line}") };
            let is_the_compilers = name.starts_with("__") && !name.contains("mem");
            assert!("tTr".contains(kind) || kind == "U" && is_the_compilers, "{board}: {line}");
        }
        let program = Program::new("c-library", FIRMWARE);
        let program = program.link(project.0.path().join("probe.o")).link(project.0.path().join("spinney.o"));
        let elf = program.build(board).unwrap();
        assert_all_pass(&format!("{board} {flags}"), |updates| board.run(&elf, &joined(updates)).unwrap());
    }
}

/// The blob of a window model of the first release, which has its plan among its labels.
pub fn released_window() -> Named {
    let has_plan =
        |bytes: &[u8]| spinney_runtime::Model::from_bytes(&Aligned::from(bytes)).unwrap().plan().is_ok();
    let blobs = released().into_iter().filter(|(name, bytes)| name.starts_with("v1") && has_plan(bytes)).map(
        |(name, bytes)| (name, bytes[..bytes.len() - spinney_runtime::vectors_in(&bytes).len()].to_vec()),
    );
    blobs.min_by_key(|(_, blob)| blob.len()).unwrap()
}

/// An `int` has 16 bits there. Each update is copied from flash, since a blob must be in RAM.
#[test]
fn on_an_avr() {
    const MAIN: &str = "
        UCSR0B = 1 << TXEN0;
        for (unsigned i = 0; i < sizeof lengths / sizeof *lengths; i++) {
            memcpy_P(slot, updates[i], lengths[i]);
            int error = spinney_load(&model, slot, lengths[i]);
            if (!error) error = spinney_update(&model, slot, lengths[i], model.fingerprint, storage, 400);
            put('='), put((char)('A' + error)), put('\\n');
        }
        cli();
        sleep_mode();";
    // The smallest of each layout and each set of flags.
    let mut chosen = std::collections::BTreeMap::new();
    for named @ (_, model) in &models(60) {
        let vectors = vectors_of(model, 3);
        for (name, blob) in blobs(named) {
            let header = *spinney_runtime::Model::from_bytes(&Aligned::from(&blob[..])).unwrap().header();
            if blob.len() + vectors.len() < 2000 {
                let update = (name, [&blob[..], &vectors[..]].concat());
                chosen.entry((header.layout, header.flags & 17, model.has_row_rules())).or_insert(update);
            }
        }
    }
    let window = released()
        .into_iter()
        .filter(|(name, _)| name.starts_with("v1/window"))
        .min_by_key(|(_, update)| update.len());
    let framed = [1, 2].map(|place| {
        let named = (format!("frames {place}"), spinney_tests::windowed::framed_models().remove(place));
        let (name, blob) = blobs(&named).pop().unwrap();
        (name, [&blob[..], &vectors_of(&named.1, 3)[..]].concat())
    });
    let updates: Vec<_> = chosen.into_values().chain(window).chain(framed).collect();
    let (mut arrays, mut names) = (String::new(), String::new());
    for (index, (_, bytes)) in updates.iter().enumerate() {
        arrays += &format!("static const uint8_t u{index}[] PROGMEM = {{{}}};\n", listed(bytes.iter()));
        names += &format!("u{index},");
    }
    let (project, lengths) = (Project::new(), listed(updates.iter().map(|(_, bytes)| bytes.len())));
    let source = format!(
        "#include <avr/interrupt.h>\n#include <avr/pgmspace.h>\n#include <avr/sleep.h>\n#include \"spinney.h\"\n{arrays}
        static const uint8_t *const updates[] = {{{names}}};
        static const size_t lengths[] = {{{lengths}}};
        static uint8_t slot[12000] __attribute__((aligned(4)));
        static int16_t storage[400];
        static spinney_model model;
        static void put(char c) {{ while (!(UCSR0A & 1 << UDRE0)) {{}} UDR0 = (uint8_t)c; }}
        int main(void) {{ {MAIN} }}\n"
    );
    project.write("main.c", source);
    project.run(&format!("avr-g++ -std=c++11 -mmcu=atmega1284p {WARNINGS} -fsyntax-only spinney.c"));
    project.run(&format!("avr-gcc -std=c99 -mmcu=atmega1284p -Os {WARNINGS} -c spinney.c"));
    project.run("avr-gcc -std=c99 -mmcu=atmega1284p -Os main.c spinney.o -o main.elf");
    let mut simavr = std::process::Command::new("simavr");
    let output = simavr
        .args(["-m", "atmega1284p", "-f", "16000000"])
        .arg(project.0.path().join("main.elf"))
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    let names: Vec<_> = updates.iter().map(|(name, bytes)| (name, bytes.len())).collect();
    assert!(updates.len() > 12 && printed.matches("=A").count() == updates.len(), "{names:?}\n{printed}");
}

fn listed(numbers: impl Iterator<Item = impl ToString>) -> String {
    numbers.map(|number| number.to_string()).collect::<Vec<_>>().join(",")
}
