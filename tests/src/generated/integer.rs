//! Random regular trees, networks, familiar regions and sets of categories.

use rand::RngExt;
use rand::seq::IndexedRandom;
use spinney_runtime::format::MOST_PLAIN;
use spinney_trainer::Model;
use spinney_trainer::model::tree::{Branch, Cut, Side, Tree};
use spinney_trainer::model::{
    CategorySet, Centre, Ensemble, Layer, Learning, Leaves, Link, Member, Network, Output, Quantiser, Region,
    Residual, Source,
};

use super::Maker;

impl Maker {
    pub(super) fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        *choices.choose(&mut self.random).expect("there are some")
    }

    pub(super) fn sets(&mut self, count: u16) -> Vec<CategorySet> {
        let mut set = || {
            let (feature, most) = (self.random.random_range(0..self.features), self.pick(&[2, 40, 300]));
            CategorySet {
                feature,
                members: (0..most).filter(|&code| code == 1 || self.random.random()).collect(),
            }
        };
        (0..count).map(|_| set()).collect()
    }

    pub(super) fn regular(&mut self, scores: usize, (depth, trees, cuts): (usize, usize, usize)) -> Ensemble {
        let oblivious = self.random.random::<bool>();
        let scale = if self.whole { 1.0 } else { self.pick(&[0.125, 1024.0, 2_f32.powi(-40)]) };
        let cut = |maker: &mut Self| {
            let steps = maker.random.random_range(-300..300_i16);
            let threshold = maker.pick(&[
                steps.into(),
                steps.into(),
                steps.into(),
                0.0,
                32767.0,
                -32767.0,
                f32::NEG_INFINITY,
            ]) * scale;
            Cut {
                feature: maker.random.random_range(0..maker.features),
                threshold,
                missing: maker.pick(&[Side::Left, Side::Right]),
            }
        };
        let cuts: Vec<_> = (0..cuts).map(|_| cut(self)).collect();
        let member = |maker: &mut Self| {
            let levels: Vec<_> = (0..depth).map(|_| maker.pick(&cuts)).collect();
            let tree = Tree::build(0, |level| {
                if level == depth || level > 0 && maker.random.random_ratio(1, 12) {
                    return Branch::Leaf(maker.random.random_range(0..16));
                }
                Branch::Split(if oblivious { levels[level] } else { maker.pick(&cuts) }, level + 1, level + 1)
            });
            Member {
                weight: maker.pick(&[1, 7, 255]),
                score: maker.random.random_range(0..scores as u16),
                tree,
            }
        };
        let trees = (0..trees).map(|_| member(self)).collect();
        Ensemble {
            exponent: -9,
            bias: (0..scores).map(|_| self.random.random_range(-3000..0)).collect(),
            leaves: Leaves::Numbers,
            trees,
        }
    }

    /// Half of the time there is one for each feature, in order, which a header has a shortcut for.
    fn quantisers(&mut self) -> Vec<Quantiser> {
        let in_order = self.random.random::<bool>();
        let count = if in_order { self.features } else { self.random.random_range(1..20) };
        // Most trained networks have exponents that need no clamp, and those take a loop of their own.
        let most = if in_order && !count.is_multiple_of(3) { MOST_PLAIN } else { i8::MAX };
        let quantiser = |index| {
            let feature = if in_order { index } else { self.random.random_range(0..self.features) };
            let source = if in_order {
                Source::Number
            } else {
                self.pick(&[Source::Number, Source::NeverMissing, Source::Category])
            };
            if source == Source::Category {
                return Quantiser { feature, source, exponent: 0, offset: self.random.random_range(0..3) };
            }
            let offset = self.pick(&[
                -2048,
                -2048,
                -2048,
                -300,
                0,
                77,
                Quantiser::MOST_OFFSET,
                -Quantiser::MOST_OFFSET,
            ]);
            Quantiser {
                feature,
                source,
                exponent: self.pick(&[0, 0, 1, 2, 3, -3, 9, 18, -20, 100, -100]).min(most),
                offset,
            }
        };
        (0..count).map(quantiser).collect()
    }

    pub(super) fn network(&mut self, scores: usize, hidden: &[usize]) -> Network {
        let inputs = self.quantisers();
        let mut width = inputs.len();
        let mut layer = |units: usize, is_hidden: bool| {
            let weights = (0..units).map(|_| (0..width).map(|_| self.random.random()).collect()).collect();
            width = units;
            let bias = (0..units).map(|_| self.random.random_range(-200_000..200_000)).collect();
            Layer { shift: if is_hidden { self.pick(&[0, 7, 8, 9]) } else { 0 }, bias, weights }
        };
        let layers = hidden.iter().map(|&units| (units, true)).chain([(scores, false)]);
        Network {
            exponent: -17,
            inputs,
            layers: layers.map(|(units, is_hidden)| layer(units, is_hidden)).collect(),
            convolution: None,
        }
    }

    pub(super) fn add_region(&mut self, model: &mut Model) {
        let (inputs, centres) = (self.quantisers(), self.random.random_range(1..7_u32));
        let mut centre = || Centre {
            start: self.pick(&[0, 0, 5000, u32::MAX - 9]),
            means: inputs.iter().map(|_| self.pick(&[0, 256, 2048, 2048, u16::MAX])).collect(),
            gains: inputs.iter().map(|_| self.pick(&[0, 30, 30, 900, u16::MAX])).collect(),
        };
        let centres = (0..centres).map(|_| centre()).collect();
        if model.is_detector() {
            model.output = Output::Classes { labels: vec!["normal".into()], link: Link::Softmax };
        }
        let has_classes = model.output != Output::Value;
        let adds_class = model.is_detector() || has_classes && self.random.random();
        let has_lead = has_classes && !model.is_detector() && model.body.exponent().is_some();
        if let (Output::Classes { labels, .. }, true) = (&mut model.output, adds_class) {
            labels.push("unknown".into());
        }
        let (unit, least_lead) =
            (self.pick(&[1, 4000, 17_000, 60_000]), if has_lead { self.pick(&[0, 2, 900]) } else { 0 });
        model.region = Some(Region { adds_class, unit, least_lead, ..Region::new(inputs, centres) });
    }

    /// Gives a region what version 3 of the format adds, with up to so many residuals.
    pub(super) fn add_residuals(&mut self, region: &mut Region, most: u16) {
        for _ in 0..self.random.random_range(0..=most) {
            let inputs = [(); 3].map(|()| self.random.random_range(0..region.inputs.len() as u16));
            let weights = [(); 3].map(|()| self.pick(&[0, 4096, 4096, -3000, 77, i16::MIN, i16::MAX]));
            region.residuals.push(Residual { inputs, weights });
            for centre in &mut region.centres {
                centre.means.push(self.pick(&[0, 2048, 32_768, 32_768, u16::MAX]));
                centre.gains.push(self.pick(&[0, 3, 30, 900, u16::MAX]));
            }
        }
        region.emphasis = self.pick(&[0, 1, 3, 3, u8::MAX]);
        region.learning = Learning::new(self.pick(&[0.001, 0.01, 0.5]), 3);
    }
}
