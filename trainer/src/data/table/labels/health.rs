//! What a label's words say of a machine's health.

use crate::data::table::sheet::names::{has_word, words};
use crate::data::table::sheet::words::{among, is_month, truth};

/// Labels that say "normal" when they stand alone, beside 0.
const NORMAL_LABELS: &str = "normal ok healthy good nominal baseline false no inlier";
/// Words that say so within a longer name.
const NORMAL_WORDS: &str = "normal ok okay healthy good nominal baseline inlier intact";
/// Words for a fault that name no project and no data set, so that a folder of this name holds faults.
const FAULT_WORDS: &str = "fault faulty failure failed failing abnormal anomalous unhealthy bad worn broken defect \
    defective damaged cracked loose leaking blocked clogged imbalance unbalance unbalanced misaligned misalignment \
    overheat overheated overheating stalled nok";
/// Words for a fault that do so too.
const WIDER_FAULT_WORDS: &str = "faults failures fail anomaly anomalies outlier outliers defects damage wear leak crack \
    cavitation attack alarm alarms error errors err reject rejected scrap";
const NEGATIONS: &str = "no non not without";
/// Words for the ways in which a sound machine runs, and for where and when it was recorded.
const REGIMES: &str = "off on idle standby running run start startup stop shutdown slow fast low mid medium high min \
    max half full light heavy empty cold cool warm day night morning afternoon evening speed speeds load rpm hz kw hp \
    percent gear mode level step stage cycle forward reverse up down left right machine motor fan pump unit line site \
    sensor week month test log logs data raw old batch part id";

/// What a label says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Health {
    Normal,
    Faulty,
}

impl Health {
    /// What a label or a name says, if it says either. `no_fault` is normal.
    pub fn of(label: &str) -> Option<Self> {
        let has = |list: &str| has_word(list, label);
        let said = if has(FAULT_WORDS) || has(WIDER_FAULT_WORDS) {
            Self::Faulty
        } else if has(NORMAL_WORDS) {
            Self::Normal
        } else {
            return says_normal(label).then_some(Self::Normal);
        };
        Some(said.or_opposite(!has(NEGATIONS)))
    }

    /// What a cell says. A yes or a no answers its column's name, as in `Machine failure` or `is_ok`.
    pub fn of_cell(column: &str, cell: &str) -> Option<Self> {
        let answer = truth(cell).or(cell.parse::<f64>().ok().map(|number| number != 0.0));
        match (Self::of(column), answer) {
            (Some(asked), Some(answer)) => Some(asked.or_opposite(answer)),
            _ => Self::of(cell),
        }
    }

    fn or_opposite(self, holds: bool) -> Self {
        if (self == Self::Normal) == holds { Self::Normal } else { Self::Faulty }
    }
}

/// Whether a label is one that always means normal.
pub(super) fn says_normal(label: &str) -> bool {
    among(NORMAL_LABELS, &label.to_lowercase()) || label.parse() == Ok(0.0)
}

/// Whether a name is nothing but a word for a fault, as `worn` is and `bearing_fault_data` is not.
pub(super) fn is_a_fault(name: &str) -> bool {
    matches!(&words(name)[..], [only] if among(FAULT_WORDS, only))
}

/// Whether a word is about how, where or when a machine ran, or only counts, as the `b` of `pump_b` does.
pub(super) fn names_a_regime(word: &str) -> bool {
    word.chars().count() == 1 || among(REGIMES, word) || is_month(word)
}

/// Whether a label is `name`, or has it as a word that it does not deny: `fan_healthy` has `healthy`.
pub(super) fn is_named(label: &str, name: &str) -> bool {
    let (own, name) = (words(label), name.to_lowercase());
    label.to_lowercase() == name
        || name.parse::<f64>().is_ok_and(|number| label.parse() == Ok(number))
        || own.contains(&name) && Health::of(label) == Health::of(&name)
}

#[cfg(test)]
mod tests {
    use super::Health::{self, Faulty, Normal};

    #[test]
    fn words_and_their_negations() {
        for (labels, said) in [
            ("healthy|OK|0|fan_normal|No Failure|no_fault", Some(Normal)),
            ("worn|bearingFault|not ok|normal_load_fault", Some(Faulty)),
            ("slow|1|default", None),
        ] {
            labels.split('|').for_each(|label| assert_eq!(Health::of(label), said, "{label}"));
        }
        let cells = [("Machine failure", "1"), ("is_ok", "1"), ("is_ok", "false"), ("state", "1")];
        let said = cells.map(|(column, cell)| Health::of_cell(column, cell));
        assert_eq!(said, [Some(Faulty), Some(Normal), Some(Faulty), None]);
    }
}
