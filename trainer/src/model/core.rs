use std::fmt;

/// A processor that costs are stated for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[serde(rename_all = "lowercase")]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
pub enum Core {
    /// Cortex-M0+, with the one-cycle multiplier
    #[default]
    M0,
    /// Cortex-M4 with its FPU
    M4f,
    /// RV32IMC
    Rv32,
}

impl Core {
    /// Every core, in the order that [`Core::pick`] takes figures in.
    pub const ALL: [Self; 3] = [Self::M0, Self::M4f, Self::Rv32];

    /// This core's figure, of one for each.
    pub fn pick<T>(self, [m0, m4f, rv32]: [T; 3]) -> T {
        match self {
            Self::M0 => m0,
            Self::M4f => m4f,
            Self::Rv32 => rv32,
        }
    }
}

impl fmt::Display for Core {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.pick(["Cortex-M0+", "Cortex-M4F", "RV32IMC"]))
    }
}
