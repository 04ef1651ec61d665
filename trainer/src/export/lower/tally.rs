//! How scores are kept while the trees run, and when the trees that are left cannot change the class.

use serde::Serialize;

use super::Line;
use super::gain::Gain;
use super::gains::Gains;
use crate::model::{Ensemble, Leaves, Output};

/// The most words that votes are packed into. More would not stay in registers.
const PACKED_WORDS: usize = 3;

/// What the words of `sum` hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    /// The one score of a value.
    Value,
    /// One number that ends above zero just when the second of two classes wins.
    Margin,
    /// A counter of votes for each class, whose top bit is set by a majority.
    Packed,
    /// A score each.
    Scores,
}

/// A score is `offset + sign * (sum[word] >> shift & mask)`.
#[derive(Clone, Copy, Debug, Serialize)]
struct Field {
    word: usize,
    shift: u32,
    /// `None` for a whole word.
    mask: Option<i32>,
    /// In a packed counter, the bit that a majority sets.
    top: i32,
    sign: i64,
    offset: i64,
}

/// The words that the trees add to.
#[derive(Debug, Serialize)]
pub struct Tally {
    kind: Kind,
    /// Where each word starts.
    pub start: Vec<i64>,
    /// One for each score.
    fields: Vec<Field>,
}

/// A check between trees that may settle the class.
#[derive(Clone, Copy, Debug)]
pub enum Exit {
    /// The margin is above zero, and never falls.
    Positive,
    /// The margin is at most this, and so cannot get above zero.
    AtMost(i64),
    /// One of these bits is set in some word.
    Majority(i32),
    /// The best score leads by more than this, which is all that another can still gain.
    Lead(i64),
}

impl Field {
    fn whole(word: usize) -> Self {
        Self { word, shift: 0, mask: None, top: 0, sign: 1, offset: 0 }
    }
}

impl Tally {
    pub fn new(ensemble: &Ensemble, output: &Output, gains: &Gains) -> Self {
        let bias: Vec<_> = ensemble.bias.iter().map(|&bias| i64::from(bias)).collect();
        let votes: i64 = ensemble.trees.iter().map(|member| i64::from(member.weight)).sum();
        let small = bias.iter().all(|bias| bias.abs() + votes < 1 << 29);
        let counted = match bias[..] {
            _ if ensemble.leaves != Leaves::Votes || !small => None,
            [first, second] => Some(Self::two_classes(first + second + votes, gains.start[1])),
            _ => Self::packed(&bias, votes, &gains.start),
        };
        counted.unwrap_or_else(|| Self {
            kind: match (output, bias.len()) {
                (Output::Value, _) => Kind::Value,
                (_, 1) => Kind::Margin,
                _ => Kind::Scores,
            },
            start: gains.start.clone(),
            fields: (0..bias.len()).map(Field::whole).collect(),
        })
    }

    /// Two scores with a known total need only the second counted.
    fn two_classes(total: i64, second: i64) -> Self {
        let half = total.div_euclid(2);
        let fields =
            [(-1, total - half), (1, half)].map(|(sign, offset)| Field { sign, offset, ..Field::whole(0) });
        Self { kind: Kind::Margin, start: vec![second - half], fields: fields.into() }
    }

    fn packed(bias: &[i64], votes: i64, least: &[i64]) -> Option<Self> {
        let top = (votes as u32 / 2 + 1).next_power_of_two() as i32;
        let width = top.ilog2() + 1;
        let per_word = (31 / width) as usize;
        let words = bias.len().div_ceil(per_word);
        if words > PACKED_WORDS || bias.iter().any(|&other| other != bias[0]) {
            return None;
        }
        let mut tally = Self { kind: Kind::Packed, start: vec![0; words], fields: Vec::new() };
        for (class, least) in least.iter().enumerate() {
            // The first class wins ties, so half is enough for it.
            let needed = if class == 0 { (votes + 1) / 2 } else { votes / 2 + 1 };
            let offset = bias[0] + needed - i64::from(top);
            let (word, shift) = (class % words, (class / words) as u32 * width);
            tally.start[word] += (least - offset) << shift;
            let mask = Some(top | (top - 1));
            tally.fields.push(Field { word, shift, mask, top: top << shift, sign: 1, offset });
        }
        Some(tally)
    }

    /// The additions that a leaf makes.
    pub fn additions(&self, gain: &Gain) -> Vec<Line> {
        let mut amounts = Gain::default();
        for (score, amount) in gain.amounts().filter(|&(score, _)| self.fields[score].sign > 0) {
            let Field { word, shift, .. } = self.fields[score];
            amounts.add(word, amount << shift);
        }
        // A score may cross nearly all of its range, which takes two steps.
        let steps = |(word, amount): (usize, i64)| {
            let first = amount.min(i32::MAX.into());
            let amounts = [first, amount - first].into_iter().filter(|&amount| amount != 0);
            amounts.map(move |amount| Line::Add { word, amount: amount as i32 })
        };
        amounts.amounts().flat_map(steps).collect()
    }

    /// The checks that follow each stage. They start where one could first succeed.
    pub fn exits(&self, gains: &Gains) -> Vec<Vec<Exit>> {
        let mut left = vec![0; self.fields.len()];
        gains
            .stages
            .iter()
            .flat_map(|stage| stage.most.amounts())
            .for_each(|(score, most)| left[score] += most);
        let mut gained = vec![0; left.len()];
        let mut work_left: f64 = gains.stages.iter().map(|stage| stage.cost).sum();
        // In comparisons, as a stage's cost is.
        let check_cost = if self.kind == Kind::Scores { 3.0 * left.len() as f64 } else { 1.0 };
        let mut work_since = f64::INFINITY;
        let after = gains.stages.iter().map(|stage| {
            for (score, most) in stage.most.amounts() {
                left[score] -= most;
                gained[score] += most;
            }
            work_left -= stage.cost;
            work_since += stage.cost;
            let due = work_since >= (2.0 * check_cost).max(work_left / 12.0) && work_left > check_cost;
            let exits = if due { self.possible_exits(&gained, &left) } else { Vec::new() };
            if !exits.is_empty() {
                work_since = 0.0;
            }
            exits
        });
        after.collect()
    }

    /// The checks that can succeed when each score has gained at most `gained`, and can gain `left` more.
    fn possible_exits(&self, gained: &[i64], left: &[i64]) -> Vec<Exit> {
        let last = left.len() - 1;
        let checks = match self.kind {
            Kind::Value => vec![],
            Kind::Margin => vec![
                (self.start[0] + left[last] <= 0, Exit::AtMost(-left[last])),
                (self.start[0] + gained[last] > 0, Exit::Positive),
            ],
            Kind::Packed => {
                let mask = self.fields.iter().fold(0, |mask, field| mask | field.top);
                let sets_top = |(field, gained): (&Field, &i64)| {
                    (self.start[field.word] + (gained << field.shift)) & i64::from(field.top) != 0
                };
                vec![(self.fields.iter().zip(gained).any(sets_top), Exit::Majority(mask))]
            }
            Kind::Scores => {
                let best = self.start.iter().zip(gained).map(|(start, gained)| start + gained).max();
                let lead = best.zip(self.start.iter().min()).map_or(0, |(best, worst)| best - worst);
                let swing = left.iter().copied().max().unwrap_or(0);
                vec![(lead > swing && swing <= i32::MAX.into(), Exit::Lead(swing))]
            }
        };
        checks.into_iter().filter_map(|(possible, exit)| possible.then_some(exit)).collect()
    }
}
