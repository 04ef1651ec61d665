//! Chooses a window's features.
//!
//! Validation on a few groups is mostly noise, and a choice that follows it does badly on new ones. So a model
//! gets the whole broad set, and is narrowed only where a limit demands it.

use spinney_runtime::format::MAX_LEVELS;
use spinney_runtime::window::MAX_FRACTION;

use crate::data::window::Windows;
use crate::export::Layout;
use crate::export::cost::{Form, features_bill};
use crate::learn::stepwise::Stepwise;
use crate::model::window::{Measure, Statistic, Window};
use crate::model::{Body, Budget, Model, Output};
use crate::{Error, Result};

/// Features are chosen on about this many windows at most. The model is still fitted on all.
const ENOUGH_WINDOWS: usize = 2000;
/// What is set aside for the body: for each feature, its bytes, its cycles and its stack.
const BODY_A_FEATURE: [usize; 3] = [36, 190, 2];
/// And its cycles and its stack however few they are.
const BODY: [usize; 2] = [1500, 150];
/// Where features are chosen one by one, the search ends at this many, or where one adds less than this.
const MOST_CHOSEN: usize = 96;
const LEAST_GAIN: f64 = 0.002;
/// So many features are looked at to join the broad set, and it is clear evidence for one to add this much.
const MOST_TELLING: usize = 8;
const CLEAR_GAIN: f64 = 0.15;
/// With no limit on cycles, a feature is priced as if it took this many more, so that cheap ones only win ties.
const CYCLES_TO_SPARE: usize = 5000;

/// What a model asks of its features.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wants {
    /// Whether there are labels to choose by.
    pub labels: bool,
    /// The most places that its stream's storage may have.
    pub storage: Option<usize>,
}

/// The window with the features to learn from, as these rows suggest.
pub(super) fn choose(windows: &Windows, rows: &[usize], wants: Wants, budget: &Budget) -> Result<Window> {
    let base = &windows.window;
    let sample: Vec<_> = rows.iter().copied().step_by(rows.len().div_ceil(ENOUGH_WINDOWS)).collect();
    if !base.measures.is_empty() {
        return with_fractions(base.clone(), windows, &sample);
    }
    let is_allowed = |measure: &Measure| {
        let is_named = windows
            .statistics
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| name == measure.statistic.name()));
        // Where a normal machine is in its cycle says nothing about it.
        let is_of_use = wants.labels
            || windows.statistics.is_some()
            || !matches!(measure.statistic, Statistic::Slice { .. });
        is_named && is_of_use && budget.format.is_none_or(|format| measure.statistic.format() <= format)
    };
    let broad: Vec<_> = Measure::broad(&base.channels, base.length).into_iter().filter(is_allowed).collect();
    let mut all = [
        broad.clone(),
        Measure::absolute(&base.channels, base.length).into_iter().filter(is_allowed).collect(),
    ]
    .concat();
    let in_order = |measures: &mut Vec<Measure>| {
        measures.sort_by_key(|measure| (&base.channels[usize::from(measure.channel)].name, measure.statistic))
    };
    in_order(&mut all);
    all.dedup();
    if all.is_empty() {
        return Err(Error::setting(
            "statistics",
            "leaves no feature: some take two channels, or version 2 of the format".into(),
        ));
    }
    let room = Room { base, budget, wants, scores: windows.answers.target.classes() };
    let is_whole = windows.statistics.is_none() && budget.allows_format_2();
    let mut measures = if is_whole && room.holds(&broad) {
        let mut measures = broad;
        if wants.labels {
            add_telling(
                &mut measures,
                &all,
                Stepwise::new(&windows.dataset(&room.window(&all), &sample)?),
                &room,
            );
        }
        measures
    } else if wants.labels {
        stepwise(&all, Stepwise::new(&windows.dataset(&room.window(&all), &sample)?), &room)
    } else {
        cheapest_first(if broad.is_empty() { all.clone() } else { broad }, &room)
    };
    if measures.is_empty() {
        // The search then says what the least that would do is.
        measures.extend(all.iter().min_by_key(|&&measure| room.cycles(&[measure])));
    }
    in_order(&mut measures);
    with_fractions(room.window(&measures), windows, &sample)
}

/// What a budget leaves for features.
struct Room<'a> {
    base: &'a Window,
    budget: &'a Budget,
    wants: Wants,
    scores: usize,
}

impl Room<'_> {
    fn window(&self, measures: &[Measure]) -> Window {
        Window { measures: measures.to_vec(), ..self.base.clone() }
    }

    fn cycles(&self, measures: &[Measure]) -> usize {
        features_bill(&self.window(measures)).total(self.budget.core).cycles
    }

    /// Whether these features, which are in order, leave enough for a body that reads them.
    fn holds(&self, measures: &[Measure]) -> bool {
        let (Budget { flash, cycles, ram, core, .. }, count, window) =
            (*self.budget, measures.len(), self.window(measures));
        let has_storage = self
            .wants
            .storage
            .is_none_or(|most| window.with_plan(self.scores, |plan| plan.storage()) <= most);
        let labels = vec![String::new(); self.scores];
        let output = Output::Classes { labels, link: crate::model::Link::Softmax };
        let stream = Model { window: Some(window), ..Model::new(Vec::new(), "", output, Body::Empty) };
        let within = |cost: crate::export::cost::Cost| {
            cycles.is_none_or(|most| cost.cycles + BODY[0] + count * BODY_A_FEATURE[1] <= most)
                && ram.is_none_or(|most| cost.memory() + BODY[1] + count * BODY_A_FEATURE[2] <= most)
        };
        count <= MAX_LEVELS
            && has_storage
            && flash.is_none_or(|most| count * BODY_A_FEATURE[0] <= most)
            && (cycles.or(ram).is_none() || Layout::Empty.cost(&stream, core, Form::Header).is_ok_and(within))
    }
}

/// Adds those of the few most telling features that the broad set lacks, such as a faint tone beside a loud one.
fn add_telling(measures: &mut Vec<Measure>, all: &[Measure], mut scatter: Stepwise, room: &Room<'_>) {
    for _ in 0..MOST_TELLING {
        let clear = scatter.offers().filter(|&(_, gain)| gain > CLEAR_GAIN);
        let Some((best, _)) = clear.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        scatter.take(best);
        let more: Vec<_> = all
            .iter()
            .copied()
            .filter(|measure| *measure == all[best] || measures.contains(measure))
            .collect();
        if room.holds(&more) {
            *measures = more;
        }
    }
}

/// Takes the feature that adds most for its cycles, again and again, while there is room.
fn stepwise(all: &[Measure], mut scatter: Stepwise, room: &Room<'_>) -> Vec<Measure> {
    let with = |chosen: &[usize], more: usize, is_wanted: &dyn Fn(&Measure) -> bool| {
        let mut indices = [chosen, &[more]].concat();
        indices.sort_unstable();
        indices.into_iter().map(|index| all[index]).filter(is_wanted).collect::<Vec<_>>()
    };
    let spare = if room.budget.cycles.is_some() { BODY_A_FEATURE[1] } else { CYCLES_TO_SPARE };
    let (mut chosen, mut prices) =
        (Vec::new(), all.iter().map(|&measure| Some(room.cycles(&[measure]))).collect::<Vec<_>>());
    while chosen.len() < MOST_CHOSEN {
        let offers = scatter.offers().filter(|&(_, gain)| gain > LEAST_GAIN || chosen.is_empty());
        // The root, since a costly pass is soon shared by other features.
        let worth =
            offers.filter_map(|(index, gain)| Some((index, gain / ((prices[index]? + spare) as f64).sqrt())));
        let Some((best, _)) = worth.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        if !room.holds(&with(&chosen, best, &|_| true)) {
            prices[best] = None;
            continue;
        }
        // Only a channel's own features share its passes.
        let is_own = |measure: &Measure| measure.channel == all[best].channel;
        let taken = room.cycles(&with(&chosen, best, &is_own));
        chosen.push(best);
        scatter.take(best);
        for (index, price) in prices.iter_mut().enumerate().filter(|(index, _)| is_own(&all[*index])) {
            *price = price.map(|_| room.cycles(&with(&chosen, index, &is_own)).saturating_sub(taken));
        }
    }
    chosen.into_iter().map(|index| all[index]).collect()
}

/// With no labels, every channel gets its level and its intensity first, and then what else there is room for.
fn cheapest_first(mut all: Vec<Measure>, room: &Room<'_>) -> Vec<Measure> {
    all.sort_by_key(|measure| match measure.statistic {
        Statistic::Mean | Statistic::Intensity => (0, measure.statistic),
        Statistic::Roughness { .. } => (1, measure.statistic),
        Statistic::Spectrum { .. } => (3, measure.statistic),
        _ => (2, measure.statistic),
    });
    all.into_iter().fold(Vec::new(), |chosen, measure| {
        let mut more = [&chosen[..], &[measure]].concat();
        more.sort_unstable();
        if room.holds(&more) { more } else { chosen }
    })
}

/// Gives each average the fraction bits that still leave room for twice its largest value in these rows.
fn with_fractions(mut window: Window, windows: &Windows, rows: &[usize]) -> Result<Window> {
    window.measures.iter_mut().for_each(|measure| measure.fraction = 0);
    let columns = windows.dataset(&window, rows)?.columns;
    for (measure, column) in
        window.measures.iter_mut().zip(columns).filter(|(measure, _)| measure.statistic.averages())
    {
        let peak = column.iter().fold(0.0, |peak, value| value.abs().max(peak)) as u32 + 1;
        measure.fraction = (0..=MAX_FRACTION).rfind(|bits| peak << bits <= 1 << 14).unwrap_or(0);
    }
    Ok(window)
}
