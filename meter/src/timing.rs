//! The cycles and the stack that each core takes for a block of code, with no flash wait states.

use spinney_trainer::model::Core;

/// Instructions that run one after another.
#[derive(Clone, Copy, Default)]
pub struct Block {
    pub instructions: usize,
    pub cycles: usize,
    /// The cycles more, if the next block does not follow this one.
    pub jump: usize,
    /// The bytes by which its instructions lower the stack pointer, where they state them.
    pub pushed: u64,
}

impl Block {
    pub fn of(core: Core, code: &[u8]) -> Self {
        let mut halves = code.as_chunks().0.iter().map(|&half| u16::from_le_bytes(half));
        let mut block = Self::default();
        while let Some(op) = halves.next() {
            let is_wide = if core == Core::Rv32 { op & 3 == 3 } else { op >= 0xE800 };
            let second = if is_wide { halves.next().unwrap_or(0) } else { 0 };
            let (cycles, jump) = match core {
                Core::M0 => (cortex_m0_plus(op), (0xD000..0xDE00).contains(&op).into()),
                Core::M4f => (cortex_m4(op, second), 3),
                Core::Rv32 => (ibex(op, second), 2),
            };
            block.instructions += 1;
            block.cycles += cycles as usize;
            block.jump = jump;
            block.pushed += u64::from(if core == Core::Rv32 { riscv_push } else { thumb_push }(op, second));
        }
        block
    }
}

fn thumb_push(op: u16, second: u16) -> u32 {
    match op {
        0xB400..0xB600 => 4 * (op & 0x1FF).count_ones(), // PUSH
        0xB080..0xB100 => 4 * u32::from(op & 0x7F),      // SUB from SP
        0xE92D => 4 * second.count_ones(),               // PUSH.W
        0xED2D | 0xE96D => 4 * u32::from(second & 0xFF), // VPUSH, and STRD that lowers SP
        0xF84D if second & 0xF00 == 0xD00 => (second & 0xFF).into(), // STR that lowers SP
        _ => 0,
    }
}

fn riscv_push(op: u16, second: u16) -> u32 {
    let bits = |low: u16, count: u16, place: u16| (op >> low & ((1 << count) - 1)) << place;
    u32::from(match op & 0xFF83 {
        0x1101 => 32 - bits(2, 5, 0), // C.ADDI to SP
        0x7101 => 512 - (bits(6, 1, 4) | bits(2, 1, 5) | bits(5, 1, 6) | bits(3, 2, 7)), // C.ADDI16SP
        _ if op == 0x0113 && second & 0x800F == 0x8001 => 4096 - (second >> 4), // ADDI to SP
        _ => 0,
    })
}

/// From the instruction summary of the Cortex-M0+ manual. A conditional branch takes one more if it is taken.
fn cortex_m0_plus(op: u16) -> u32 {
    let (registers, with_return) = ((op & 0xFF).count_ones(), u32::from(op >> 8 & 1));
    match op {
        0xE800.. => 3,                                     // BL, barriers and special registers
        0xE000.. | 0x4700..0x4800 => 2,                    // B, BX and BLX
        _ if op & 0xFD87 == 0x4487 => 2,                   // ADD and MOV to PC
        0x4800..0xA000 => 2,                               // one load or store
        0xC000..0xD000 => 1 + registers,                   // LDM and STM
        0xB400..0xB600 => 1 + registers + with_return,     // PUSH
        0xBC00..0xBE00 => 1 + registers + 3 * with_return, // POP
        _ => 1,
    }
}

/// The slow end of each range in the Cortex-M4 manual's instruction summary, less the refill after a jump.
fn cortex_m4(op: u16, second: u16) -> u32 {
    match op {
        0xD000..0xE800 | 0x4400..0x4800 => 1, // jumps
        0xBD00..0xBE00 => cortex_m0_plus(op) - 2,
        ..0xE800 => cortex_m0_plus(op),
        _ if op & 0xFE40 == 0xE800 => 1 + second.count_ones(), // LDM and STM
        _ if op & 0xFE40 == 0xE840 => 3,                       // LDRD, STRD and table branches
        0xF800..0xFA00 => 2,                                   // one load or store
        _ if op & 0xFFD0 == 0xFB90 => 12,                      // division
        // The FPU's loads and stores, of one register or of several.
        0xEC00..0xEE00 if op & 0x120 == 0x100 || op & 0x1E0 == 0x40 => 2,
        0xEC00..0xEE00 => 1 + u32::from(second & 0xFF),
        0xEE00..0xEF00 if second & 0x10 == 0 => match op & 0xB0 {
            0x80 => 14,                                            // VDIV
            _ if op & 0xBF == 0xB1 && second & 0xC0 == 0xC0 => 14, // VSQRT
            0x00 | 0x10 | 0x90 | 0xA0 => 3,                        // multiplying and adding at once
            _ => 1,
        },
        _ => 1,
    }
}

/// From the table of stalls in the manual of lowRISC's Ibex, with the fast multiplier, less those after a jump.
fn ibex(op: u16, second: u16) -> u32 {
    match op & 0x7F {
        _ if op & 3 != 3 => 1 + u32::from(op & 3 != 1 && matches!(op >> 13, 2 | 6)),
        0x33 if second >> 9 == 1 => [3, 4, 4, 4, 38, 38, 38, 38][usize::from(op >> 12 & 7)], // MUL, its high halves, division
        0x03 | 0x23 => 2,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_block_takes_what_the_manuals_say() {
        let of = |core, halves: &[u16]| {
            let block = Block::of(core, bytemuck::cast_slice(halves));
            (block.instructions, block.cycles, block.jump, block.pushed)
        };
        // push {r4, lr}; ldr r0, [r1]; muls r0, r0; bne
        assert_eq!(of(Core::M0, &[0xB510, 0x6808, 0x4340, 0xD1FC]), (4, 3 + 2 + 1 + 1, 1, 8));
        // udiv r0, r0, r1; pop {r4, pc}
        assert_eq!(of(Core::M4f, &[0xFBB0, 0xF0F1, 0xBD10]), (2, 12 + 3, 3, 0));
        // mul a0, a0, a1; c.lw a0, 0(a0)
        assert_eq!(of(Core::Rv32, &[0x0533, 0x02B5, 0x4108]), (2, 3 + 2, 2, 0));
        // c.addi sp, -16; c.addi16sp sp, -80; addi sp, sp, -1024
        assert_eq!(of(Core::Rv32, &[0x1141, 0x715D, 0x0113, 0xC001]), (3, 3, 2, 16 + 80 + 1024));
    }
}
