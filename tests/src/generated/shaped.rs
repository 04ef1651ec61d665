//! Models of the sizes that people ship, whose slowest prediction is easy to provoke.

use rand::RngExt;
use rand::seq::IteratorRandom;
use spinney_runtime::window::MAX_FRACTION;
use spinney_trainer::Model;
use spinney_trainer::export::Layout;
use spinney_trainer::model::tree::{Branch, Cut, Side, Tree};
use spinney_trainer::model::window::{Channel, Events, FrameKind, Frames, Measure, STATISTICS, Window};
use spinney_trainer::model::{Body, Ensemble, Leaves, Link, Member};

use super::{Maker, model};
use crate::windowed::bare_window;

/// The layouts that seeds take turns at. Those with more prices come more often.
const LAYOUTS: [Layout; 13] = {
    use Layout::*;
    [Regular, Network, Packed, Fixed, Regular, Sums, Empty, Network, Regular, Terms, Packed, Network, Terms]
};

/// A model with the layout to export it in. Every third takes samples.
pub(super) fn shaped_model(seed: u64, has_frames: bool) -> (Model, Layout) {
    let (mut maker, layout) = (Maker::new(seed), LAYOUTS[seed as usize % LAYOUTS.len()]);
    let window = seed.is_multiple_of(3).then(|| maker.window(has_frames));
    let features =
        window.as_ref().map_or(maker.pick(&[2, 4, 7, 11, 16, 36, 60]), |window| window.measures.len() as u16);
    (maker.features, maker.whole) = (features, window.is_some() || maker.random.random());
    let scores = maker.pick(&[1, 1, 1, 1, 2, 3, 3, 6, 12, 12, 40]);
    // Neither takes so many classes in a size that anyone ships.
    let scores =
        if matches!(layout, Layout::Sums | Layout::Terms | Layout::Fixed) { scores.min(12) } else { scores };
    let link = if scores > 1 { Some(Link::Softmax) } else { maker.pick(&[None, Some(Link::Sigmoid)]) };
    let (link, is_plain) =
        (link.or((layout == Layout::Empty).then_some(Link::Sigmoid)), maker.random.random_ratio(3, 4));
    let has_trees = matches!(layout, Layout::Regular | Layout::Packed | Layout::Fixed);
    let set_count = if !is_plain && has_trees && window.is_none() { maker.pick(&[0, 0, 2, 6]) } else { 0 };
    let sets = maker.sets(set_count);
    maker.features += set_count;
    // A small body leaves a window's own costs to be seen.
    let size = if window.is_some() { 1 } else { maker.pick(&[1, 3, 8]) };
    let body = match layout {
        Layout::Regular => {
            let shape = (
                maker.random.random_range(1..=8),
                size * maker.random.random_range(2..12_usize),
                maker.pick(&[4, 30, 100, 250]),
            );
            Body::Ensemble(maker.regular(scores, shape))
        }
        Layout::Network => {
            let hidden: Vec<_> = (0..maker.pick(&[0, 1, 1, 2]))
                .map(|_| 2 * size * maker.random.random_range(1..5_usize))
                .collect();
            Body::Network(maker.network(scores, &hidden))
        }
        Layout::Packed | Layout::Fixed => {
            Body::Ensemble(maker.full_trees(scores, size, if layout == Layout::Packed { 9 } else { 6 }))
        }
        Layout::Sums | Layout::Terms => {
            maker.features = maker.features.min(16);
            let mut models = std::iter::repeat_with(|| {
                let mut linear = maker.linear(scores);
                // No learner keeps a term with no weights.
                linear.terms.retain(|term| term.weights.iter().any(|&weight| weight != 0.0));
                linear
            });
            Body::Linear(models.find(|linear| !linear.terms.is_empty()).expect("there is no end to them"))
        }
        Layout::Empty => Body::Empty,
        Layout::Convolution => unreachable!("convolutions have specimens of their own"),
    };
    let mut model = Model { sets, ..model(features.into(), link, body) };
    model.missing = (!is_plain)
        .then(|| (0..maker.pick(&[1, 3])).map(|sentinel| format!("{}", 9990 + sentinel)).collect());
    if layout == Layout::Empty || link.is_some() && maker.random.random_ratio(1, 6) {
        maker.add_wide_region(&mut model, !seed.is_multiple_of(4));
    }
    if let Some(window) = window {
        (model.features, model.window) = (window.features(), Some(window));
        maker.add_decisions(&mut model);
    }
    (model, layout)
}

/// For an odd seed a detector with residuals, and for an even one a model of values that may be unknown.
pub(super) fn watchful_model(seed: u64) -> (Model, Layout) {
    let is_wanted =
        |model: &Model| if seed % 2 == 1 { model.is_detector() } else { model.output.link().is_none() };
    let mut models = (seed * 1000..).map(|seed| shaped_model(seed, false));
    let (mut model, layout) = models.find(|(model, _)| is_wanted(model)).expect("there is no end to them");
    let mut maker = Maker { features: model.features.len() as u16, ..Maker::new(seed) };
    match &mut model.region {
        Some(region) => maker.add_residuals(region, 40),
        None => maker.add_wide_region(&mut model, false),
    }
    (model, layout)
}

impl Maker {
    /// Beside a body, nearly every row is familiar to it, so that no work is spared. A compiler drops the test of a lead of 0.
    pub(super) fn add_wide_region(&mut self, model: &mut Model, has_lead: bool) {
        self.add_region(model);
        let (is_linear, is_detector) = (model.body.exponent().is_none(), model.is_detector());
        if let Some(region) = model.region.as_mut().filter(|_| !is_detector) {
            (region.unit, region.least_lead) = (1 << 19, (has_lead && !is_linear).into());
            region.centres.iter_mut().for_each(|centre| centre.start = 0);
        }
    }

    /// Now and then a window of classes gets a vote or events.
    pub(super) fn add_decisions(&mut self, model: &mut Model) {
        let (has_classes, is_detector) = (model.output.link().is_some(), model.is_detector());
        if let Some(window) = model.window.as_mut().filter(|_| has_classes) {
            window.vote = self.pick(&[1, 1, 1, 2, 5, 16]);
            let events = Events {
                background: vec![0],
                confirmations: 1,
                pause: 0,
                still: vec![9; window.channels.len()],
            };
            window.events = (!is_detector && self.random.random_ratio(1, 4)).then_some(events);
        }
    }

    /// Every path is as long as the longest.
    fn full_trees(&mut self, scores: usize, size: usize, deepest: u32) -> Ensemble {
        let depth = self.random.random_range(1..=deepest);
        let (leaves, range) = match self.random.random_range(0..3_u32) {
            0 if scores > 1 => (Leaves::Votes, 0..scores as i32),
            1 if scores > 1 => (
                Leaves::Vectors(
                    (0..20)
                        .map(|_| (0..scores).map(|_| self.random.random_range(0..200)).collect())
                        .collect(),
                ),
                0..20,
            ),
            _ => (Leaves::Numbers, self.pick(&[-8, -120, -20_000])..100),
        };
        let count = (size * self.random.random_range(1..6_usize)).min(1 + (600 >> depth));
        let member = |index: usize| {
            let depth = if index == 1 { self.random.random_range(1..=depth) } else { depth };
            let tree = Tree::build(0, |level| {
                if level == depth {
                    return Branch::Leaf(self.random.random_range(range.clone()));
                }
                let (feature, threshold) =
                    (self.random.random_range(0..self.features), self.random.random_range(-300.0..300.0_f32));
                let cut = Cut {
                    feature,
                    threshold: if self.whole { threshold.floor() } else { threshold },
                    missing: self.pick(&[Side::Right, Side::Right, Side::Left]),
                };
                Branch::Split(cut, level + 1, level + 1)
            });
            Member {
                weight: 1,
                score: if leaves == Leaves::Numbers { (index % scores) as u16 } else { 0 },
                tree,
            }
        };
        let trees = (0..count).map(member).collect();
        // Scores start where either class is as likely, so that no prediction can stop early.
        let middle = if leaves == Leaves::Numbers { (range.start + range.end) / 2 } else { 0 };
        let bias = (0..scores).map(|score| -middle * (score..count).step_by(scores).count() as i32).collect();
        Ensemble { exponent: -8, bias, leaves, trees }
    }

    /// A few features of each of a few statistics, on the samples or on the means of frames.
    fn window(&mut self, has_frames: bool) -> Window {
        let (length, scale) = (
            self.pick(&[4, 4, 6, 9, 16, 32, 50, 64, 100, 128, 256, 600]),
            self.pick(&[1.0, 1.0, 64.0, 100.0]),
        );
        let channels: Vec<_> =
            (0..self.pick(&[1, 2, 3, 6])).map(|channel| Channel::new(format!("c{channel}"), scale)).collect();
        let length = if has_frames { length.min(64) } else { length };
        let mut measures = Measure::broad(&channels, length);
        let broad = measures.len();
        let others: Vec<_> = Measure::absolute(&channels, length)
            .into_iter()
            .filter(|measure| !measures.contains(measure))
            .collect();
        measures.extend(others);
        let mut chosen = std::collections::BTreeSet::from([self.random.random_range(0..measures.len())]);
        let kinds = self.pick(&[0, 1, 3, 7, STATISTICS.len(), STATISTICS.len()]);
        for name in STATISTICS.into_iter().sample(&mut self.random, kinds) {
            let count = self.pick(&[1, 1, 2, 5]);
            let own = (0..measures.len()).filter(|&index| measures[index].statistic.name() == name);
            chosen.extend(own.sample(&mut self.random, count));
        }
        // The broad set of a channel or two has runs, and enough features to carry sums.
        if length >= 100 && kinds == 7 {
            chosen.extend((0..broad).filter(|&index| measures[index].channel < 2));
        }
        let mut measures: Vec<_> = chosen.into_iter().map(|index| measures[index]).collect();
        // The most fraction bits make the longest divisions.
        measures
            .iter_mut()
            .filter(|measure| measure.statistic.averages())
            .for_each(|measure| measure.fraction = MAX_FRACTION);
        let hop = if length < 10 { self.pick(&[1, 1, 3, 12]) } else { length / self.pick(&[1, 2, 4]) };
        if !has_frames {
            return Window { measures, ..bare_window(channels, length, hop) };
        }
        let samples = self.pick(&[2, 2, 3, 4, 8]);
        let window = bare_window(channels, samples * length, samples * hop + self.pick(&[0, 0, 0, 1]));
        Window { measures, frames: Some(Frames { kind: FrameKind::Means, samples }), ..window }
    }
}
