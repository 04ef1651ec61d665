//! Frames: a few numbers for each channel that stand for a short stretch of samples.
//!
//! A frame is made from all of its samples at once, so a kind of frame may be any function of them. Each of its numbers
//! goes to a *track*, and the tracks take the place of the channels for whatever measures the window.

use super::arithmetic::{divide_by_size, log_in_a_loop};
use super::front::Source;
use super::passes::move_down;
use super::sliding::Sliding;
use crate::opaque::Opaque;

/// The fewest frames in a window.
pub const FEWEST_FRAMES: u16 = 4;
/// The most frames of motion in a window. No sum over so few can overflow.
pub const MOST_FRAMES_OF_MOTION: u16 = 128;

/// The values of [`Frames::kind`].
pub mod frame {
    /// There are no frames: the tracks are the channels themselves.
    pub const SAMPLE: u16 = 0;
    /// A track for each channel, with its mean.
    pub const MEANS: u16 = 1;
    /// Those, and then one for each channel with the logarithm of how far it travels.
    pub const MOTION: u16 = 2;
}

/// How a window is cut into frames. They end with the window, and any samples that fill none are its oldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C, align(4))] // So that it is copied by words, and links no `memcpy`.
pub struct Frames {
    /// One of [`frame`].
    pub kind: u16,
    /// The samples in a frame.
    pub samples: u16,
    /// The frames in a window.
    pub count: u16,
    /// The frames in a hop, rounded up.
    pub advance: u16,
}

impl Frames {
    /// Whether they fit a window of this length.
    #[inline(always)]
    pub(super) const fn are_valid(self, length: u16) -> bool {
        self.kind <= frame::MOTION
            && (self.kind == frame::SAMPLE || self.samples > 1)
            && self.count >= FEWEST_FRAMES
            && (self.samples as u32 * self.count as u32).wrapping_sub(1) < length as u32
            && self.advance > 0
            && (self.kind != frame::MOTION || self.count <= MOST_FRAMES_OF_MOTION)
    }
}

impl<F: Source> Sliding<F> {
    /// Makes frames of the samples that were taken in, and says whether those complete a window.
    ///
    /// # Safety
    /// The plan has frames, and the storage has its [`kept`](super::Plan::kept) places or more.
    #[inline(never)]
    pub(super) unsafe fn add_frames(&mut self, storage: *mut i16) -> bool {
        let (source, Frames { samples, count, advance, .. }) =
            (&self.source, self.source.front().plan.frames);
        let (samples, count, advance) = (usize::from(samples), usize::from(count), usize::from(advance));
        // SAFETY: the caller's promise. Each frame's samples were taken in, and its place is within the tracks.
        unsafe {
            let tracks = source.tracks(storage);
            if !source.keeps_frames() {
                let first = storage.add(source.intake() - samples * count);
                (0..count).for_each(|time| make_frame(source, first.add(time * samples), tracks.add(time)));
                return true;
            }
            let mut framed = i32::from(self.framed);
            if framed == count as i32 {
                framed -= advance as i32;
                for track in 0..if advance < count { source.front().plan.tracks() as usize } else { 0 } {
                    move_down(tracks.add(track * count), count - advance, advance);
                }
            }
            self.framed = (framed + 1) as i16;
            if framed >= 0 {
                make_frame(source, storage, tracks.add(framed as usize));
            }
            framed + 1 == count as i32
        }
    }
}

/// Writes one frame's number to each track. `first` is its first sample of the first channel.
#[inline(never)]
unsafe fn make_frame<F: Source>(source: &F, mut first: *const i16, mut place: *mut i16) {
    let Frames { samples, count, .. } = source.front().plan.frames;
    let (size, count) = (usize::from(samples), usize::from(count));
    // Multiplying by this spares a division for each channel. No product passes 2^31.
    let (share, tracks) = (divide_by_size::<F>(1 << 16, samples.into()) as i32, source.channels() * count);
    let end = place.wrapping_add(tracks);
    loop {
        // SAFETY: the caller's promise. A frame has two samples or more.
        unsafe {
            let (mut next, mut last) = (first.add(size - 1), i32::from(*first.add(size - 1)));
            let (mut sum, mut travel) = (last, 0);
            loop {
                next = next.sub(1).opaque();
                let sample = i32::from(*next);
                (sum, travel, last) = (sum + sample, travel + sample.abs_diff(last), sample);
                if next == first {
                    break;
                }
            }
            *place = ((sum * share + (1 << 15)) >> 16) as i16;
            if source.has_motion() {
                // Each step counts as half a count longer, so that a still channel has a logarithm too.
                *place.add(tracks) = log_in_a_loop(2 * travel + size as u32 - 1) as i16;
            }
        }
        (first, place) = (first.wrapping_add(source.intake()), place.wrapping_add(count));
        if place == end {
            return;
        }
    }
}
