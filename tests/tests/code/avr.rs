//! Headers on an ATmega328P, where `int` has 16 bits and constants in RAM would crowd out the stack.

use std::process::Command;

use spinney_tests::windowed::framed_models;
use spinney_trainer::export::Layout;
use spinney_trainer::export::vectors::{Options, Rows};

use crate::c::{Batch, WARNINGS};
use crate::subjects::{self, Subject};

/// Prints through the UART, and ends the simulation.
pub const BOARD: &str = r#"
#include <avr/interrupt.h>
#include <avr/sleep.h>
static inline void put(char c) {
    UCSR0B = 1 << TXEN0;
    while (!(UCSR0A & 1 << UDRE0)) {}
    UDR0 = (unsigned char)c;
}
static inline void stop(void) {
    cli();
    sleep_mode();
}
"#;

/// Builds `main.cpp` or `main.c`, and gives what the simulator shows of the UART.
pub fn simulate(batch: &Batch, compile: &str) -> String {
    batch.run(&format!("{compile} -mmcu=atmega328p -Os -o main.elf"));
    run(batch, "atmega328p")
}

/// What `main.elf` prints on this chip.
pub fn run(batch: &Batch, chip: &str) -> String {
    let mut simavr = Command::new("simavr");
    let output = simavr.args(["-m", chip, "-f", "16000000"]).arg(batch.path("main.elf")).output().unwrap();
    String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned()
}

#[test]
fn small_models_pass_their_self_tests_with_nothing_in_ram() {
    let small = ["forest_classes", "gbdt_two_classes", "gbdt_classes", "gbdt_values", "omp_classes", "ridge"];
    let all = subjects::learned();
    let chosen: Vec<_> =
        all.iter().filter(|one| small.iter().any(|name| one.name.starts_with(name))).collect();
    assert_eq!(chosen.len(), 2 * small.len());
    for subject in chosen {
        let batch = Batch::new([subject]);
        let main = "int main(void) { put('='); put(failures(0) ? 'N' : 'Y'); put('\\n'); stop(); }";
        batch.write("main.c", &format!("{BOARD}#include \"all.c\"\n{main}\n"));
        let printed = simulate(&batch, &format!("avr-gcc -std=c99 {WARNINGS} main.c"));
        assert!(printed.contains("=Y"), "{}: {printed}", subject.name);
        let sizes = batch.run("avr-size main.elf");
        let in_ram: Vec<_> = sizes.lines().nth(1).unwrap().split_whitespace().skip(1).take(2).collect();
        assert_eq!(in_ram, ["0", "0"], "{}", subject.name);
    }
}

#[test]
fn frames_and_convolutions_pass_their_self_tests() {
    for (place, model) in framed_models().into_iter().enumerate() {
        let rows = Rows::choose(&model, &Options { count: Some(6), rows: Vec::new() }).unwrap();
        let batch = Batch::new([&Subject {
            name: format!("framed{place}"),
            form: Layout::shipped(&model),
            model,
            rows,
        }]);
        let main = "int main(void) { put('='); put(failures(0) ? 'N' : 'Y'); put('\\n'); stop(); }";
        batch.write("main.c", &format!("{BOARD}#include \"all.c\"\n{main}\n"));
        batch.run(&format!("avr-gcc -std=c99 {WARNINGS} main.c -mmcu=atmega1284p -Os -o main.elf"));
        let printed = run(&batch, "atmega1284p");
        assert!(printed.contains("=Y"), "{place}: {printed}");
    }
}
