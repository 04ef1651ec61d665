//! Finds the best model that keeps a budget. `docs/budget.md` gives the method.

mod blank;
pub(crate) mod choice;
mod family;
mod ladder;
mod needs;
mod settled;
mod sizing;
mod tuning;

pub use blank::{Blank, Spare};
pub use family::{Family, OpenConvolution, OpenNetwork};
pub use needs::Needs;

use crate::learn::network::Convolution;
use crate::learn::{Fit, Learner, Run, Sketch};
use crate::model::fitted::Fitted;
use crate::model::window::Window;
use crate::model::{Budget, Layout};
use crate::support::error::Note;
use crate::{Dataset, Error, Model, Result};
use ladder::{Ladder, Trial};
use settled::Settled;
use sizing::{Rows, Sizing};

/// The bytes of blob that a search has where the user names no learner and no limit on size.
pub const DEFAULT_BLOB: usize = 32 << 10;
/// The search goes no higher, whatever the budget: larger models gain little, and take long to find.
const MOST_BLOB: usize = 256 << 10;
/// The smallest models are fitted on about this many rows.
const ROWS_OF_THE_SMALLEST: usize = 500;

/// A search on validation folds, whose winner is then fitted on all rows.
#[derive(Clone, Debug, Default)]
pub struct Search {
    /// The family to stay in. `None` looks through boosting, networks, single trees, forests and linear models.
    pub family: Option<Family>,
    /// The limits.
    pub budget: Budget,
    /// The layout that the model must ship in, such as the only one that some firmware loads.
    pub layout: Option<Layout>,
    /// Whether the probabilities must have more values than 0 and 1, as moving the operating point needs.
    pub graded: bool,
}

impl Learner for Search {
    fn name(&self) -> &'static str {
        self.family.as_ref().map_or("auto", |family| family.learner().name())
    }

    fn only_regresses(&self) -> bool {
        self.family.as_ref().is_some_and(|family| family.learner().only_regresses())
    }

    fn budget(&self) -> Budget {
        self.budget
    }

    fn layout_for(&self, model: &Model) -> Result<Option<Layout>> {
        let given = self.layout.filter(|layout| layout.holds(model));
        given.map_or_else(|| Ok(self.budget.needs(model, self.may_be_regular())?.layout), Ok).map(Some)
    }

    fn check_limits(&self, data: &Dataset, run: Run<'_>) -> Result<()> {
        self.smallest(self.families_for(&Rows::new(data.thinned(ROWS_OF_THE_SMALLEST)))?, data, run).map(drop)
    }

    fn for_windows(&self, sketch: Sketch) -> Option<Box<dyn Learner>> {
        if sketch == Sketch::Open {
            return (!self.families(false, false).is_empty()).then(|| Box::new(self.clone()) as _);
        }
        Settled::new(self, sketch).map(|settled| Box::new(settled) as _)
    }

    fn fit(&self, data: &Dataset, run: Run<'_>) -> Result<Fit> {
        let few = Rows::new(data.thinned(ROWS_OF_THE_SMALLEST));
        let smallest = self.smallest(self.families_for(&few)?, data, run)?;
        let rows = Rows::new(data.clone());
        let (whole, families) = (self.sizing(&rows, run), self.families_for(&rows)?);
        let top = self.at_the_top(whole);
        let ladder = Ladder::new(&families, top);
        let trials = ladder.as_ref().map(Ladder::climb).unwrap_or_default();
        let (trials, beyond): (Vec<_>, Vec<_>) = trials.into_iter().partition(|trial| trial.is_within);
        let held_out = ladder.map_or_else(|| data.subset(&[]), |ladder| ladder.held_out_rows());
        // A trial's model on all rows, as it is and complete, unless it falls short of a promise.
        let fit_whole = |trial: &Trial| -> Result<(Model, Model)> {
            let model = Sizing { budget: trial.budget, ..top }.fit(&families[trial.family], trial.tuning)?;
            trial.promise.check(&model, &held_out)?;
            let mut complete = model.clone();
            (run.complete)(&mut complete);
            (run.accept)(&complete).map(|()| (model, complete))
        };
        run.progress.begin("Fitting the winner", 1);
        let (mut shortfall, standings): (_, Vec<_>) =
            (None, trials.iter().map(|trial| (trial.loss.clone(), trial.cost)).collect());
        for place in choice::ranked(&standings) {
            let (mut model, complete) = match fit_whole(&trials[place]) {
                Ok(models) => models,
                Err(error) => {
                    shortfall.get_or_insert(error);
                    continue;
                }
            };
            let needs = whole.needs(&model)?;
            if needs.fits() {
                let [mut others, beyond] = [&trials, &beyond]
                    .map(|some| some.iter().map(|trial| trial.tradeoff(&families)).collect::<Vec<_>>());
                let winner = self.budget.measure(&complete, needs.layout, true)?.of(others.remove(place));
                let findings = &mut model.training.findings;
                findings.tradeoffs = choice::frontier(winner, &others, beyond);
                findings.notes.extend(shortfall.as_ref().map(passed_over));
                return Ok(self.finish(model));
            }
        }
        if let Some(shortfall) = shortfall {
            return Err(shortfall);
        }
        let mut model = self.without_validation(whole, &families).unwrap_or(smallest);
        model.training.findings.notes.push(NOTHING_COMPARED.into());
        Ok(self.finish(model))
    }
}

/// What the user is told of a search that could hold no rows out.
pub(crate) const NOTHING_COMPARED: &str =
    "No settings could be compared on validation rows: the data or the budget is too small.";

/// What the user is told of a winner that fell short of its promise.
pub(crate) fn passed_over(shortfall: &Error) -> Note {
    format!("The search passed over its first choice: {shortfall}.").into()
}

impl Search {
    fn sizing<'a>(&self, rows: &'a Rows, run: Run<'a>) -> Sizing<'a> {
        Sizing {
            rows,
            budget: self.budget,
            may_be_regular: self.may_be_regular(),
            layout: self.layout,
            is_final: true,
            run,
        }
    }

    /// Other named learners keep the layouts that their firmware may have been built for.
    fn may_be_regular(&self) -> bool {
        self.family.as_ref().is_none_or(|family| matches!(family, Family::Boosting { regular: true, .. }))
    }

    /// The sizing of the largest model that a search makes.
    fn at_the_top<'a>(&self, whole: Sizing<'a>) -> Sizing<'a> {
        let blob = Some(self.budget.blob.map_or(MOST_BLOB, |blob| blob.min(MOST_BLOB)));
        // With no limit on size the model ships in its fast layout, so that is what is measured.
        let layout =
            self.layout.or((!self.budget.limits_size() && !whole.may_be_regular).then_some(Layout::Fixed));
        Sizing { budget: Budget { blob, ..self.budget }, layout, ..whole }
    }

    /// The settings of a convolution, if the search may make one.
    fn convolution(&self) -> Option<OpenNetwork> {
        let is_open = self.layout.is_none_or(|layout| layout == Layout::Convolution)
            && self.budget.comparisons.is_none()
            && self.budget.allows_format_3();
        match &self.family {
            Some(Family::Convolution(open)) => Some(open.network.clone()),
            None if is_open => Some(OpenNetwork::default()),
            _ => None,
        }
    }

    /// The same search on the rows of a finished window, if there is one. Only a convolution reads frames of motion.
    #[must_use]
    pub fn for_rows_of(&self, window: Option<&Window>) -> Self {
        let convolution = window.filter(|window| window.has_motion()).map(|window| {
            let (network, positions) =
                (self.convolution().unwrap_or_default(), Convolution::default().positions);
            Family::Convolution(OpenConvolution { network, channels: window.channels.len(), positions })
        });
        Self { family: convolution.or(self.family.clone()), ..self.clone() }
    }

    /// The families to look through on these rows.
    fn families_for(&self, rows: &Rows) -> Result<Vec<Family>> {
        let data = &rows.data;
        crate::learn::check::data(data)?;
        if let Some(family) = &self.family {
            return Ok(vec![family.clone()]);
        }
        let is_small =
            data.target.labels().is_some() && (data.target.classes() - 1) * data.columns.len().pow(2) <= 1000;
        Ok(self.families(self.budget.allows_format_2() && rows.grid(64, true).is_coarse, is_small))
    }

    /// Those that read features, on data that [is so](Family::all_for).
    fn families(&self, is_fine: bool, is_small: bool) -> Vec<Family> {
        if let Some(family) = &self.family {
            return (!matches!(family, Family::Convolution(_))).then(|| family.clone()).into_iter().collect();
        }
        let is_irregular = matches!(self.layout, Some(Layout::Fixed | Layout::Packed));
        let budget = Budget { format: is_irregular.then_some(1).or(self.budget.format), ..self.budget };
        let mut families = Family::all_for(&budget, is_fine, is_small);
        families.retain(|family| match (family, self.layout) {
            (Family::Tree(_) | Family::Forest(_), _) if self.graded => false,
            (Family::Convolution(_), _) => false,
            (_, None) => true,
            (Family::Boosting { regular: true, .. }, Some(layout)) => layout == Layout::Regular,
            (Family::Network(_), Some(layout)) => layout == Layout::Network,
            (Family::Omp(_) | Family::ElasticNet(_) | Family::Logistic(_), Some(layout)) => {
                matches!(layout, Layout::Sums | Layout::Terms)
            }
            (
                Family::Boosting { .. } | Family::Tree(_) | Family::Forest(_) | Family::AdaBoost(_),
                Some(_),
            ) => is_irregular,
        });
        // With no other kind to fall back on, its penalty must be free to keep the limit on terms.
        if let ([Family::Logistic(logistic)], Some(_)) = (&mut families[..], self.layout) {
            logistic.penalty.lambda = None;
        }
        families
    }

    fn finish(&self, mut model: Model) -> Fit {
        let findings = &mut model.training.findings;
        if self.family.is_none() {
            findings.facts.shift_insert(0, "winner".into(), model.training.learner.as_str().into());
        }
        Fit {
            findings: std::mem::take(findings),
            fitted: Fitted::from(model),
            out_of_bag: None,
            promise: None,
        }
    }

    /// Any family's model that fills the budget.
    fn without_validation(&self, whole: Sizing<'_>, families: &[Family]) -> Option<Model> {
        let blob = Some(self.budget.blob.unwrap_or(usize::MAX).min(DEFAULT_BLOB));
        let sizing = Sizing { budget: Budget { blob, ..self.budget }, ..whole };
        let mut models = families.iter().filter_map(|family| sizing.fit(family, family.first_tuning()).ok());
        models.find(|model| whole.needs(model).is_ok_and(|needs| needs.fits()))
    }

    /// Some family's smallest model, if one keeps the limits, and else an error with those that the nearest needs.
    ///
    /// These models are the same whatever the limits, and they alone decide whether a budget is refused. So a limit
    /// that is met is met by every larger one too, and the least that the error gives does do.
    fn smallest(&self, mut families: Vec<Family>, data: &Dataset, run: Run<'_>) -> Result<Model> {
        // Only their size counts, and a sample may have too few groups for a learner's own folds.
        let rows = Rows::new(Dataset { groups: None, ..data.thinned(ROWS_OF_THE_SMALLEST) });
        let given =
            Sizing { is_final: false, ..self.sizing(&rows, Run { progress: &(), effort: 0.0, ..run }) };
        let none = Sizing { budget: Budget { format: self.budget.format, ..Budget::of_blob(0) }, ..given };
        let (mut nearest, mut failure) = (None::<Needs>, None);
        // One tree is the quickest to fit, and nearly always does.
        families.sort_by_key(|family| !matches!(family, Family::Tree(_)));
        for family in families {
            let model = match none.fit(&family, family.first_tuning()) {
                Ok(model) => model,
                Err(error) => {
                    failure.get_or_insert(error);
                    continue;
                }
            };
            let needs = given.needs(&model)?;
            if needs.fits() {
                return Ok(model);
            }
            nearest = nearest.filter(|nearest| nearest.fill <= needs.fill).or(Some(needs));
        }
        let Some(nearest) = nearest else {
            return Err(failure.unwrap_or_else(|| Error::settings("there is no family to search".into())));
        };
        Err(self.refusal(nearest))
    }

    /// The error for a model that needs more than the limits allow.
    fn refusal(&self, needs: Needs) -> Error {
        let what = if self.family.is_some() {
            format!("{} with these settings", self.name())
        } else {
            "any model".into()
        };
        needs.refusal(&self.budget, &format!("the budget is too small for {what}"))
    }
}
