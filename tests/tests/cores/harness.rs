//! The harness itself: it links C, measures rightly, and reports a program that goes wrong.

use std::time::Duration;

use spinney_boards::{Board, Program, output_of};

const SOURCE: &str = r#"
#![no_std]
#![no_main]
use spinney_device::{input, meter, println};

unsafe extern "C" {
    safe fn halve(x: f32) -> f32;
}

spinney_device::entry!(main);
fn main() {
    match input() {
        b"c" => println!("{}", halve(85.0) as u32),
        b"count" => {
            let mut hundred = || unsafe { core::arch::asm!(".rept 100", "nop", ".endr") };
            let counter = meter::Counter::calibrate();
            println!("{}", counter.instructions(&mut hundred));
        }
        b"stack" => println!("{}", meter::stack(&mut || _ = core::hint::black_box(&mut [1_u32; 250]))),
        b"fault" => unsafe { core::arch::asm!(".short 0, 0xde00") },
        b"hang" => loop {},
        _ => panic!("as asked"),
    }
}
"#;

#[test]
fn a_program_calls_c_and_is_measured_and_its_failures_are_errors() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("halve.c"), "float halve(float x) { return x / 2; }").unwrap();
    for board in Board::ALL {
        output_of(board.gcc().args(["-Os", "-c", "halve.c"]).current_dir(&folder)).unwrap();
        let elf = Program::new("harness", SOURCE).link(folder.path().join("halve.o")).build(board).unwrap();
        let number = |input| board.run(&elf, input).unwrap().trim().parse::<u32>().unwrap();
        assert_eq!(number(b"c"), 42);
        assert!((99..=101).contains(&number(b"count")), "{board} counted {}", number(b"count"));
        assert!((1000..1064).contains(&number(b"stack")), "{board} used {}", number(b"stack"));

        let error = |input| board.run(&elf, input).unwrap_err().to_string();
        assert!(error(b"panic").contains("as asked"));
        assert!(error(b"fault").contains("fault at"));
        let hang = board.run_within(Duration::from_millis(200), &elf, b"hang");
        assert!(hang.unwrap_err().to_string().contains("did not end"));
    }
}
