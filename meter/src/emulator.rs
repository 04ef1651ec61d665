//! Runs a program's functions, and counts what each group of them takes.

use anyhow::{Context, Result, anyhow};
use spinney_trainer::model::Core;
use unicorn_engine::{Arch, Mode, Prot, RegisterARM, RegisterRISCV, Unicorn};

use crate::image::Image;
use crate::timing::Block;

const FLASH_BYTES: u64 = 16 << 20;
/// Where [`LAYOUT`](crate::toolchain::LAYOUT) puts statics.
const RAM: u64 = 0x2000_0000;
const RAM_BYTES: u64 = 2 << 20;
const INPUT: u64 = RAM + 0x8_0000;
const ANSWER: u64 = RAM + 0x1E_0000;
const STACK: std::ops::Range<u64> = RAM + 0x1F_0000..RAM + RAM_BYTES;
/// Where a call returns to, and so ends.
const RETURN: u64 = FLASH_BYTES - 0x100;

/// What one call took.
#[derive(Clone, Debug, Default)]
pub struct Taken {
    /// The word that it wrote as its answer.
    pub answer: u32,
    /// Executed instructions.
    pub instructions: usize,
    /// Their cycles.
    pub cycles: usize,
    /// The bytes of stack.
    pub stack: usize,
    /// The cycles of each group.
    pub group_cycles: Vec<usize>,
    /// The stack of each group and all that it calls, from where it was entered.
    pub group_stack: Vec<usize>,
}

/// A function that has not returned.
#[derive(Clone, Copy)]
struct Frame {
    function: usize,
    group: usize,
    /// The stack pointer with which its group was entered.
    base: u64,
}

struct Counter<'i> {
    image: &'i Image,
    /// The group that each function starts, if it does. Any other counts with its caller.
    starts: Vec<Option<usize>>,
    /// The group that each function last ran in.
    ran_in: Vec<Option<usize>>,
    /// By half of its address, a block's size, its timing and its function.
    blocks: Vec<Option<(u32, Block, usize)>>,
    frames: Vec<Frame>,
    /// Where the last block ended, and what it takes not to go on from there.
    follows: (u64, usize),
    /// Whether the last block lowered the stack pointer.
    has_pushed: bool,
    taken: Taken,
}

impl Counter<'_> {
    fn block(&mut self, address: u64, size: u32) -> (Block, usize) {
        let place = &mut self.blocks[address as usize / 2];
        if place.is_none_or(|(known, ..)| known != size) {
            let (start, text) = &self.image.sections[0];
            let timing = Block::of(self.image.core, &text[(address - start) as usize..][..size as usize]);
            let function =
                self.image.symbols.partition_point(|symbol| symbol.range.start <= address).saturating_sub(1);
            *place = Some((size, timing, function));
        }
        place.map(|(_, timing, function)| (timing, function)).expect("it was just set")
    }

    /// Nothing recurses, so a function that is under way is returned to, and any other is called.
    fn move_to(&mut self, function: usize, stack_pointer: u64) {
        if let Some(place) = self.frames.iter().position(|frame| frame.function == function) {
            return self.frames.truncate(place + 1);
        }
        self.reach(stack_pointer);
        let caller = self.frames.last().copied();
        let group = self.starts[function].or(caller.map(|frame| frame.group)).unwrap_or(0);
        let base = caller.filter(|frame| frame.group == group).map_or(stack_pointer, |frame| frame.base);
        self.ran_in[function] = Some(group);
        self.frames.push(Frame { function, group, base });
    }

    fn reach(&mut self, address: u64) {
        self.taken.stack = self.taken.stack.max((STACK.end - address) as usize);
        for &Frame { group, base, .. } in &self.frames {
            let depth = &mut self.taken.group_stack[group];
            *depth = (base.saturating_sub(address) as usize).max(*depth);
        }
    }
}

/// A core with a program in its flash. Statics keep their values from one call to the next.
pub struct Emulator<'i> {
    engine: Unicorn<'i, Counter<'i>>,
    /// The stack pointer, the return address and the first two arguments.
    registers: [i32; 4],
    groups: usize,
}

impl<'i> Emulator<'i> {
    /// `starts` has, for each of the image's symbols, the one of so many `groups` that it starts.
    pub fn new(image: &'i Image, starts: Vec<Option<usize>>, groups: usize) -> Result<Self> {
        let (arch, mode, registers) = match image.core {
            Core::Rv32 => {
                use RegisterRISCV as R;
                (Arch::RISCV, Mode::RISCV32, [R::SP, R::RA, R::A0, R::A1].map(i32::from))
            }
            Core::M0 | Core::M4f => {
                use RegisterARM as R;
                (Arch::ARM, Mode::THUMB | Mode::MCLASS, [R::SP, R::LR, R::R0, R::R1].map(i32::from))
            }
        };
        let (start, text) = image.sections.first().context("the program has no code")?;
        let (blocks, ran_in) = (vec![None; (*start as usize + text.len()) / 2 + 1], vec![None; starts.len()]);
        let counter = Counter {
            image,
            starts,
            ran_in,
            blocks,
            frames: Vec::new(),
            follows: (0, 0),
            has_pushed: false,
            taken: Taken::default(),
        };
        let mut engine = Unicorn::new_with_data(arch, mode, counter)?;
        engine.mem_map(0, FLASH_BYTES, Prot::READ | Prot::EXEC)?;
        engine.mem_map(RAM, RAM_BYTES, Prot::READ | Prot::WRITE)?;
        image.sections.iter().try_for_each(|(address, bytes)| engine.mem_write(*address, bytes))?;
        engine.add_block_hook(0, RETURN - 1, move |engine, address, size| {
            let (block, function) = engine.get_data_mut().block(address, size);
            let counter = engine.get_data();
            let is_new = counter.frames.last().is_none_or(|frame| frame.function != function);
            // A large frame's size is in a register, so the pointer is read after a push too. A hook on writes would be
            // plainer, but it upsets Unicorn within an IT block.
            if is_new || counter.has_pushed || block.pushed > 0 {
                let stack_pointer = engine.reg_read(registers[0]).unwrap_or(STACK.end);
                let counter = engine.get_data_mut();
                counter.move_to(function, stack_pointer);
                counter.reach(stack_pointer - block.pushed);
                counter.has_pushed = block.pushed > 0;
            }
            let Counter { frames, follows, taken, .. } = engine.get_data_mut();
            let cycles = block.cycles + if address == follows.0 { 0 } else { follows.1 };
            taken.instructions += block.instructions;
            taken.cycles += cycles;
            taken.group_cycles[frames.last().map_or(0, |frame| frame.group)] += cycles;
            *follows = (address + u64::from(size), block.jump);
        })?;
        Ok(Self { engine, registers, groups })
    }

    /// All functions count as one group.
    pub fn whole(image: &'i Image) -> Result<Self> {
        Self::new(image, vec![None; image.symbols.len()], 1)
    }

    /// Calls one of the image's functions with a pointer to the input, and one to a word for its answer.
    pub fn call(&mut self, function: usize, input: &[u8]) -> Result<Taken> {
        let counter = self.engine.get_data_mut();
        let (thumb, symbol) = (u64::from(counter.image.core != Core::Rv32), &counter.image.symbols[function]);
        counter.frames.clear();
        counter.taken = Taken {
            group_cycles: vec![0; self.groups],
            group_stack: vec![0; self.groups],
            ..Taken::default()
        };
        self.engine.mem_write(INPUT, input)?;
        for (register, value) in self.registers.into_iter().zip([STACK.end, RETURN | thumb, INPUT, ANSWER]) {
            self.engine.reg_write(register, value)?;
        }
        self.engine
            .emu_start(symbol.range.start | thumb, RETURN, 0, 0)
            .map_err(|fault| anyhow!("{} failed: {fault}", symbol.name))?;
        let mut answer = [0; 4];
        self.engine.mem_read(ANSWER, &mut answer)?;
        Ok(Taken {
            answer: u32::from_le_bytes(answer),
            ..std::mem::take(&mut self.engine.get_data_mut().taken)
        })
    }

    /// The group that a function last ran in, if it has run.
    pub fn ran_in(&self, function: usize) -> Option<usize> {
        self.engine.get_data().ran_in[function]
    }
}
