//! Window models with every statistic, fitted on noise.

use rand::RngExt;
use spinney_trainer::data::Target;
use spinney_trainer::learn::linear::Omp;
use spinney_trainer::learn::network::Network;
use spinney_trainer::learn::trees::{Forest, Limits};
use spinney_trainer::learn::{Learner, Run};
use spinney_trainer::model::window::{Channel, Events, FrameKind, Frames, Measure, Statistic, Window};
use spinney_trainer::support::random;
use spinney_trainer::train::{Options, Scoring, train};
use spinney_trainer::{Dataset, Model};

use crate::generated::{Sizes, convolution};

/// A small forest.
pub fn forest() -> Forest {
    Forest { trees: Some(9), limits: Limits { max_depth: Some(5), ..Limits::default() }, ..Forest::default() }
}

/// A window of three channels with every statistic, a few bands of each width, and every number of fraction bits.
pub fn full_window(length: u16, hop: u16, vote: u8) -> Window {
    let channels = [("x", 0), ("1st y", 11), ("z */", -3)]
        .map(|(name, exponent)| Channel::new(name, 2_f64.powi(exponent)));
    let mut measures = [Measure::absolute(&channels, length), Measure::broad(&channels, length)].concat();
    measures.retain(|measure| match measure.statistic {
        Statistic::Band { cycles, samples } => measure.channel == 1 && [1, 3, samples / 2].contains(&cycles),
        Statistic::Slice { index, of } => [0, 1, of - 1].contains(&index),
        Statistic::Spectrum { first, last, samples } => {
            measure.channel != 1 && (first <= 3 || u16::from(last) == samples / 2)
        }
        _ => true,
    });
    let mut seen = std::collections::BTreeSet::new();
    measures.retain(|&measure| seen.insert(measure));
    for (index, measure) in
        measures.iter_mut().enumerate().filter(|(_, measure)| measure.statistic.averages())
    {
        measure.fraction = (index % 5) as u8;
    }
    Window { vote, measures, ..bare_window(channels.into(), length, hop) }
}

/// A window with no features yet.
pub fn bare_window(channels: Vec<Channel>, length: u16, hop: u16) -> Window {
    let (recording, rate, frames, events) = (None, None, None, None);
    Window { length, hop, vote: 1, recording, rate, channels, frames, measures: Vec::new(), events }
}

/// A model of that window, fitted on noise so that its answers vary. With no `classes` it predicts a value.
pub fn model_of(window: Window, classes: u16, learner: &dyn Learner) -> Model {
    let mut random = random::stream(0, "noise", 0);
    let mut column = || (0..200).map(|_| f32::from(random.random_range(-2000..6000_i16))).collect::<Vec<_>>();
    let columns: Vec<_> = window.measures.iter().map(|_| column()).collect();
    let target = match classes {
        0 => Target::Values(columns[1].iter().map(|&x| f64::from(x) / 7.0).collect()),
        _ => Target::Classes {
            labels: (0..classes).map(|class| class.to_string()).collect(),
            indices: (0..200).map(|row| row % classes).collect(),
        },
    };
    let data = Dataset { features: window.features(), ..Dataset::from_columns(columns, target) };
    let model =
        train(&data, learner, &Options { scoring: Scoring::Skip, ..Options::default() }, Run::quiet(0));
    Model { window: Some(window), ..model.unwrap() }
}

/// Odd and even lengths, hops on both sides of them, votes, frames, and each kind of answer.
pub fn models() -> Vec<Model> {
    let of_samples = vec![
        model_of(full_window(128, 64, 1), 7, &forest()),
        model_of(full_window(37, 5, 3), 3, &forest()),
        model_of(full_window(4, 9, 4), 40, &forest()),
        model_of(full_window(300, 300, 1), 0, &forest()),
        model_of(full_window(16, 1, 1), 0, &Omp { sparsity: Some(3), ..Omp::default() }),
        model_of(
            full_window(100, 25, 2),
            4,
            &Network { hidden: vec![6], epochs: Some(3), ..Network::default() },
        ),
        with_events(model_of(full_window(24, 4, 1), 4, &forest())),
        with_region(model_of(full_window(32, 16, 3), 3, &forest())),
        with_region(model_of(full_window(6, 4, 1), 0, &forest())),
        with_scales(model_of(full_window(8, 3, 1), 3, &forest())),
        with_offset(model_of(full_window(12, 5, 1), 3, &forest())),
        with_events(model_of(
            with_odd_sizes(full_window(152, 24, 1)),
            5,
            &Network { hidden: vec![26], epochs: Some(3), ..Network::default() },
        )),
    ];
    [of_samples, framed_models()].concat()
}

/// Streams that keep frames, with hops on both sides of the window, and streams that make them anew. Some have enough
/// weights for the faster loop of compiled code.
pub fn framed_models() -> Vec<Model> {
    let on_means = |samples: u16, count: u16, hop| Window {
        length: samples * count + hop % samples,
        frames: Some(Frames { kind: FrameKind::Means, samples }),
        ..full_window(count, hop, 1)
    };
    let convolving = |[length, hop, samples]: [u16; 3], [width, stride]: [u16; 2], units, scores| {
        convolution(&full_window(length, hop, 1), samples, Sizes { width, stride, units, scores }, 0)
    };
    vec![
        with_events(model_of(on_means(3, 16, 6), 5, &forest())),
        model_of(on_means(2, 4, 5), 0, &forest()),
        convolution(&full_window(8, 12, 3), 2, Sizes { width: 3, stride: 1, units: 4, scores: 2 }, 0),
        with_events(convolving([128, 32, 8], [5, 2], 16, 7)),
        with_scales(convolving([50, 7, 3], [3, 3], 8, 1)),
        with_region(convolving([60, 60, 5], [4, 1], 12, 3)),
    ]
}

/// Features that training never picks: long blocks, and transforms of many short segments.
pub fn with_odd_sizes(mut window: Window) -> Window {
    let blocks = [32, 64].into_iter().filter(|block| 2 * block <= window.length);
    let spectra = [4, 8, 64].map(|samples| Statistic::Spectrum { first: 0, last: 1, samples });
    let statistics = blocks.map(|block| Statistic::Roughness { block }).chain(spectra);
    window.measures.extend(statistics.map(|statistic| Measure { channel: 1, statistic, fraction: 0 }));
    window
}

fn with_events(mut model: Model) -> Model {
    let events = Events { background: vec![0], confirmations: 2, pause: 3, still: vec![40, 40, 40] };
    model.window.as_mut().unwrap().events = Some(events);
    model
}

fn with_region(mut model: Model) -> Model {
    crate::generated::add_region(&mut model, 1);
    model
}

/// A scale that is no power of two, and a sentinel.
fn with_scales(mut model: Model) -> Model {
    model.window.as_mut().unwrap().channels[1] = Channel::new("1st y", 1000.0);
    Model { missing: Some(vec!["-1".into(), "0.5".into()]), ..model }
}

/// A channel whose counts start far from zero.
fn with_offset(mut model: Model) -> Model {
    let channel = Channel { offset: 50 * Channel::OFFSET_STEP, picked: true, ..Channel::new("x", 2.0) };
    model.window.as_mut().unwrap().channels[0] = channel;
    model
}
