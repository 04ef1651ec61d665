//! Helpers that several kernels share, the compilers' own among them. Each takes its flash once.

use super::{Kernel, Program};
use crate::export::cost::Price;
use crate::export::cost::prices::flash;

pub(super) struct Routine {
    kernel: Kernel,
    flash: &'static Price,
    calls: &'static [&'static Routine],
}

const fn routine(
    functions: &'static [&'static str],
    flash: &'static Price,
    calls: &'static [&'static Routine],
) -> Routine {
    Routine { kernel: Kernel { is_routine: true, ..Kernel::entered_by(functions) }, flash, calls }
}

pub(super) static DIVIDE: Routine = routine(&["div"], &flash::DIVIDE, &[]);
pub(super) static LONG_MULTIPLY: Routine = routine(&["lmul", "muldi"], &flash::LONG_MULTIPLY, &[]);
static LEADING_ZEROS: Routine = routine(&["clz", "leading_zeros"], &flash::LEADING_ZEROS, &[]);
pub(super) static TO_FLOAT: Routine = routine(&["i2f", "floatsisf"], &flash::TO_FLOAT, &[&LEADING_ZEROS]);
/// It is linked before [`TO_FLOAT`], whose names match its functions too.
pub(super) static UNSIGNED_TO_FLOAT: Routine =
    routine(&["ui2f", "floatunsisf"], &flash::UNSIGNED_TO_FLOAT, &[&LEADING_ZEROS]);
pub(super) static FLOAT_ARITHMETIC: Routine = routine(
    &["fadd", "fsub", "fmul", "addsf", "subsf", "mulsf", "float_add", "float_mul"],
    &flash::FLOAT_ARITHMETIC,
    &[&LEADING_ZEROS],
);

pub(super) static TOP_BIT: Routine = routine(&["top_bit"], &flash::TOP_BIT, &[]);
pub(super) static ROOT: Routine = routine(&["root"], &flash::ROOT, &[&TOP_BIT]);
pub(super) static LOG: Routine = routine(&["log"], &flash::LOG, &[&TOP_BIT]);
pub(super) static PLAIN_COUNTS: Routine = routine(&["plain_counts"], &flash::PLAIN_COUNTS, &[]);
pub(super) static SAMPLE_TOTAL: Routine = routine(&["sample_total"], &flash::SAMPLE_TOTAL, &[]);
pub(super) static PRODUCT_TOTAL: Routine = routine(&["product_total"], &flash::PRODUCT_TOTAL, &[]);
pub(super) static SURVEY: Routine = routine(&["survey"], &flash::SURVEY, &[]);
pub(super) static CARRY: Routine = routine(&["carried"], &flash::CARRY, &[]);
pub(super) static CLIMB: Routine = routine(&["climb"], &flash::CLIMB, &[&SAMPLE_TOTAL]);
/// The climb is linked before this, since its module has this name.
pub(super) static TRAVEL: Routine = routine(&["travel"], &flash::TRAVEL, &[]);
pub(super) static OPEN_SHORT: Routine = routine(&["open_short"], &flash::OPEN_SHORT, &[&DIVIDE]);
/// Its portable version may call the one for short segments.
pub(super) static OPEN_SEGMENT: Routine = routine(&["open_segment", "open_short"], &flash::OPEN_SEGMENT, &[]);
pub(super) static STAGES: Routine =
    routine(&["finish_segment", "butterflies", "close_segment"], &flash::STAGES, &[]);

impl Program {
    pub(super) fn link(&mut self, routines: &[&'static Routine]) {
        for routine in routines {
            if !self.calls.iter().any(|call| std::ptr::eq(call.kernel, &routine.kernel)) {
                self.call(&routine.kernel).pay_once(&[routine.flash]);
                self.link(routine.calls);
            }
        }
    }

    pub(super) fn link_if(&mut self, is_called: bool, routine: &'static Routine) {
        self.link(is_called.then_some(routine).as_slice());
    }
}
