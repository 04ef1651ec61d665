//! The list of boards.

use std::fmt;
use std::process::Command;

/// A core, on the board that QEMU emulates for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Board {
    /// The core's name.
    pub core: &'static str,
    /// Rust's name for the target.
    pub target: &'static str,
    /// The bytes of flash that the board has. The micro:bit is emulated with more, so that tests can be large.
    pub flash: usize,
    /// The folder in `device/memory` that has its memory map.
    pub(crate) memory: &'static str,
    /// Where a program finds its input.
    pub(crate) input_address: u32,
    pub(crate) qemu: &'static [&'static str],
    gcc: &'static [&'static str],
}

impl Board {
    /// A Cortex-M0 on the BBC micro:bit. It has no FPU, and traps unaligned loads.
    pub const M0: Self = Self {
        core: "Cortex-M0",
        target: "thumbv6m-none-eabi",
        flash: 256 << 10,
        memory: "arm",
        input_address: 0x0040_0000,
        qemu: &["qemu-system-arm", "-M", "microbit", "-global", "nrf51-soc.flash-size=0x1400000"],
        gcc: &["arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m0"],
    };
    /// A Cortex-M3 on Arm's MPS2.
    pub const M3: Self = Self {
        core: "Cortex-M3",
        target: "thumbv7m-none-eabi",
        flash: 4 << 20,
        memory: "arm",
        input_address: 0x2100_0000,
        qemu: &["qemu-system-arm", "-M", "mps2-an385"],
        gcc: &["arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m3"],
    };
    /// A Cortex-M4 with its FPU, on Arm's MPS2.
    pub const M4F: Self = Self {
        core: "Cortex-M4F",
        target: "thumbv7em-none-eabihf",
        qemu: &["qemu-system-arm", "-M", "mps2-an386"],
        gcc: &["arm-none-eabi-gcc", "-mthumb", "-mcpu=cortex-m4", "-mfloat-abi=hard", "-mfpu=fpv4-sp-d16"],
        ..Self::M3
    };
    /// An RV32IMC core on QEMU's `virt` board.
    pub const RV32: Self = Self {
        core: "RV32IMC",
        target: "riscv32imc-unknown-none-elf",
        flash: 4 << 20,
        memory: "riscv",
        input_address: 0x8100_0000,
        qemu: &["qemu-system-riscv32", "-M", "virt", "-bios", "none"],
        gcc: &["riscv64-unknown-elf-gcc", "-march=rv32imc", "-mabi=ilp32", "-ffreestanding"],
    };
    /// Every board.
    pub const ALL: [Self; 4] = [Self::M0, Self::M3, Self::M4F, Self::RV32];

    /// GCC, set to make objects that [`Program::link`](crate::Program::link) takes. RISC-V has no C library.
    pub fn gcc(self) -> Command {
        command(self.gcc)
    }
}

impl fmt::Display for Board {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.core)
    }
}

/// A program and its first arguments.
pub(crate) fn command(words: &[&str]) -> Command {
    let mut command = crate::command(words[0]);
    command.args(&words[1..]);
    command
}
