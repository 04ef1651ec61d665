//! The features that a window can have.

use spinney_runtime::window::{Recipe, kind};

use super::Channel;

/// The name of each of the runtime's [`kind`]s.
pub const STATISTICS: [&str; 10] = [
    "minimum",
    "maximum",
    "range",
    "difference",
    "band",
    "mean",
    "deviation",
    "rms",
    "crossings",
    "correlation",
];
/// The samples in a band's segment, which the runtime's table of sines bounds.
const SEGMENTS: std::ops::RangeInclusive<u16> = 4..=256;
/// With many channels, the narrowest bands are left out to stay under this many.
const MOST_BANDS: usize = 1500;

/// One feature of a window.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Measure {
    /// The index of the channel.
    pub channel: u8,
    /// What is computed from it.
    pub statistic: Statistic,
    /// The bits after the binary point, where the statistic [averages](Statistic::averages).
    pub fraction: u8,
}

/// What is computed from a channel's counts. `docs/windows.md` defines each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Statistic {
    /// The mean.
    Mean,
    /// The standard deviation.
    Deviation,
    /// The root of the mean square.
    Rms,
    /// The least sample.
    Minimum,
    /// The greatest sample.
    Maximum,
    /// The greatest less the least.
    Range,
    /// The mean absolute difference between neighbours.
    Difference,
    /// How often the samples cross their mean.
    Crossings,
    /// The correlation with another channel, in thousandths.
    Correlation {
        /// The index of that channel.
        with: u8,
    },
    /// The amplitude at a frequency of `cycles` in `samples`, in a band one cycle wide.
    Band {
        /// From 1 to half of `samples`.
        cycles: u16,
        /// A power of two from 4 to 256, and no more than the window has.
        samples: u16,
    },
}

impl Statistic {
    /// Its name among [`STATISTICS`].
    pub fn name(self) -> &'static str {
        STATISTICS[usize::from(self.kind())]
    }

    /// Whether it is an average of counts, and so has a use for fraction bits.
    pub fn averages(self) -> bool {
        matches!(self, Self::Mean | Self::Deviation | Self::Rms | Self::Difference | Self::Band { .. })
    }

    fn kind(self) -> u8 {
        match self {
            Self::Mean => kind::MEAN,
            Self::Deviation => kind::DEVIATION,
            Self::Rms => kind::RMS,
            Self::Minimum => kind::MINIMUM,
            Self::Maximum => kind::MAXIMUM,
            Self::Range => kind::RANGE,
            Self::Difference => kind::DIFFERENCE,
            Self::Crossings => kind::CROSSINGS,
            Self::Correlation { .. } => kind::CORRELATION,
            Self::Band { .. } => kind::BAND,
        }
    }
}

impl Measure {
    /// Every feature that training chooses from, in the order that shares the most work. The
    /// channels come in the order of their names, so that the order of a table's columns changes no choice.
    pub fn candidates(channels: &[Channel], length: u16) -> Vec<Self> {
        use Statistic::*;
        let mut order: Vec<_> = (0..channels.len() as u8).collect();
        order.sort_by_key(|&channel| &channels[usize::from(channel)].name);
        let narrowest = 1 << length.clamp(1, *SEGMENTS.end()).ilog2();
        let segments = std::iter::successors(Some(narrowest), |samples| Some(samples / 4));
        let bands = segments
            .take_while(|samples| SEGMENTS.contains(samples))
            .filter(|&samples| usize::from(samples) * channels.len() * 2 / 3 <= MOST_BANDS)
            .flat_map(|samples| (1..=samples / 2).map(move |cycles| Band { cycles, samples }));
        let of_channel = |(place, &channel): (usize, &u8)| {
            [Mean, Deviation, Rms, Minimum, Maximum, Range, Difference, Crossings]
                .into_iter()
                .chain(order[place + 1..].iter().map(|&with| Correlation { with }))
                .chain(bands.clone())
                .map(move |statistic| Self { channel, statistic, fraction: 0 })
        };
        order.iter().enumerate().flat_map(of_channel).collect()
    }

    /// Such as `ax.mean`, `ax.correlation.ay` or `ax.band.3/32`.
    pub(super) fn name(&self, channels: &[Channel]) -> String {
        let channel = |index: u8| channels.get(usize::from(index)).map_or("", |channel| &channel.name);
        let detail = match self.statistic {
            Statistic::Correlation { with } => format!(".{}", channel(with)),
            Statistic::Band { cycles, samples } => format!(".{cycles}/{samples}"),
            _ => String::new(),
        };
        format!("{}.{}{detail}", channel(self.channel), self.statistic.name())
    }

    /// Whether the [`recipe`](Self::recipe) says the same. The runtime checks the rest.
    pub(super) fn is_valid(&self) -> bool {
        match self.statistic {
            Statistic::Band { cycles, samples } => {
                samples.is_power_of_two() && (1..=samples / 2).contains(&cycles)
            }
            other => other.averages() || self.fraction == 0,
        }
    }

    /// The runtime's form.
    pub fn recipe(&self) -> Recipe {
        let (detail, segment) = match self.statistic {
            Statistic::Correlation { with } => (with, 0),
            Statistic::Band { cycles, samples } => {
                let segment = samples.trailing_zeros();
                ((u32::from(cycles) << 8 >> segment) as u8, segment as u8)
            }
            _ => (0, 0),
        };
        Recipe {
            kind: self.statistic.kind(),
            channel: self.channel,
            fraction: self.fraction,
            detail,
            segment,
        }
    }
}
