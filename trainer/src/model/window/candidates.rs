//! The features that training chooses from. Within a channel they come in the order that shares the most work.

use super::Statistic::{self, *};
use super::{Channel, Measure};

/// The samples in a segment of a band or a transform, which the runtime's tables of sines bound.
const SEGMENTS: std::ops::RangeInclusive<u16> = 4..=256;
/// With many channels, the narrowest bands are left out to stay under this many.
const MOST_BANDS: usize = 1500;
/// The parts of the spectrum, and the slices, that all channels have between them.
const SPECTRUM_PARTS: usize = 64;
const SLICES: usize = 48;
/// Beyond this many channels, only neighbours are correlated.
const ALL_PAIRS: usize = 8;

impl Measure {
    /// The features of format 1: sizes in the channel's own units, and bands of several widths.
    pub fn absolute(channels: &[Channel], length: u16) -> Vec<Self> {
        let narrowest = 1 << length.clamp(1, *SEGMENTS.end()).ilog2();
        let bands = std::iter::successors(Some(narrowest), |samples| Some(samples / 4))
            .take_while(|samples| SEGMENTS.contains(samples))
            .filter(|&samples| usize::from(samples) * channels.len() * 2 / 3 <= MOST_BANDS)
            .flat_map(|samples| (1..=samples / 2).map(move |cycles| Band { cycles, samples }));
        let plain = [Mean, Deviation, Rms, Minimum, Maximum, Range, Difference, Crossings];
        for_each_channel(channels, usize::MAX, &plain, &bands.collect::<Vec<_>>())
    }

    /// The broad set that carries over to new wearers and machines: all but the mean and the intensity
    /// are relative to the deviation.
    pub fn broad(channels: &[Channel], length: u16) -> Vec<Self> {
        let mut first = vec![Mean, Intensity, Balance, Peak, Trough, Above];
        first.retain(|&statistic| statistic != Balance || channels.len() > 1);
        let blocks = (0..5).map(|halvings| 1 << halvings).filter(|block| length / block >= 4);
        let of = (SLICES / channels.len().max(1)).clamp(4, 16).min(length.into()) as u8;
        let slices = (0..of).map(|index| Slice { index, of });
        let rest: Vec<_> = blocks
            .map(|block| Roughness { block })
            .chain(slices)
            .chain(spectrum(channels.len(), length))
            .collect();
        for_each_channel(channels, if channels.len() <= ALL_PAIRS { usize::MAX } else { 2 }, &first, &rest)
    }
}

/// Parts of the spectrum that widen towards the top, as far as there are too few for a bin each.
fn spectrum(channels: usize, length: u16) -> Vec<Statistic> {
    // A window that fills three quarters of a transform is filled up with zeros.
    let samples = 1 << (length + length / 3).clamp(*SEGMENTS.start(), *SEGMENTS.end()).ilog2();
    let bins = usize::from(samples / 2);
    let parts = (SPECTRUM_PARTS / channels.max(1)).clamp(4, bins.max(4)).min(bins);
    let end = |part: usize| match parts * 2 >= bins {
        true => part * bins / parts,
        false => part + (bins - parts) * part.pow(3) / parts.pow(3),
    };
    (0..parts)
        .map(|part| Spectrum { first: end(part) as u8 + 1, last: end(part + 1) as u8, samples })
        .collect()
}

/// The channels come in the order of their names, so that the order of a table's columns changes no choice.
fn for_each_channel(
    channels: &[Channel],
    pairs: usize,
    first: &[Statistic],
    rest: &[Statistic],
) -> Vec<Measure> {
    let mut order: Vec<_> = (0..channels.len() as u8).collect();
    order.sort_by_key(|&channel| &channels[usize::from(channel)].name);
    let of_channel = |(place, &channel): (usize, &u8)| {
        let correlations = order[place + 1..].iter().take(pairs).map(|&with| Correlation { with });
        let statistics = first.iter().copied().chain(correlations).chain(rest.iter().copied());
        statistics.map(move |statistic| Measure { channel, statistic, fraction: 0 })
    };
    order.iter().enumerate().flat_map(of_channel).collect()
}
