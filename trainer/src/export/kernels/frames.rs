//! The frames of one hop, and the row that those of motion give.

use spinney_runtime::window::{Frames, Plan, frame};

use super::features::leftover;
use super::routines::{DIVIDE, LOG};
use super::{Kernel, Program};
use crate::export::cost::prices::{cycles, flash, stack};

pub(super) static FRAMES: Kernel = Kernel::entered_by(&["add_frames"]);
static RELATE: Kernel =
    Kernel { parts: &["motion"], ..Kernel::entered_by(&["relate_frames", "measure_stream"]) };

pub(super) fn lower(program: &mut Program, plan: Plan<'_>) {
    let Frames { kind, samples, count, advance } = plan.frames;
    let (channels, [samples, count, advance]) =
        (plan.exponents.len(), [samples, count, advance].map(usize::from));
    let (has_motion, keeps_frames) = (kind == frame::MOTION, plan.keeps_frames());
    let (calls, made, overlap) = if keeps_frames {
        (advance, advance.min(count), count.saturating_sub(advance))
    } else {
        (1, count, 0)
    };
    let moved = if overlap > 0 { plan.tracks() as usize } else { 0 };
    program
        .call(&FRAMES)
        .pay_once(&[&flash::FRAMES, &stack::FRAMES])
        .pay(&flash::KEPT_FRAMES, keeps_frames)
        .pay(&flash::OVERLAP_OF_FRAMES, overlap > 0)
        .pay(&flash::FRAMES_OF_CHANNELS, channels > 1)
        .pay(&flash::FRAMES_OF_MOTION, has_motion)
        .pay(&flash::LONG_FRAMES, samples > 2)
        .pay(&stack::KEPT_FRAMES, keeps_frames)
        .pay(&stack::FRAMES_OF_CHANNELS, channels > 1)
        .pay(&stack::FRAMES_OF_MOTION, has_motion)
        .pay(&cycles::CALL_OF_FRAMES, calls)
        .pay(&cycles::FRAME, made)
        .pay(&cycles::CHANNEL_OF_A_FRAME, made * channels)
        .pay(&cycles::STEP_OF_A_FRAME, if has_motion { made * channels } else { 0 })
        .pay(
            if has_motion { &cycles::SAMPLE_OF_MOTION } else { &cycles::SAMPLE_OF_A_MEAN },
            made * channels * samples,
        )
        .pay(&cycles::MOVED_TRACK, moved)
        .pay(&cycles::MOVED_FRAME, moved * overlap)
        .pay(&cycles::LAST_MOVED_FRAME, moved * leftover(overlap));
    program.link_if(has_motion, &LOG);
}

/// The features of frames of motion.
pub(super) fn relate(program: &mut Program, plan: Plan<'_>) {
    let (channels, count) = (plan.exponents.len(), usize::from(plan.frames.count));
    // A compiler that knows a power of two shifts.
    let divides = !(program.build.is_compiled() && count.is_power_of_two());
    program
        .call(&RELATE)
        .number("features", plan.features())
        .number("carried", 0)
        .pay_once(&[&flash::RELATED_FRAMES, &stack::RELATED_FRAMES, &cycles::RELATED_FRAMES])
        .pay(&flash::RELATED_CHANNELS, channels > 1)
        .pay(&flash::DIVISIONS_OF_FRAMES, divides)
        .pay(&stack::RELATED_CHANNELS, channels > 1)
        .pay(&cycles::RELATED_CHANNEL, channels)
        .pay(&cycles::DIVISIONS_OF_FRAMES, if divides { channels } else { 0 })
        .pay(&cycles::RELATED_FRAME, channels * count)
        .pay(&cycles::UNEVEN_FRAME, if divides { channels * count } else { 0 });
    program.link(&[&LOG, &DIVIDE]);
}
