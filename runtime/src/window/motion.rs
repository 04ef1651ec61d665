//! The row of a window whose frames are of motion. `docs/convolution.md` defines its features.
//!
//! It starts with [`SUMMARIES`] numbers for each channel. Then come the frames in their order, each with two numbers for
//! each channel. Those are relative to how much the channel moves, so that they stay the same when someone moves harder.

use super::arithmetic::{divide, divide_by_size, log};
use super::front::Source;
use crate::opaque::Opaque;

/// The numbers that sum up a channel: its level, its swing and its step.
pub const SUMMARIES: usize = 3;

/// # Safety
/// `tracks` has a window of frames of motion, and `row` has room for its features.
#[inline(never)]
pub(super) unsafe fn relate_frames<F: Source>(source: &F, tracks: *const i16, row: *mut i16) {
    let (count, channels) = (source.length(), source.channels());
    let (frames, steps) = (count as u32, u32::from(source.front().plan.frames.samples) - 1);
    let (log_of_one, log_of_a_step) = (log(frames * frames), log(2 * steps));
    for channel in 0..channels {
        // SAFETY: the caller's promise.
        unsafe {
            let (means, travels) = (tracks.add(channel * count), tracks.add((channels + channel) * count));
            let (mut sum, mut logs) = (0, 0);
            each(count, |time| {
                (sum, logs) = (sum + i32::from(*means.add(time)), logs + *travels.add(time) as u32)
            });
            // Distances from the level are exact, since they are counted in parts of which a count has `frames`.
            let distance = |time: usize| i32::from(*means.add(time)) * frames as i32 - sum;
            // The mean distance is half a count greater, so that a still channel has one too. This is under 2^30.
            let mut spread = frames * frames / 2;
            each(count, |time| spread += distance(time).unsigned_abs());
            let log_of_spread = log(spread);
            let swing = log_of_spread - log_of_one;
            // With no mean under zero, division rounds down.
            let level =
                divide_by_size::<F>((frames << 15).wrapping_add_signed(sum), frames) as i32 - (1 << 15);
            let (summaries, log_of_unit) = (row.add(SUMMARIES * channel), swing + log_of_a_step);
            (*summaries, *summaries.add(1)) = (level as i16, swing as i16);
            *summaries.add(2) = (divide_by_size::<F>(logs, frames) as i32 - log_of_unit) as i16;
            // No distance is more than half of the spread, so no product passes 2^29.
            let shift = (log_of_spread >> 8).max(14) as u32 - 14;
            let gain = divide(frames << 22, spread >> shift) as i32;
            let mut place = row.add(SUMMARIES * channels + 2 * channel);
            each(count, |time| {
                *place = (((distance(time) >> shift) * gain) >> 14) as i16;
                *place.add(1) = (i32::from(*travels.add(time)) - log_of_unit) as i16;
                place = place.wrapping_add(2 * channels);
            });
        }
    }
}

/// A loop of one turn or more, which stays a loop.
#[inline(always)]
fn each(count: usize, mut turn: impl FnMut(usize)) {
    let mut time = 0;
    loop {
        turn(time);
        time = (time + 1).opaque();
        if time == count {
            return;
        }
    }
}
