//! What training found out about a detector, as a model records it.

use serde::{Deserialize, Serialize};

/// How often a detector alarms on normal data that it never saw, and the faults that it can see there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alarms {
    /// On short stretches of the machines that it learned from.
    pub same: FalseAlarms,
    /// On whole groups, where the data has some.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub new: Option<FalseAlarms>,
    /// Whether those groups are the blocks of one log.
    pub is_a_log: bool,
    /// For each channel or feature.
    pub smallest_faults: Vec<SmallestFaults>,
}

/// A detector's decisions on normal rows or windows, after any vote.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FalseAlarms {
    /// The number of decisions.
    pub decisions: usize,
    /// How many of them say `anomaly`.
    pub raised: usize,
    /// How many alarms those make, where windows in a row are one.
    pub alarms: usize,
}

/// The smallest fault of each kind that nearly always raises the alarm, or `None` if none that was tried does.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SmallestFaults {
    /// The channel or feature.
    pub name: String,
    /// The amplitude of a tone, in the data's units. A table has none.
    pub tone: Option<f64>,
    /// The share by which the gain changes.
    pub gain: Option<f64>,
    /// An offset, in the data's units.
    pub offset: Option<f64>,
    /// Whether it notices that the readings stop.
    pub dead: bool,
}
