//! Version 3 of `model.json`. It only adds a channel's offset, frames, the convolution, more limits and more of a region to
//! version 2, so these types serve both.

use super::nodes::{Nodes, Trees};
use super::{Stores, mirror};
use crate::model::Training;

mod live {
    pub use crate::model::tree::Side;
    pub use crate::model::window::*;
    pub use crate::model::*;
}

/// The versions that these types read and write.
pub const VERSIONS: std::ops::RangeInclusive<u32> = 2..=3;

/// A model is written in the oldest of them that holds it, so that older trainers can still read it.
fn oldest_version(model: &live::Model) -> u32 {
    let live::Budget { flash, cpu, form, input, .. } = model.budget;
    let has_newer_limits = (flash, cpu, form, input) != Default::default();
    let is_newer = |region: &live::Region| {
        !region.is_plain() || region.learning != Default::default() || model.output == live::Output::Value
    };
    if has_newer_limits
        || model.region.as_ref().is_some_and(is_newer)
        || model.window.as_ref().is_some_and(|window| window.has_offsets() || window.frames.is_some())
    {
        3
    } else {
        2
    }
}

fn is_zero<T: Default + PartialEq>(number: &T) -> bool {
    *number == T::default()
}

fn usual_learning() -> Learning {
    Stores::store(&live::Learning::default())
}

fn is_usual(learning: &Learning) -> bool {
    *learning == usual_learning()
}

fn header() -> Form {
    Form::Header
}

fn is_header(form: &Form) -> bool {
    matches!(form, Form::Header)
}

fn floats() -> Input {
    Input::F32
}

fn is_floats(input: &Input) -> bool {
    matches!(input, Input::F32)
}

mirror! {
    struct Model, spinney {
        #[serde(default, skip_serializing_if = "Option::is_none")]
        window: Option<Window>,
        features: Vec<Feature>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        missing: Option<Vec<String>>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        region: Option<Region>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        sets: Vec<CategorySet>,
        target: String,
        fingerprints_target: bool,
        output: Output,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        operating_point: Option<OperatingPoint>,
        budget: Budget,
        layout: Option<Layout>,
        #[serde(default)]
        training: Training,
        body: Body,
    }
    struct Feature {
        name: String,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        categories: Vec<String>,
    }
    struct CategorySet { feature: u16, members: Vec<u16>, }
    enum Output { Value, Classes { labels: Vec<String>, link: Link }, }
    enum Link { Share, Sigmoid, Softmax, }
    struct OperatingPoint { positive: usize, threshold: f64, offset: f64, }

    struct Budget {
        #[serde(rename = "flash")]
        blob: Option<usize>,
        #[serde(rename = "whole_flash", default, skip_serializing_if = "Option::is_none")]
        flash: Option<usize>,
        comparisons: Option<usize>,
        cycles: Option<usize>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        cpu: Option<f64>,
        ram: Option<usize>,
        format: Option<u8>,
        #[serde(default = "header", skip_serializing_if = "is_header")]
        form: Form,
        #[serde(default = "floats", skip_serializing_if = "is_floats")]
        input: Input,
        core: Core,
        clock: Option<f64>,
    }
    enum Form { Header, Library, Rust, }
    enum Input { F32, I16, }
    enum Core { M0, M4f, Rv32, }
    enum Layout { Fixed, Packed, Regular, Network, Convolution, Empty, Sums, Terms, }

    enum Body { Ensemble(ensemble: Ensemble), Linear(linear: Linear), Network(network: Network), Empty, }
    struct Ensemble { exponent: i8, bias: Vec<i32>, leaves: Leaves, trees: Trees, }
    enum Leaves { Votes, Numbers, Vectors(table: Vec<Vec<i32>>), }
    struct Member {
        weight: u16,
        score: u16,
        #[serde(rename = "nodes")]
        tree: Nodes,
    }
    enum Side { Left, Right, }
    struct Linear { bias: Vec<f32>, terms: Vec<Term>, }
    struct Term {
        feature: u16,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        category: Option<u16>,
        mean: f32,
        weights: Vec<f32>,
    }
    struct Network {
        exponent: i8,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        convolution: Option<Convolution>,
        inputs: Vec<Quantiser>,
        layers: Vec<Layer>,
    }
    struct Convolution { span: u16, stride: u16, positions: u16, pooling: u8, }
    struct Layer { shift: u8, bias: Vec<i32>, weights: Vec<Vec<i8>>, }
    struct Quantiser { feature: u16, source: Source, exponent: i8, offset: i32, }
    enum Source { Number, NeverMissing, Category, }

    struct Region {
        adds_class: bool,
        unit: u32,
        least_lead: u32,
        #[serde(default, skip_serializing_if = "is_zero")]
        emphasis: u8,
        #[serde(default = "usual_learning", skip_serializing_if = "is_usual")]
        learning: Learning,
        inputs: Vec<Quantiser>,
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        residuals: Vec<Residual>,
        centres: Vec<Centre>,
    }
    #[derive(PartialEq)]
    struct Learning { false_alarms: u16, enough: u16, }
    struct Residual { inputs: [u16; 3], weights: [i16; 3], }
    struct Centre { start: u32, means: Vec<u16>, gains: Vec<u16>, }

    struct Window {
        length: u16,
        hop: u16,
        vote: u8,
        recording: Option<String>,
        rate: Option<f64>,
        channels: Vec<Channel>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        frames: Option<Frames>,
        measures: Vec<Measure>,
        events: Option<Events>,
    }
    struct Frames { kind: FrameKind, samples: u16, }
    enum FrameKind { Means, Motion, }
    struct Events { background: Vec<u16>, confirmations: u8, pause: u16, still: Vec<u16>, }
    struct Channel {
        name: String,
        scale: f64,
        #[serde(default, skip_serializing_if = "is_zero")]
        offset: i32,
        picked: bool,
    }
    struct Measure { channel: u8, statistic: Statistic, fraction: u8, }
    enum Statistic {
        Mean, Deviation, Rms, Minimum, Maximum, Range, Difference, Crossings,
        Correlation { with: u8 },
        Band { cycles: u16, samples: u16 },
        Intensity, Balance, Peak, Trough, Above,
        Roughness { block: u16 },
        Slice { index: u8, of: u8 },
        Spectrum { first: u8, last: u8, samples: u16 },
        Motion(motion: Motion),
    }
    enum Motion { Level, Swing, Step, FrameMean { index: u8 }, FrameStep { index: u8 }, }
}
