//! Chooses a window's features, within the set that a candidate names and the room that the budget leaves.

use std::collections::BTreeSet;

use spinney_runtime::format::MAX_LEVELS;
use spinney_runtime::window::MAX_FRACTION;

use super::detector;
use super::novelty::{self, Novelty, USUAL_CENTRES};
use crate::data::Target;
use crate::data::window::Windows;
use crate::export::kernels::{Build, Program};
use crate::learn::stepwise::Stepwise;
use crate::model::window::{FrameKind, Frames, Measure, Motion, Statistic, Window};
use crate::model::{Budget, Feature, Layout, Model, Residual};
use crate::search::Blank;
use crate::{Error, Result};

/// Features are chosen on about this many windows at most. The model is still fitted on all.
const ENOUGH_WINDOWS: usize = 2000;
/// Features leave room for a network with two hidden units for each, within these bounds.
const UNITS: (usize, usize) = (4, 12);
/// So few features need leave room only for one small tree.
const FEW_FEATURES: usize = 3;
/// Where features are chosen one by one, the search ends at this many, or where one adds less than this.
const MOST_CHOSEN: usize = 96;
const LEAST_GAIN: f64 = 0.002;
/// So many features are looked at to join the broad set, and it is clear evidence for one to add this much.
const MOST_TELLING: usize = 8;
const CLEAR_GAIN: f64 = 0.15;
/// With no limit on cycles, a feature is priced as if it took this many more, so that cheap ones only win ties.
const CYCLES_TO_SPARE: usize = 5000;

/// A detector keeps room for a residual for every so many features.
const FEATURES_A_RESIDUAL: usize = 5;

/// The plain statistics, which a forest makes the most of.
const PLAIN: [Statistic; 6] = {
    use Statistic::*;
    [Mean, Deviation, Minimum, Maximum, Difference, Crossings]
};

/// How much a model gets beside its body.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Size {
    /// What the budget has room for.
    Usual,
    /// The least that does the job, which is the same for any budget.
    Least,
}

/// The features that a window gets, as far as the budget has room for them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Set {
    /// Up to so many of any kind, each chosen for what it adds to those before it.
    Few(usize),
    /// Each channel's plain statistics.
    Plain,
    /// The broad set, on the means of blocks of samples.
    Means,
    /// The broad set.
    Broad,
    /// About so many frames of motion, for a convolution.
    Motion(usize),
}

impl Set {
    /// The frames that it takes of this window, or `None` if it takes none or the window is too short for them.
    fn frames(self, window: &Window) -> Option<Frames> {
        /// Means are of up to so many samples, and a window has at least so many of them.
        const MEANS: (usize, usize) = (4, 32);
        let length = usize::from(window.length);
        match self {
            Self::Means if length >= 2 * MEANS.1 => {
                Frames::about((length / MEANS.0).max(MEANS.1), FrameKind::Means, window)
            }
            Self::Motion(count) => Frames::about(count, FrameKind::Motion, window),
            _ => None,
        }
    }

    /// Whether these windows can have it in a format that the budget allows.
    pub fn suits(self, windows: &Windows, budget: &Budget) -> bool {
        let has_frames = budget.allows_format_3() && self.frames(&windows.window).is_some();
        match self {
            Self::Means => has_frames,
            Self::Motion(_) => has_frames && windows.statistics.is_none(),
            Self::Few(_) | Self::Plain | Self::Broad => true,
        }
    }
}

/// What a model asks of its features.
#[derive(Clone, Copy, Debug)]
pub(super) struct Wants {
    /// What it is to notice beside its classes.
    pub novelty: Option<Novelty>,
    pub set: Set,
    pub size: Size,
    /// The most places that its stream's storage may have.
    pub storage: Option<usize>,
}

impl Wants {
    /// Whether there are labels to choose by.
    pub fn has_labels(self) -> bool {
        self.novelty.is_none_or(|novelty| !novelty.alone)
    }

    fn has_storage_for(self, window: &Window, target: &Target) -> bool {
        let scores = if target.classes() > 2 { target.classes() } else { 1 };
        self.storage.is_none_or(|most| window.with_plan(scores, |plan| plan.storage()) <= most)
    }
}

/// The places of the features that show a broken sensor: each channel's level and how much it moves, as far as these
/// measures have them, and else any one of its features.
pub(super) fn watched(measures: &[Measure]) -> Vec<usize> {
    use Statistic::*;
    const LEVELS: &[Statistic] = &[Mean, Rms, Maximum, Minimum, Statistic::Motion(self::Motion::Level)];
    const MOVEMENTS: &[Statistic] =
        &[Intensity, Deviation, Range, Difference, Statistic::Motion(self::Motion::Swing)];
    let channels: BTreeSet<_> = measures.iter().map(|measure| measure.channel).collect();
    let of_channel = |channel: u8| {
        let find = |wanted: &Statistic| {
            measures.iter().position(|measure| (measure.channel, measure.statistic) == (channel, *wanted))
        };
        let best: Vec<_> =
            [LEVELS, MOVEMENTS].into_iter().filter_map(|kinds| kinds.iter().find_map(find)).collect();
        let any = measures.iter().position(|measure| measure.channel == channel).filter(|_| best.is_empty());
        best.into_iter().chain(any)
    };
    let mut places: Vec<_> = channels.into_iter().flat_map(of_channel).collect();
    places.sort_unstable();
    places
}

/// The window with the features to learn from, as these rows suggest. Fewer of them do at less than full `effort`.
pub(super) fn choose(
    windows: &Windows,
    rows: &[usize],
    wants: Wants,
    budget: &Budget,
    effort: f64,
) -> Result<Window> {
    let enough = (ENOUGH_WINDOWS as f64 * effort.sqrt().clamp(0.25, 1.0)) as usize;
    let sample: Vec<_> = rows.iter().copied().step_by(rows.len().div_ceil(enough)).collect();
    let frames = wants.set.frames(&windows.window).filter(|_| windows.window.measures.is_empty());
    let base = &frames.map_or_else(|| windows.window.clone(), |frames| windows.in_frames(frames));
    if wants.size == Size::Usual && !wants.has_storage_for(base, &windows.answers.target) {
        return Err(Error::settings("the stream needs more storage than the deployed firmware has".into()));
    }
    if !base.measures.is_empty() {
        return with_fractions(base.clone(), windows, &sample);
    }
    let is_allowed = |measure: &Measure| {
        let is_named = windows
            .statistics
            .as_ref()
            .is_none_or(|names| names.iter().any(|name| name == measure.statistic.name()));
        // Where a normal machine is in its cycle says nothing about it.
        let is_of_use = wants.has_labels()
            || windows.statistics.is_some()
            || !matches!(measure.statistic, Statistic::Slice { .. });
        let is_in_the_set = wants.set != Set::Plain || PLAIN.contains(&measure.statistic);
        is_named
            && is_of_use
            && is_in_the_set
            && budget.format.is_none_or(|format| measure.statistic.format() <= format)
    };
    let broad: Vec<_> =
        Measure::broad(&base.channels, base.track_length()).into_iter().filter(is_allowed).collect();
    let mut all = [
        broad.clone(),
        Measure::absolute(&base.channels, base.track_length()).into_iter().filter(is_allowed).collect(),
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
    let required = if wants.novelty.is_some() { watched(&all) } else { Vec::new() };
    let room = Room { base, budget, wants, target: &windows.answers.target, watched: required.len() };
    let scatter = || Result::Ok(Stepwise::new(&windows.dataset(&room.window(&all), &sample)?));
    let is_whole = windows.statistics.is_none() && budget.allows_format_2();
    let least = required.iter().map(|&index| all[index]).collect();
    let mut measures = match wants.set {
        _ if wants.size == Size::Least => least,
        _ if !wants.has_labels() && is_whole => {
            // The extremes in counts show a fault that the relative features scale away.
            let is_extreme =
                |measure: &&Measure| matches!(measure.statistic, Statistic::Minimum | Statistic::Maximum);
            let wanted = broad.into_iter().chain(all.iter().filter(is_extreme).copied()).collect();
            // More features than windows would fit those too closely for any threshold to hold.
            cheapest_first(least, wanted, rows.len(), &room)
        }
        _ if !wants.has_labels() => cheapest_first(least, all.clone(), MAX_LEVELS, &room),
        Set::Few(most) => stepwise(&all, required, most, scatter()?, &room),
        Set::Plain if room.holds(&all) => all.clone(),
        Set::Means | Set::Broad if is_whole && room.holds(&broad) => {
            with_telling(broad, &all, scatter()?, &room)
        }
        Set::Broad if is_whole => cheapest_first(least, broad, MAX_LEVELS, &room),
        _ => stepwise(&all, required, MOST_CHOSEN, scatter()?, &room),
    };
    if measures.is_empty() {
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
    target: &'a Target,
    /// How many of the features a familiar region has to watch.
    watched: usize,
}

impl Room<'_> {
    fn window(&self, measures: &[Measure]) -> Window {
        Window { measures: measures.to_vec(), ..self.base.clone() }
    }

    fn cycles(&self, measures: &[Measure]) -> usize {
        let window = self.window(measures);
        let cycles = |&build| Program::measuring(&window, build).cycles(self.budget.core);
        Build::of(self.budget.form).iter().map(cycles).max().unwrap_or(0)
    }

    /// The cycles that one more feature adds to the body.
    fn cycles_to_read(&self) -> usize {
        let of_body = |count: usize| {
            let features = (0..count).map(|index: usize| Feature::numeric(index.to_string())).collect();
            let model = Blank::new(features, self.target).network(UNITS.1);
            Layout::Network
                .cost(&model, Build::of(self.budget.form)[0], self.budget)
                .map_or(0, |cost| cost.cycles)
        };
        (of_body(8) - of_body(4)) / 4
    }

    /// Whether these features, which are in order, leave enough for a body or a region that reads them.
    fn holds(&self, measures: &[Measure]) -> bool {
        let (count, window) = (measures.len(), self.window(measures));
        if count > MAX_LEVELS || !self.wants.has_storage_for(&window, self.target) {
            return false;
        }
        // The body only stands for one of that size, so its kind does not count.
        let budget = Budget { format: None, comparisons: None, ..*self.budget };
        let blank = Blank::new(window.features(), self.target);
        let fits = |mut model: Model| {
            match self.wants.novelty {
                Some(Novelty { alone: true, .. }) => {
                    let residuals =
                        detector::most_residuals(count, self.budget).min(count / FEATURES_A_RESIDUAL);
                    let residuals = vec![Residual::default(); residuals];
                    let region =
                        detector::shaped(&blank.region(count, 0), &residuals, USUAL_CENTRES, self.budget);
                    novelty::attach(&region, &mut model)
                }
                Some(_) => novelty::attach(&blank.region(self.watched, 1), &mut model),
                None => {}
            }
            model.window = Some(window.clone());
            budget.needs(&model, true).is_ok_and(|needs| needs.fits())
        };
        if !self.wants.has_labels() {
            return fits(blank.empty());
        }
        fits(blank.network((2 * count).clamp(UNITS.0, UNITS.1)))
            || count <= self.watched + FEW_FEATURES && fits(blank.trees(1, 2, 3))
    }
}

/// Adds those of the few most telling features that the broad set lacks, such as a faint tone beside a loud one.
fn with_telling(
    mut measures: Vec<Measure>,
    all: &[Measure],
    mut scatter: Stepwise,
    room: &Room<'_>,
) -> Vec<Measure> {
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
            measures = more;
        }
    }
    measures
}

/// Goes on from the `chosen` ones: takes the feature that adds most for its cycles, up to so many times, while there is room.
fn stepwise(
    all: &[Measure],
    mut chosen: Vec<usize>,
    more: usize,
    mut scatter: Stepwise,
    room: &Room<'_>,
) -> Vec<Measure> {
    let with = |chosen: &[usize], more: usize, is_wanted: &dyn Fn(&Measure) -> bool| {
        let mut indices = [chosen, &[more]].concat();
        indices.sort_unstable();
        indices.into_iter().map(|index| all[index]).filter(is_wanted).collect::<Vec<_>>()
    };
    let is_timed = room.budget.cycles.is_some() || room.budget.cpu.is_some();
    let spare = if is_timed { room.cycles_to_read() } else { CYCLES_TO_SPARE };
    // Only a channel's own features share its passes.
    let price = |chosen: &[usize], index: usize| {
        let is_own = |measure: &Measure| measure.channel == all[index].channel;
        let more = with(chosen, index, &is_own);
        let fewer: Vec<_> = more.iter().copied().filter(|&measure| measure != all[index]).collect();
        room.cycles(&more).saturating_sub(room.cycles(&fewer))
    };
    chosen.iter().for_each(|&index| scatter.take(index));
    let mut prices: Vec<_> =
        (0..all.len()).map(|index| (!chosen.contains(&index)).then(|| price(&chosen, index))).collect();
    let most = chosen.len() + more;
    while chosen.len() < most {
        let offers = scatter.offers().filter(|&(_, gain)| gain > LEAST_GAIN || chosen.is_empty());
        // The root, since a costly pass is soon shared by other features.
        let worth =
            offers.filter_map(|(index, gain)| Some((index, gain / ((prices[index]? + spare) as f64).sqrt())));
        let Some((best, _)) = worth.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
        if !room.holds(&with(&chosen, best, &|_| true)) {
            prices[best] = None;
            continue;
        }
        chosen.push(best);
        scatter.take(best);
        prices[best] = None;
        for (index, known) in
            prices.iter_mut().enumerate().filter(|(index, _)| all[*index].channel == all[best].channel)
        {
            *known = known.map(|_| price(&chosen, index));
        }
    }
    chosen.into_iter().map(|index| all[index]).collect()
}

/// Up to `most` features that there is room for beside the `required` ones, a kind at a time and with no look at any labels.
fn cheapest_first(
    required: Vec<Measure>,
    mut all: Vec<Measure>,
    most: usize,
    room: &Room<'_>,
) -> Vec<Measure> {
    all.retain(|measure| !required.contains(measure));
    all.sort_by_key(|measure| match measure.statistic {
        Statistic::Mean | Statistic::Intensity => (0, measure.statistic),
        Statistic::Roughness { .. } => (1, measure.statistic),
        Statistic::Spectrum { .. } => (3, measure.statistic),
        Statistic::Slice { .. } => (4, measure.statistic),
        _ => (2, measure.statistic),
    });
    all.into_iter().fold(required, |chosen, measure| {
        let mut more = [&chosen[..], &[measure]].concat();
        more.sort_unstable();
        if more.len() <= most && room.holds(&more) { more } else { chosen }
    })
}

/// Gives each average the fraction bits that still leave room for twice its largest value in these rows.
fn with_fractions(mut window: Window, windows: &Windows, rows: &[usize]) -> Result<Window> {
    if !window.measures.iter().any(|measure| measure.statistic.averages()) {
        return Ok(window);
    }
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
