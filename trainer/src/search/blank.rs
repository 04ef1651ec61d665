//! Models that have a shape and have learned nothing. They are priced like any other, and so say how much of a body
//! or a region a budget has room for before anything is fitted.

use crate::Result;
use crate::data::Target;
use crate::model::tree::{Branch, Cut, Side, Tree};
use crate::model::{
    Body, Budget, Centre, Ensemble, Feature, Layer, Layout, Leaves, Link, Member, Model, Network, Output,
    Quantiser, Region, Source,
};

/// Makes blank models of some features and a target.
#[derive(Clone, Debug)]
pub struct Blank(Model);

fn quantisers(count: usize, features: usize, source: Source) -> Vec<Quantiser> {
    (0..count)
        .map(|index| Quantiser { feature: (index % features) as u16, source, exponent: 0, offset: 0 })
        .collect()
}

impl Blank {
    /// A target of one class is that of a detector.
    pub fn new(features: Vec<Feature>, target: &Target) -> Self {
        let link = |labels: &[String]| if labels.len() == 2 { Link::Sigmoid } else { Link::Softmax };
        let output = target
            .labels()
            .map_or(Output::Value, |labels| Output::Classes { labels: labels.into(), link: link(labels) });
        Self(Model::new(features, "", output, Body::Empty))
    }

    fn with(&self, body: Body) -> Model {
        Model { body, ..self.0.clone() }
    }

    /// With no body, for a region to be added to.
    pub fn empty(&self) -> Model {
        self.0.clone()
    }

    /// So many full trees, which share so many cuts on the first feature.
    pub fn trees(&self, count: usize, depth: usize, cuts: usize) -> Model {
        let mut nodes = 0..;
        let mut tree = || {
            Tree::build(0, |level| match nodes.next().unwrap_or(0) {
                node if level == depth => Branch::Leaf(node as i32 % 16),
                // Thresholds with as many bits as round ones have.
                node => {
                    let cut = Cut {
                        feature: 0,
                        threshold: (node % cuts * 37) as f32 + 100.5,
                        missing: Side::Right,
                    };
                    Branch::Split(cut, level + 1, level + 1)
                }
            })
        };
        let trees = (0..count).map(|_| Member { weight: 1, score: 0, tree: tree() }).collect();
        self.with(Body::Ensemble(Ensemble {
            exponent: 0,
            bias: vec![0; self.0.scores()],
            leaves: Leaves::Numbers,
            trees,
        }))
    }

    /// A network of all features, with an even number of hidden units.
    pub fn network(&self, units: usize) -> Model {
        let features = self.0.features.len();
        let layer = |inputs, units: usize| Layer {
            shift: 0,
            bias: (0..units as i32).collect(),
            weights: vec![vec![0; inputs]; units],
        };
        let layers = vec![layer(features, units), layer(units, self.0.scores())];
        self.with(Body::Network(Network {
            exponent: 0,
            inputs: quantisers(features, features, Source::Number),
            layers,
            convolution: None,
        }))
    }

    /// A region of so many inputs and regimes.
    pub fn region(&self, inputs: usize, centres: usize) -> Region {
        let centre = Centre { start: 0, means: vec![0; inputs], gains: vec![0; inputs] };
        Region::new(quantisers(inputs, self.0.features.len(), Source::NeverMissing), vec![centre; centres])
    }
}

/// What a budget has left beside a model.
#[derive(Clone, Copy, Debug)]
pub struct Spare<'m> {
    /// The limits.
    pub budget: Budget,
    /// The least model that would do, complete with its window.
    pub least: &'m Model,
    /// The layout that it and the blank ones are priced in.
    pub layout: Layout,
}

impl Spare<'_> {
    /// How many more of something fit into a share of what is left, if anything limits them. The second of the two
    /// models has `count` more of it than the first.
    pub fn room_for(&self, share: f64, count: usize, [fewer, more]: [Model; 2]) -> Result<Option<usize>> {
        let Self { budget, least, layout } = self;
        let (least, fewer, more) = (
            budget.needs_in(least, *layout)?,
            budget.measure(&fewer, *layout, true)?,
            budget.measure(&more, *layout, true)?,
        );
        let within =
            least.limits(budget).filter(|(_, _, need)| need(&more) > need(&fewer)).map(|(_, limit, need)| {
                let each = (need(&more) - need(&fewer)) as f64 / count as f64;
                (share * limit.saturating_sub(need(&least)) as f64 / each) as usize
            });
        Ok(within.min())
    }
}
