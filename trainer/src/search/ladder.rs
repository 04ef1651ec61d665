//! The search itself. It climbs through doubling budgets, and at each turns the knobs that won at the
//! one before. Small budgets are cheap to try, so the costly ones start from good settings.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use rayon::prelude::*;

use super::Limit;
use super::family::Family;
use super::grid::Grid;
use super::knobs::Knobs;
use super::outcome::{Figures, Outcome};
use crate::Dataset;
use crate::learn::Run;
use crate::model::Tradeoff;
use crate::score::folds::folds;

const LOWEST_RUNG: usize = 96;
/// Below this, a rung that gains nothing does not end the climb: small models can all be useless.
const PATIENT_UNTIL: usize = 2048;
/// Larger data is sampled for the search. The winner is still fitted on all of it.
const MOST_ROWS: usize = 20_000;
const FOLDS: usize = 5;
/// Folds are added until about this many rows are held out.
const ENOUGH_ROWS: usize = 3000;
/// With no more groups than this, validation mostly measures which groups were held out.
const FEW_GROUPS: usize = 50;
/// The [`work`] that a rung may spend on turning knobs, and that one candidate may take on all of its folds.
const WORK_A_RUNG: f64 = 2.4e10;
/// However little or much work a candidate is, a rung tries this many turns.
const TURNS_A_RUNG: RangeInclusive<usize> = 2..=16;

/// About what one fit costs, in bytes of model times cells of data.
fn work(data: &Dataset, limit: Limit) -> f64 {
    let softmax = data.target.labels().is_some_and(|labels| labels.len() > 2);
    let cells = data.rows() * (data.columns.len().min(64) + 10) * if softmax { 4 } else { 1 };
    cells as f64 * (limit.flash + 400) as f64
}

/// A candidate and how it did on the validation folds.
#[derive(Clone, Copy, Debug)]
pub(super) struct Trial {
    /// An index into the families.
    pub family: usize,
    pub knobs: Knobs,
    pub limit: Limit,
    /// What candidates are ranked by. It is smoother than the score.
    pub loss: f64,
    /// With few groups, the standard error of the loss between folds, and else 0.
    pub doubt: f64,
    pub figures: Figures,
}

pub(super) struct Ladder<'a> {
    families: &'a [Family],
    top: Limit,
    /// The rows to fit on and the rows to score on.
    folds: Vec<(Dataset, Dataset)>,
    /// For each number of bins, a grid for each fold.
    grids: BTreeMap<usize, Vec<Grid>>,
    few_groups: bool,
    run: Run<'a>,
}

impl<'a> Ladder<'a> {
    /// Gives `None` for data that cannot be cut into folds.
    pub fn new(families: &'a [Family], data: &Dataset, top: Limit, run: Run<'a>) -> Option<Self> {
        let sample;
        let data = if data.rows() > MOST_ROWS {
            let ungrouped = Dataset::from_columns(Vec::new(), data.target.clone());
            let parts = folds(&ungrouped, data.rows().div_ceil(MOST_ROWS), run.seed);
            sample = data.subset(&parts.first()?.test);
            &sample
        } else {
            data
        };
        let mut folds = folds(data, FOLDS, run.seed);
        let units = crate::score::folds::units(data).len();
        let few_groups = data.groups.is_some() && units <= FEW_GROUPS;
        folds.truncate((ENOUGH_ROWS * FOLDS).div_ceil(units.max(1)));
        folds.truncate((WORK_A_RUNG / work(data, top)).round().max(1.0) as usize);
        let folds: Vec<_> =
            folds.iter().map(|fold| (data.subset(&fold.train), data.subset(&fold.test))).collect();
        (!folds.is_empty()).then_some(Self { families, top, folds, grids: BTreeMap::new(), few_groups, run })
    }

    pub fn validation_rows(&self) -> usize {
        self.folds.iter().map(|(_, test)| test.rows()).sum()
    }

    /// The best trial at each rung up to the top, and then at twice that unless the score had stalled.
    pub fn climb(&mut self) -> Vec<Trial> {
        let top = self.top;
        let rungs = std::iter::successors(Some(top.flash), |flash| {
            Some(flash / 2).filter(|&half| half >= LOWEST_RUNG)
        });
        let mut rungs: Vec<_> = rungs.map(|flash| Limit { flash, ..top }).collect();
        rungs.reverse();
        self.run.progress.begin("Searching", rungs.len() + 1);

        let mut leaders: Vec<(Knobs, Option<Trial>)> = vec![(Knobs::START, None); self.families.len()];
        let mut winners: Vec<Trial> = Vec::new();
        for limit in rungs {
            self.take_rung(limit, &mut leaders);
            winners.extend(best(leaders.iter().filter_map(|(_, trial)| *trial)));
            self.run.progress.step();
            let stalled = matches!(winners[..], [.., early, _, last] if last.loss >= early.loss * 0.999);
            if stalled && limit.flash >= PATIENT_UNTIL {
                return winners;
            }
        }
        if let Some(&last) = winners.last() {
            winners.extend(
                self.try_all(
                    &[(last.family, last.knobs)],
                    Limit { flash: top.flash.saturating_mul(2), ..top },
                ),
            );
        }
        winners
    }

    /// Tries each family's knobs at this rung, and turns them, the leading family's first.
    fn take_rung(&mut self, limit: Limit, leaders: &mut [(Knobs, Option<Trial>)]) {
        let least =
            leaders.iter().filter_map(|(_, trial)| Some(trial.as_ref()?.loss)).fold(f64::INFINITY, f64::min);
        let in_the_race = |trial: &Trial| {
            let has_room_left = trial.figures.bytes * 2 < trial.limit.flash;
            !has_room_left && (limit.flash <= PATIENT_UNTIL || trial.loss <= 1.5 * least + 0.005)
        };
        let entrants =
            leaders.iter().enumerate().filter(|(_, (_, trial))| trial.as_ref().is_none_or(in_the_race));
        let entrants: Vec<_> = entrants.map(|(family, (knobs, _))| (family, *knobs)).collect();
        let mut standing = self.try_all(&entrants, limit);
        standing.sort_by(|a, b| a.loss.total_cmp(&b.loss));

        let affordable = WORK_A_RUNG / (work(&self.folds[0].0, limit) * self.folds.len() as f64);
        let mut turns_left = (affordable as usize).clamp(*TURNS_A_RUNG.start(), *TURNS_A_RUNG.end());
        for mut trial in standing {
            let mut tried = vec![trial.knobs];
            loop {
                let mut turns = self.families[trial.family].neighbours(trial.knobs, &self.folds[0].0);
                turns.retain(|knobs| !tried.contains(knobs));
                turns.truncate(turns_left);
                turns_left -= turns.len();
                match self.improve(trial, &turns, &mut tried) {
                    Some(better) => trial = better,
                    None => break,
                }
            }
            leaders[trial.family] = (trial.knobs, Some(trial));
        }
    }

    /// What beats `trial` most, of each of `turns` and of all turns that helped taken together.
    fn improve(&mut self, trial: Trial, turns: &[Knobs], tried: &mut Vec<Knobs>) -> Option<Trial> {
        tried.extend(turns);
        let mut gains =
            self.try_all(&turns.iter().map(|&knobs| (trial.family, knobs)).collect::<Vec<_>>(), trial.limit);
        gains.retain(|other| other.loss < trial.loss);
        gains.sort_by(|a, b| a.loss.total_cmp(&b.loss));
        let together = trial.knobs.combined(gains.iter().map(|gain| gain.knobs));
        if !tried.contains(&together) {
            tried.push(together);
            gains.extend(self.try_all(&[(trial.family, together)], trial.limit));
        }
        best(gains.into_iter())
    }

    /// The trials of those candidates that can be fitted within the limit.
    fn try_all(&mut self, candidates: &[(usize, Knobs)], limit: Limit) -> Vec<Trial> {
        let features = self.folds[0].0.columns.len();
        for &(family, _) in candidates {
            let bins = self.families[family].bins(limit, features);
            self.grids
                .entry(bins)
                .or_insert_with(|| self.folds.iter().map(|(train, _)| Grid::new(train, bins)).collect());
        }
        let try_one = |&(family, knobs): &(usize, Knobs)| {
            let grids = &self.grids[&self.families[family].bins(limit, features)];
            let on_fold = |((train, test), grid): (&(Dataset, Dataset), &Grid)| {
                // An error that matters comes up again in the final fit.
                let model = self.families[family].fit(knobs, train, grid, limit, self.run.seed).ok()?;
                limit.admits(&model).ok()?.then(|| Outcome::of(&model, limit, test).ok())?
            };
            let outcomes: Option<Vec<_>> = self.folds.par_iter().zip(grids).map(on_fold).collect();
            let (loss, standard_error, figures) = Outcome::pooled(&outcomes?);
            let doubt = if self.few_groups { standard_error } else { 0.0 };
            // Forests carry over to new groups best, so any other family must win by more than chance.
            let is_forest = matches!(self.families[family], Family::Forest(_));
            let loss = if is_forest { loss } else { loss + doubt };
            loss.is_finite().then_some(Trial { family, knobs, limit, loss, doubt, figures })
        };
        candidates.par_iter().filter_map(try_one).collect()
    }
}

pub(super) fn best(trials: impl Iterator<Item = Trial>) -> Option<Trial> {
    trials.min_by(|a, b| a.loss.total_cmp(&b.loss).then(a.figures.bytes.cmp(&b.figures.bytes)))
}

impl Trial {
    pub fn tradeoff(&self, families: &[Family]) -> Tradeoff {
        let Figures { bytes, comparisons, score } = self.figures;
        Tradeoff {
            bytes,
            comparisons,
            score,
            learner: families[self.family].learner().name().to_owned(),
            chosen: false,
        }
    }
}
