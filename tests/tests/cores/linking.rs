//! What the linker can prove: no panic, no static RAM, and no code that the firmware did not ask for.

use spinney_boards::{Board, Footprint, Program};

const SAMPLES: &[&str] = &["f32", "i16"];
/// One of each architecture, and neither has an FPU.
const BOARDS: [Board; 2] = [Board::M0, Board::RV32];

fn footprint(program: &Program, board: Board) -> Footprint {
    Footprint::of(&program.build(board).unwrap()).unwrap()
}

#[test]
fn no_call_can_panic_or_needs_static_ram() {
    let program = Program::calling(
        &["Model", "Trees", "FixedTrees", "PackedTrees", "Linear"],
        &["classify", "classify_in", "probabilities", "regress", "label", "replay"],
        SAMPLES,
    );
    for board in BOARDS {
        for program in [program.clone(), program.clone().for_speed()] {
            let Footprint { flash, ram, .. } = footprint(&program, board);
            assert!(flash > 10_000, "on {board} the calls were optimised away, to {flash} bytes");
            assert_eq!(ram, 0, "{board}");
        }
    }
}

#[test]
fn a_program_that_can_panic_does_not_link() {
    for board in BOARDS {
        let error = Program::calling(&["Linear"], &["unwrap"], &[]).build(board).unwrap_err();
        assert!(format!("{error:#}").contains("undefined symbol: this_program_can_panic"), "{error:#}");
    }
}

/// Whether this is a routine such as `__aeabi_fadd`, `__aeabi_i2f` or `__addsf3`.
fn is_soft_float(symbol: &str) -> bool {
    let marks = ["aeabi_f", "aeabi_d", "2f", "2d", "sf", "df"];
    symbol.starts_with("__") && marks.iter().any(|mark| symbol.contains(mark))
}

#[test]
fn classifying_with_trees_links_no_soft_float_and_so_no_linear_model() {
    for board in BOARDS {
        let unwanted = |alias| {
            let program = Program::calling(&[alias], &["classify", "classify_in", "label"], SAMPLES);
            let mut symbols = footprint(&program, board).symbols;
            symbols.retain(|symbol| is_soft_float(symbol) || symbol.contains("linear"));
            symbols
        };
        assert_eq!(unwanted("Trees"), [""; 0], "{board}");
        assert!(unwanted("Model").iter().any(|symbol| is_soft_float(symbol)), "{board}");
    }
}
