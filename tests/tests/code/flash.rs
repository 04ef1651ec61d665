//! Tables stay in flash, and are read rightly, on cores where that takes special care.

use std::process::Command;

use spinney_tests::generated::large_tree;
use spinney_trainer::export::Layout;

use crate::avr::BOARD;
use crate::c::{Batch, WARNINGS};
use crate::subjects::{self, Subject};

fn packed(name: &str, splits: usize) -> Subject {
    let forms = subjects::every_form(name, &large_tree(splits), &[]);
    forms.into_iter().find(|subject| subject.form == Layout::Packed).unwrap()
}

#[test]
fn three_large_headers_work_beyond_the_first_64_kib_of_an_atmega2560() {
    let subjects =
        [("first", 7100), ("second", 7101), ("third", 7102)].map(|(name, splits)| packed(name, splits));
    for subject in &subjects {
        let bytes = subject.form.blob_bytes(&subject.model).unwrap();
        assert!((28_000..32_000).contains(&bytes), "{bytes}");
    }
    let batch = Batch::new(&subjects);
    let main = "int main(void) { put('='); for (int i = 0; i < 3; i++) put(failures(i) ? 'N' : 'Y'); \
        put((char)pgm_read_byte(third_size_label(4) + 1)); put('\\n'); stop(); }";
    batch.write("main.c", &format!("{BOARD}#include \"all.c\"\n{main}\n"));
    batch.run(&format!("avr-gcc -std=c99 {WARNINGS} -mmcu=atmega2560 -Os main.c -o main.elf"));
    let printed = crate::avr::run(&batch, "atmega2560");
    assert!(printed.contains("=YYY4"), "{printed}");
}

#[test]
fn a_table_too_large_for_an_avr_gets_our_message() {
    let batch = Batch::new([&packed("large", 9000)]);
    let mut compile = Command::new("avr-gcc");
    compile.args(["-mmcu=atmega2560", "-Os", "-c", "all.c"]).current_dir(&batch.folder);
    let said = spinney_boards::output_of(&mut compile).unwrap_err().to_string();
    let first = said.lines().find(|line| line.contains("error")).unwrap();
    assert!(first.contains("AVR allows 32766"), "{said}");
}

/// The ESP8266's linker copies `.rodata` to RAM, and leaves `.irom.text` in flash. Its reads work on the host too.
#[test]
fn on_an_esp8266_no_table_is_in_ram() {
    let batch = Batch::new(&subjects::random(0..24));
    batch.assert_passes_on_host("clang -std=c99 -DESP8266");
    let symbols = batch.run("objdump -t main");
    let tables =
        symbols.lines().filter(|line| line.contains(" O ") && line.ends_with('_') && !line.contains(" _"));
    let (in_flash, in_ram): (Vec<_>, Vec<_>) =
        tables.filter(|line| line.contains(" l ")).partition(|line| line.contains(".irom.text"));
    assert!(in_flash.len() >= 24 && in_ram.is_empty(), "{in_ram:#?}");
}
