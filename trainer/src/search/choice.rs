//! The one rule by which a candidate wins, for tables and for windows, and what the others show.

use crate::export::cost::Cost;
use crate::model::Tradeoff;
use crate::score::Loss;

/// A loss is clearly worse if it is greater by so many standard errors of the paired difference.
const STANDARD_ERRORS: f64 = 0.5;
/// A few groups can make any difference look like chance. One of this much is too dear to give away for that.
const MOST_GIVEN_AWAY: f64 = 0.005;

/// The places of the candidates, in the order in which to take them: first those that are not clearly worse than the best,
/// from the cheapest up, and then the others, from the best down. The losses are on the same held-out units.
pub fn ranked(candidates: &[(Loss, Cost)]) -> Vec<usize> {
    let Some((best, _)) = candidates.iter().min_by(|a, b| a.0.value.total_cmp(&b.0.value)) else {
        return Vec::new();
    };
    let standing = |(loss, cost): &(Loss, Cost)| {
        let by_chance = (STANDARD_ERRORS * loss.paired_error(best)).clamp(best.negligible(), MOST_GIVEN_AWAY);
        let excess = Some(loss.value - best.value).filter(|&excess| excess > by_chance);
        (excess.unwrap_or(0.0), cost.flash as u64 * cost.cycles as u64)
    };
    let mut standings: Vec<_> = candidates.iter().map(standing).enumerate().collect();
    standings.sort_by(|(_, a), (_, b)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
    standings.into_iter().map(|(place, _)| place).collect()
}

/// The winner, each of the other candidates that none beats in score, flash and cycles at once, and what lies `beyond` the
/// limits, since a larger budget that bought nothing is worth knowing too. They are in order of size.
pub fn frontier(winner: Tradeoff, others: &[Tradeoff], beyond: Vec<Tradeoff>) -> Vec<Tradeoff> {
    let beats = |a: &Tradeoff, b: &Tradeoff| a.score >= b.score && a.flash <= b.flash && a.cycles <= b.cycles;
    let is_unbeaten = |&(place, row): &(usize, &Tradeoff)| {
        let is_beaten_by = |(other_place, other): (usize, &Tradeoff)| {
            beats(other, row) && (other_place < place || !beats(row, other))
        };
        !beats(&winner, row) && !others.iter().enumerate().any(is_beaten_by)
    };
    let mut rows: Vec<_> =
        others.iter().enumerate().filter(is_unbeaten).map(|(_, row)| row.clone()).chain(beyond).collect();
    rows.retain(|row| row.bytes != winner.bytes);
    rows.push(Tradeoff { chosen: true, ..winner });
    rows.sort_by_key(|row| row.bytes);
    rows.dedup();
    rows
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Dataset;
    use crate::data::Target;

    /// The winner of a cheap model and a dear one, which make these errors on groups of one size.
    fn winner(cheap: [f64; 4], dear: [f64; 4]) -> &'static str {
        let groups = Dataset::from_columns(Vec::new(), Target::Values(vec![0.0; 4]));
        let candidates = [(cheap, 1000), (dear, 9000)].map(|(errors, flash)| {
            (
                Loss::of_shares(&groups, |group| (errors[group], 1.0)),
                Cost { flash, cycles: flash, ..Cost::default() },
            )
        });
        ["cheap", "dear"][ranked(&candidates)[0]]
    }

    #[test]
    fn the_cheaper_model_wins_unless_it_is_clearly_worse() {
        let dear = [0.05, 0.40, 0.10, 0.25];
        // Both are worse by 0.004. The groups differ far more than that, which pairing takes away.
        assert_eq!(winner([0.054, 0.404, 0.104, 0.254], dear), "dear");
        assert_eq!(winner([0.094, 0.364, 0.144, 0.214], dear), "cheap");
        assert_eq!(winner([0.0505, 0.4005, 0.1005, 0.2505], dear), "cheap");
        // Wild differences are no excuse for a large one.
        assert_eq!(winner([0.60, 0.02, 0.30, 0.02], dear), "dear");
    }
}
