//! Recognises the samples that a window model learned from, wherever they lie in a new recording.

use super::Signals;
use crate::data::digest::{Novel, row_hashes};
use crate::model::Digest;
use crate::model::window::Window;

/// Every place in the new recordings is looked up, so a chance match has to be far rarer than for rows.
const SPARE_BITS: u32 = 24;
/// The base of the rolling hash. Stored models depend on it, so it never changes.
const BASE: u64 = 0xD6E8_FEB8_6659_FD93;

impl Signals {
    /// A record of the windows at these starts, less those that overlap an earlier one or never move.
    /// Missing values must have been filled in.
    pub(crate) fn digest(&self, window: &Window, starts: &[usize]) -> Digest {
        let (hashes, mut kept, mut end) = (self.window_hashes(window), Vec::new(), 0);
        for &start in starts {
            if let Some(hash) = hashes[start].filter(|_| start >= end) {
                kept.push(hash);
                end = start + usize::from(window.length);
            }
        }
        Digest::new(&kept, SPARE_BITS)
    }

    /// For the window at each of these starts, whether it is new to a model that has this digest.
    pub(crate) fn novel_to(&self, digest: &Digest, window: &Window, starts: &[usize]) -> Option<Vec<Novel>> {
        let (hashes, length) = (self.window_hashes(window), usize::from(window.length));
        let (places, moving): (Vec<_>, Vec<_>) =
            hashes.iter().enumerate().filter_map(|(place, hash)| Some((place, (*hash)?))).unzip();
        let known = places.into_iter().zip(digest.holds(&moving)?);
        let known: Vec<_> = known.filter_map(|(place, is_known)| is_known.then_some(place)).collect();
        let novel = |&start: &usize| {
            let next = known.get(known.partition_point(|&place| place + length <= start));
            match hashes[start] {
                None => Novel::CannotTell,
                Some(_) if next.is_some_and(|&place| place < start + length) => Novel::No,
                Some(_) => Novel::Yes,
            }
        };
        Some(starts.iter().map(novel).collect())
    }

    /// The hash of the window that starts at each sample, or `None` where that never moves.
    fn window_hashes(&self, window: &Window) -> Vec<Option<u64>> {
        let columns = window.channels.iter().zip(&self.channels);
        let samples = row_hashes(columns.map(|(channel, values)| (&*channel.name, &values[..])));
        let (length, oldest_weight) = (usize::from(window.length), BASE.wrapping_pow(window.length.into()));
        let (mut hash, mut equal_run, mut hashes) = (0_u64, 0, Vec::new());
        for (place, &sample) in samples.iter().enumerate() {
            let leaving = place.checked_sub(length).map_or(0, |oldest| samples[oldest]);
            hash = hash
                .wrapping_mul(BASE)
                .wrapping_add(sample)
                .wrapping_sub(leaving.wrapping_mul(oldest_weight));
            equal_run = if place > 0 && sample == samples[place - 1] { equal_run + 1 } else { 1 };
            if place + 1 >= length {
                hashes.push((equal_run < length).then_some(hash));
            }
        }
        hashes
    }
}
