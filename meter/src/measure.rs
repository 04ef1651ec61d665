//! What a firmware takes on its slowest inputs, in all and kernel by kernel.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Context, Result, ensure};
use spinney_trainer::export::Layout;
use spinney_trainer::export::cost::{Bill, Cost, Figure};
use spinney_trainer::export::kernels::{Build, Call, Kernel, Program};
use spinney_trainer::model::Core;

use crate::emulator::{Emulator, Taken};
use crate::firmware::Firmware;
use crate::image::{Image, Symbol};
use crate::provoke;

/// The calls of one kernel in one program, and what they took.
#[derive(Clone, Debug)]
pub struct Share {
    /// The calls, with those of any kernels that are inlined into it.
    pub calls: Vec<Call>,
    /// Each figure is the most over all inputs.
    pub taken: Cost,
}

impl Share {
    /// The kernel.
    pub fn kernel(&self) -> &'static Kernel {
        self.calls[0].kernel
    }

    /// The number of other kernels that are inlined into it as code.
    pub fn inlined(&self) -> usize {
        self.calls.iter().map(|call| std::ptr::from_ref(call.kernel)).collect::<BTreeSet<_>>().len() - 1
    }

    /// Whether any of its calls [is unsteady](Kernel::is_unsteady).
    pub fn is_unsteady(&self) -> bool {
        self.calls.iter().any(|call| call.kernel.is_unsteady)
    }

    /// Its formula for a figure.
    pub fn bill(&self, figure: Figure) -> Bill {
        Bill::new(&self.calls, figure)
    }
}

/// What a firmware took.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// In all.
    pub total: Cost,
    /// By kernels.
    pub shares: Vec<Share>,
}

impl Firmware<'_> {
    /// Flash is that of a build for size. A header's stack and cycles are the greater of that one's and of one for speed.
    pub fn measure(&self) -> Result<Measurement> {
        let mut measured = self.measure_once()?;
        if self.build == Build::Header {
            let faster = Self { level: "2", ..*self }.measure_once()?;
            let pairs = measured
                .shares
                .iter_mut()
                .map(|share| &mut share.taken)
                .zip(faster.shares.iter().map(|share| share.taken));
            for (own, other) in pairs.chain([(&mut measured.total, faster.total)]) {
                *own = own.max(Cost { flash: 0, ..other });
            }
        }
        Ok(measured)
    }

    /// What learning in place adds to `plain`, which is this firmware's own measurement, if the model has a region.
    pub fn measure_learning(&self, plain: &Measurement) -> Result<Option<Share>> {
        let Some(Program { calls, .. }) = Program::learning(self.model, self.build, self.input) else {
            return Ok(None);
        };
        let (with, without) = (Self { learns: true, ..*self }.measure()?.total, plain.total);
        let more = |figure| with.of(figure).saturating_sub(without.of(figure));
        let [flash, ram, stack, cycles] = Figure::ALL.map(more);
        Ok(Some(Share { calls, taken: Cost { flash, ram, stack, cycles, longest_push: None } }))
    }

    /// At the firmware's own level of optimisation.
    pub fn measure_once(&self) -> Result<Measurement> {
        let (image, Program { calls, .. }) = (self.image()?, self.program()?);
        let mut shares = shares_of(&calls);
        let starts = image.symbols.iter().map(|symbol| {
            shares.iter().position(|share| {
                !share.kernel().is_routine && share.kernel().functions.contains(&&*symbol.name)
            })
        });
        let mut emulator = Emulator::new(&image, starts.collect(), shares.len())?;
        let mut total = Cost { flash: image.flash, ram: image.ram, ..Cost::default() };
        let mut count = |taken: &Taken, has_cycles: bool| {
            let cost = |stack, cycles| Cost {
                stack,
                cycles: if has_cycles { cycles } else { 0 },
                ..Cost::default()
            };
            total = total.max(cost(taken.stack, taken.cycles));
            for (index, share) in shares.iter_mut().enumerate() {
                share.taken = share.taken.max(cost(taken.group_stack[index], taken.group_cycles[index]));
            }
            taken.cycles
        };
        if let Some(setup) = image.function("setup") {
            let taken = emulator.call(setup, &[])?;
            ensure!(taken.answer == 0, "the firmware refused its model");
            count(&taken, false);
        }
        let entry = image.function(self.entry()).context("the firmware has no entry")?;
        provoke::slowest(self.model, self.input, |input| Ok(count(&emulator.call(entry, input)?, true)))?;
        leave_out_callees(&calls, &mut shares);
        self.share_out_bytes(&image, &emulator, &mut shares);
        Ok(Measurement { total, shares })
    }

    /// A function's flash goes to the kernel that it is or that calls it. Code that reads a blob is all the loader's.
    fn share_out_bytes(&self, image: &Image, emulator: &Emulator<'_>, shares: &mut [Share]) {
        let named = |name| shares.iter().position(|share| share.kernel().name() == name);
        let region = named("strange");
        let loader = named("setup").unwrap_or(0);
        // Bytes with no name are the weights of sums, or else the table of jumps of the choice among features.
        let has_the_rest = if self.layout == Layout::Sums { "answer" } else { "measure" };
        let rest = if self.build.is_compiled() { named(has_the_rest).unwrap_or(0) } else { loader };
        // Some code of the rules never runs if no split reads a set.
        let idle = named("by_rules").filter(|_| !self.model.sets.is_empty()).unwrap_or(rest);
        for share in shares.iter_mut() {
            (share.taken.flash, share.taken.ram) =
                (share.bill(Figure::Flash).known, share.bill(Figure::Ram).known);
        }
        for (index, Symbol { names, range, is_function, .. }) in
            image.symbols.iter().enumerate().filter(|_| self.build.is_compiled())
        {
            let is_own = |kernel: &Kernel| {
                kernel.is_routine && kernel.functions.iter().any(|name| names.contains(name))
            };
            let routine = shares.iter().position(|share| is_own(share.kernel()));
            // A stream links a region's loop for a baseline, which never runs without one.
            let idle = region.filter(|_| names.contains("region_squares")).unwrap_or(idle);
            if let Some(owner) = routine.or(is_function.then(|| emulator.ran_in(index).unwrap_or(idle))) {
                // Whether a function on Arm is padded to a word depends on its neighbours.
                shares[owner].taken.flash += (range.end - range.start)
                    .next_multiple_of(if self.core == Core::Rv32 { 2 } else { 4 })
                    as usize;
            }
        }
        let shared = |figure| shares.iter().map(|share| share.taken.of(figure)).sum::<usize>();
        let (flash, ram) = (
            image.flash.saturating_sub(shared(Figure::Flash)),
            image.ram.saturating_sub(shared(Figure::Ram)),
        );
        shares[rest].taken.flash += flash;
        shares[loader].taken.ram += ram;
    }
}

/// Leaves each kernel the stack that it adds to the deepest of those that it calls.
fn leave_out_callees(calls: &[Call], shares: &mut [Share]) {
    let whole: BTreeMap<_, _> =
        shares.iter().map(|share| (share.kernel().name(), share.taken.stack)).collect();
    let calls: Vec<_> = calls.iter().filter(|call| !call.kernel.is_routine).collect();
    for share in shares {
        let name = share.kernel().name();
        let callers = calls.iter().enumerate().filter(|(_, call)| call.kernel.name() == name);
        let callees = callers.flat_map(|(place, caller)| {
            calls[place + 1..].iter().take_while(|call| call.depth > caller.depth)
        });
        let deepest =
            callees.filter(|call| call.kernel.name() != name).map(|call| whole[call.kernel.name()]).max();
        share.taken.stack = share.taken.stack.saturating_sub(deepest.unwrap_or(0));
    }
}

/// The program's calls by their kernels, in the order of their first calls.
fn shares_of(calls: &[Call]) -> Vec<Share> {
    let mut shares: Vec<Share> = Vec::new();
    for call in calls.iter().cloned() {
        match shares.iter_mut().find(|share| share.kernel().name() == call.kernel.name()) {
            Some(share) => share.calls.push(call),
            None => shares.push(Share { calls: vec![call], taken: Cost::default() }),
        }
    }
    shares
}
