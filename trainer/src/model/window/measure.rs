//! The features that a window can have.

use spinney_runtime::window::{Recipe, kind};

use super::{Channel, Motion};

/// The name of each of the runtime's [`kind`]s.
pub const STATISTICS: [&str; 18] = [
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
    "intensity",
    "balance",
    "peak",
    "trough",
    "above",
    "roughness",
    "slice",
    "spectrum",
];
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
    /// The logarithm of the deviation.
    Intensity,
    /// That logarithm less its mean over all channels.
    Balance,
    /// How many deviations the greatest sample is above the mean.
    Peak,
    /// How many deviations the least sample is under it.
    Trough,
    /// The share of the samples that are above the mean.
    Above,
    /// The logarithm of the mean step between blocks of samples, in deviations.
    Roughness {
        /// The samples in a block: a power of two.
        block: u16,
    },
    /// How many deviations the mean of one slice is above the window's.
    Slice {
        /// From 0, for the oldest.
        index: u8,
        /// The number of slices.
        of: u8,
    },
    /// The logarithm of the share of the energy from `first` to `last` cycles in `samples`.
    Spectrum {
        /// The lowest bin.
        first: u8,
        /// The highest bin, up to half of `samples`.
        last: u8,
        /// A power of two from 4 to 256.
        samples: u16,
    },
    /// One of the features that frames of motion bring.
    Motion(Motion),
}

impl Statistic {
    /// Its name, which is among [`STATISTICS`] unless it is of motion.
    pub fn name(self) -> &'static str {
        match self {
            Self::Motion(motion) => motion.name(),
            _ => self.kind().map_or("", |kind| STATISTICS[usize::from(kind)]),
        }
    }

    /// Whether it is an average of counts, and so has a use for fraction bits.
    pub fn averages(self) -> bool {
        matches!(self, Self::Mean | Self::Deviation | Self::Rms | Self::Difference | Self::Band { .. })
    }

    /// The oldest version of the format that has it.
    pub fn format(self) -> u8 {
        self.kind().map_or(3, |kind| if kind < kind::INTENSITY { 1 } else { 2 })
    }

    fn kind(self) -> Option<u8> {
        Some(match self {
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
            Self::Intensity => kind::INTENSITY,
            Self::Balance => kind::BALANCE,
            Self::Peak => kind::PEAK,
            Self::Trough => kind::TROUGH,
            Self::Above => kind::ABOVE,
            Self::Roughness { .. } => kind::ROUGHNESS,
            Self::Slice { .. } => kind::SLICE,
            Self::Spectrum { .. } => kind::SPECTRUM,
            Self::Motion(_) => return None,
        })
    }
}

impl Measure {
    /// Such as `ax.mean`, `ax.correlation.ay` or `ax.band.3/32`.
    pub(super) fn name(&self, channels: &[Channel]) -> String {
        let channel = |index: u8| channels.get(usize::from(index)).map_or("", |channel| &channel.name);
        let detail = match self.statistic {
            Statistic::Correlation { with } => format!(".{}", channel(with)),
            Statistic::Band { cycles, samples } => format!(".{cycles}/{samples}"),
            Statistic::Roughness { block } => format!(".{block}"),
            Statistic::Slice { index, of } => format!(".{}/{of}", u16::from(index) + 1),
            Statistic::Spectrum { first, last, samples } if first == last => format!(".{first}/{samples}"),
            Statistic::Spectrum { first, last, samples } => format!(".{first}-{last}/{samples}"),
            Statistic::Motion(Motion::FrameMean { index } | Motion::FrameStep { index }) => {
                format!(".{}", u16::from(index) + 1)
            }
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
            Statistic::Roughness { block: samples } | Statistic::Spectrum { samples, .. }
                if !samples.is_power_of_two() =>
            {
                false
            }
            Statistic::Motion(_) => false,
            other => other.averages() || self.fraction == 0,
        }
    }

    /// The runtime's form. The features of motion need none.
    pub fn recipe(&self) -> Option<Recipe> {
        let mut fraction = self.fraction;
        let (detail, segment) = match self.statistic {
            Statistic::Correlation { with } => (with, 0),
            Statistic::Band { cycles, samples } => {
                let segment = samples.trailing_zeros();
                ((u32::from(cycles) << 8 >> segment) as u8, segment as u8)
            }
            Statistic::Roughness { block } => (0, block.trailing_zeros() as u8),
            Statistic::Slice { index, of } => (index, of),
            Statistic::Spectrum { first, last, samples } => {
                fraction = last;
                (first, samples.trailing_zeros() as u8)
            }
            _ => (0, 0),
        };
        Some(Recipe { kind: self.statistic.kind()?, channel: self.channel, fraction, detail, segment })
    }
}
