//! Random convolutions, with the windows that they read.

use rand::RngExt;
use spinney_runtime::format::MAX_LEVELS;
use spinney_runtime::window::SUMMARIES;
use spinney_trainer::Model;
use spinney_trainer::model::window::{Channel, FrameKind, Frames, Window};
use spinney_trainer::model::{Body, Convolution, Layer, Link, Network, Quantiser, Source};

use super::{Maker, model};
use crate::windowed::bare_window;

/// The sizes of a convolution.
#[derive(Clone, Copy, Debug)]
pub struct Sizes {
    /// The frames that a position reads.
    pub width: u16,
    /// The frames from one position to the next.
    pub stride: u16,
    /// A multiple of four.
    pub units: usize,
    /// With 1, it predicts a value.
    pub scores: usize,
}

/// A convolution of random weights on this window, in frames of so many samples.
pub fn convolution(window: &Window, samples: u16, sizes: Sizes, seed: u64) -> Model {
    Maker::new(seed).convolution(window, samples, sizes)
}

/// A convolution of any size that people ship.
pub fn shaped_convolution(seed: u64) -> Model {
    let mut maker = Maker::new(seed);
    let (samples, count) = (maker.pick(&[2, 2, 3, 4, 4, 5, 8, 16]), maker.pick(&[4, 8, 12, 16, 16, 25, 32]));
    // Most streams keep frames, and the others have a sample or a hop that fills none.
    let (length, hop) = match maker.random.random_range(0..6_u32) {
        0 => (samples * count + 1, samples * count / 2),
        1 => (samples * count, samples * count / 4 + 1),
        _ => (samples * count, samples * maker.pick(&[1, count / 4, count / 2, count / 2, count, count + 2])),
    };
    let scale = maker.pick(&[1.0, 1.0, 64.0, 100.0]);
    let channels =
        (0..maker.pick(&[1, 1, 2, 3, 3, 6, 8])).map(|channel| Channel::new(format!("c{channel}"), scale));
    let sizes = Sizes {
        width: maker.pick(&[2, 3, 4, 6, 8]).min(count),
        stride: maker.pick(&[1, 2, 3, 4]),
        units: maker.pick(&[4, 4, 8, 8, 12, 16, 32, 48]),
        scores: maker.pick(&[1, 1, 2, 3, 6, 12, 26]),
    };
    let mut model = maker.convolution(&bare_window(channels.collect(), length, hop), samples, sizes);
    maker.add_rules(&mut model);
    model
}

impl Maker {
    fn convolution(
        &mut self,
        window: &Window,
        samples: u16,
        Sizes { width, stride, units, scores }: Sizes,
    ) -> Model {
        let window = window.in_frames(Some(Frames { kind: FrameKind::Motion, samples }));
        let (channels, positions) =
            (window.channels.len() as u16, (window.track_length() - width) / stride + 1);
        let shape = |pooling| Convolution {
            span: 2 * channels * width,
            stride: 2 * channels * stride,
            positions,
            pooling,
        };
        let mut shapes = (self.pick(&[0, 1, 2, 4])..).map(shape);
        let shape =
            shapes.find(|shape| units * shape.pooled_of_a_unit() <= MAX_LEVELS).expect("one part fits");
        let input = |feature| Quantiser {
            feature,
            source: Source::Number,
            exponent: self.pick(&[0, 0, -1, -4, 2, 9]),
            offset: -2048,
        };
        let inputs: Vec<_> = (0..SUMMARIES as u16 * channels).map(input).collect();
        // A bias that makes up for the middle level leaves about half of the activations between 0 and the top.
        let mut layer = |units: usize, inputs: usize, middle: i32, shift| {
            let weights: Vec<Vec<i8>> =
                (0..units).map(|_| (0..inputs).map(|_| self.random.random()).collect()).collect();
            let bias =
                |weights: &Vec<i8>| -middle * weights.iter().map(|&weight| i32::from(weight)).sum::<i32>();
            Layer { shift, bias: weights.iter().map(bias).collect(), weights }
        };
        let layers = vec![
            layer(units, inputs.len() + usize::from(shape.span), 2048, 7),
            layer(scores, units * shape.pooled_of_a_unit(), 1000, 0),
        ];
        let body = Body::Network(Network { exponent: -17, inputs, layers, convolution: Some(shape) });
        let mut model = model(0, (scores > 1).then_some(Link::Softmax), body);
        (model.features, model.window) = (window.features(), Some(window));
        self.features = model.features.len() as u16;
        model
    }

    /// Now and then a sentinel, a vote, events or a region that nearly every row is familiar to.
    fn add_rules(&mut self, model: &mut Model) {
        model.missing = self.random.random_ratio(1, 6).then(|| vec!["9990".into()]);
        if model.output.link().is_some() && self.random.random_ratio(1, 6) {
            self.features = self.features.min(12);
            self.add_wide_region(model, true);
        }
        self.add_decisions(model);
    }
}
