//! Features have the bits that release 0.2.0 gave them, in the portable loops and in each core's assembly.

use spinney_boards::{Board, Program};

use crate::sweep::digests;

/// What the sweep gives with the runtime of that release, which shared nothing between features or windows.
const RELEASED: [u32; 24] = [
    0x8f0dfdb4, 0xace9d72e, 0xcd3bb33f, 0xf8e6325a, 0xed9c285a, 0xea6cf700, 0xf4624823, 0xc70510cd,
    0xfaa1e7c1, 0x5b18a306, 0x5bfe7350, 0x663d2814, 0x0db62f09, 0x99c2a55b, 0xa1fd779e, 0x81f54ef2,
    0x3921ced5, 0x87dc3ad6, 0x1947ecd6, 0x709995ae, 0x5495014b, 0x12889f01, 0xd6b706a2, 0x2eabe13a,
];

#[test]
fn on_the_host() {
    assert_eq!(digests(), RELEASED);
}

#[test]
fn on_the_four_cores() {
    let source = r#"#![no_std]
        #![no_main]
        mod sweep;
        spinney_device::entry!(main);
        fn main() { spinney_device::println!("{:x?}", sweep::digests()); }"#;
    let program = Program::new("sweep", source).file("sweep.rs", include_str!("sweep.rs"));
    for board in Board::ALL {
        assert_eq!(
            board.run(&program.build(board).unwrap(), &[]).unwrap(),
            format!("{RELEASED:x?}\n"),
            "{board}"
        );
    }
}
