//! `model.bin`, as `docs/blob.md` specifies it.

mod fixed;
pub(crate) mod frame;
pub mod packed;
pub(super) mod sections;

use spinney_runtime::format::{self, Envelope, Header, flag, layout, output};

use spinney_runtime::window::MARKER;

use super::{ChooseLayout, Layout};
use crate::Result;

use crate::model::{Body, Ensemble, Leaves, Linear, Link, Model, Output};
pub use frame::Aligned;

/// What the model has, in this layout, that a runtime of format 1 cannot read.
pub fn novelties(model: &Model, _layout: Layout) -> Vec<&'static str> {
    sections::novelties(model)
}

/// The oldest version of the format that holds the model in this layout.
pub fn version(model: &Model, layout: Layout) -> u8 {
    if novelties(model, layout).is_empty() { 1 } else { 2 }
}

/// The sections that a stream needs beside its plan.
pub fn stream_sections(model: &Model) -> Result<Vec<u32>> {
    sections::joined(sections::for_reading(model))
}

/// The model as a blob, in the oldest version of the format that holds it.
pub fn encode(model: &Model, choice: impl ChooseLayout) -> Result<Aligned> {
    model.check()?;
    let layout = choice.layout_for(model)?;
    let labels =
        model.output.labels().iter().flat_map(|label| postcard::to_stdvec(label).expect("strings serialise"));
    let (mut labels, version): (Vec<u8>, _) = (labels.collect(), version(model, layout));
    let mut sections = Vec::new();
    if version > 1 {
        sections = sections::joined(sections::all(model))?;
    } else if let Some(window) = &model.window {
        labels.extend([MARKER].into_iter().chain(window.plan_bytes()));
    }
    let mut header = Header {
        fingerprint: model.fingerprint(),
        output: match model.output {
            Output::Value => output::VALUE,
            Output::Classes { link: Link::Sigmoid, .. } => output::SIGMOID,
            Output::Classes { link: Link::Share, .. } => output::SHARE,
            Output::Classes { link: Link::Softmax, .. } => output::SOFTMAX,
        },
        features: model.features.len() as u16,
        scores: model.output.scores() as u16,
        comparisons: model.comparisons() as u32,
        ..Header::default()
    };
    let arrays = match &model.body {
        Body::Ensemble(ensemble) => encode_ensemble(ensemble, model.inputs(), layout, &mut header)?,
        Body::Linear(linear) => encode_linear(linear, &mut header),
    };
    let mut body = vec![header.layout, header.output, header.flags, header.exponent as u8];
    body.extend([header.features, header.scores].into_iter().flat_map(u16::to_le_bytes));
    body.extend(
        [header.members, header.comparisons, header.fingerprint].into_iter().flat_map(u32::to_le_bytes),
    );
    body.extend(arrays);
    body.resize(body.len().next_multiple_of(4), 0);
    frame::seal(format::MODEL_MAGIC, version, |padding| {
        let envelope = Envelope { labels: &[&labels[..], &vec![0; padding]].concat(), body: &body };
        Ok([&postcard::to_stdvec(&envelope)?, bytemuck::cast_slice(&sections)].concat())
    })
}

fn encode_ensemble(
    ensemble: &Ensemble,
    inputs: usize,
    chosen: Layout,
    header: &mut Header,
) -> Result<Vec<u8>> {
    header.exponent = ensemble.exponent;
    header.members = ensemble.trees.len() as u32;
    header.flags = match ensemble.leaves {
        Leaves::Votes => flag::VOTES,
        Leaves::Numbers => 0,
        Leaves::Vectors(_) => flag::VECTORS,
    };
    if !ensemble.has_whole_thresholds() {
        header.flags |= flag::FLOAT_KEYS;
    }
    let mut body: Vec<u8> = ensemble.bias.iter().flat_map(|bias| bias.to_le_bytes()).collect();
    match chosen {
        Layout::Fixed => {
            header.layout = layout::FIXED;
            if fixed::needs_long_leaves(ensemble) {
                header.flags |= flag::LONG_LEAVES;
            }
            fixed::write(ensemble, header.flags, &mut body);
        }
        Layout::Packed => {
            header.layout = layout::PACKED;
            packed::Packed::new(ensemble, inputs)?.write(&mut body);
        }
        Layout::Sums | Layout::Terms => return Err(chosen.refusal()),
    }
    Ok(body)
}

fn encode_linear(linear: &Linear, header: &mut Header) -> Vec<u8> {
    header.layout = layout::LINEAR;
    header.members = linear.terms.len() as u32;
    linear_words(linear).into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The bias, then for each term its feature and category, its mean and its weights.
pub(super) fn linear_words(linear: &Linear) -> Vec<u32> {
    let mut words: Vec<u32> = linear.bias.iter().map(|bias| bias.to_bits()).collect();
    for term in &linear.terms {
        let category = term.category.map_or(0, |code| u32::from(code) + 1);
        words.extend([category << 16 | u32::from(term.feature), term.mean.to_bits()]);
        words.extend(term.weights.iter().map(|weight| weight.to_bits()));
    }
    words
}

/// The integer that a row's keys are compared with. See [`Ensemble::has_whole_thresholds`].
pub fn threshold_key(threshold: f32, whole: bool) -> i32 {
    if whole { (threshold as i16).into() } else { format::float_key(threshold) }
}
