//! `model.bin`, as `docs/blob.md` specifies it.

mod fixed;
pub(crate) mod frame;
pub(super) mod network;
pub mod packed;
pub mod regular;
pub(super) mod sections;

use spinney_runtime::format::{self, Header, flag, layout, output};

use spinney_runtime::window::MARKER;

use super::{ChooseLayout, Layout};
use crate::Result;

use crate::model::{Body, Ensemble, Leaves, Linear, Link, Model};
pub use frame::Aligned;
pub use sections::UNKNOWN_VALUES;

/// The one novelty beside a layout that training can do without.
pub const NEWER_FEATURES: &str = "the newer window features";

/// What the model has, in this layout, that a runtime of this format cannot read.
pub fn novelties(model: &Model, layout: Layout, format: u8) -> Vec<&'static str> {
    let body = match layout {
        Layout::Regular => Some((2, "regular trees")),
        Layout::Network => Some((2, "a network")),
        Layout::Convolution => Some((3, "a convolution")),
        Layout::Fixed | Layout::Packed | Layout::Sums | Layout::Terms | Layout::Empty => None,
    };
    let all = body.into_iter().chain(sections::novelties(model));
    all.filter_map(|(version, novelty)| (version > format).then_some(novelty)).collect()
}

/// The oldest version of the format that holds the model in this layout.
pub fn version(model: &Model, layout: Layout) -> u8 {
    (1..format::MODEL_VERSION)
        .find(|&version| novelties(model, layout, version).is_empty())
        .unwrap_or(format::MODEL_VERSION)
}

/// The section that a window needs to scale its samples as a device does, if it needs one.
pub fn scale_section(window: &crate::model::window::Window) -> Result<Vec<u32>> {
    sections::joined(sections::for_scaling(window).into_iter().collect())
}

/// What a familiar region adds to a blob.
pub fn region_bytes(region: &crate::model::Region) -> usize {
    sections::joined(sections::of_region(region)).map_or(0, |words| size_of_val(&words[..]))
}

/// The model as a blob, in the oldest version of the format that holds it.
pub fn encode(model: &Model, choice: impl ChooseLayout) -> Result<Aligned> {
    let mut parts = parts(model, choice)?;
    let mut words = std::mem::take(&mut parts.body);
    parts.fixed.iter().for_each(|fixed| fixed.write(&mut words));
    words.resize(parts.body_bytes, 0);
    words.extend(bytemuck::cast_slice::<_, u8>(&parts.sections));
    frame::seal_with(format::MODEL_MAGIC, parts.version, |padding| parts.envelope(padding), &words)
}

/// The length of what [`encode`] gives, in a fraction of its time.
pub(super) fn size(model: &Model, layout: Layout) -> Result<usize> {
    let parts = parts(model, layout)?;
    let words = parts.body_bytes + size_of_val(&parts.sections[..]);
    let (_, length) = frame::fitting(|padding| parts.envelope(padding), words)?;
    Ok(length as usize)
}

/// What a blob is joined from.
struct Parts<'m> {
    version: u8,
    labels: Vec<u8>,
    /// All of the body but any fixed-width trees, which follow it. They are large, so only a real blob writes them.
    body: Vec<u8>,
    fixed: Option<fixed::Fixed<'m>>,
    /// The length of the whole body, in whole words.
    body_bytes: usize,
    sections: Vec<u32>,
}

impl Parts<'_> {
    /// The labels and the body are two of postcard's strings of bytes. This goes as far as the body's length, since postcard
    /// would copy the body byte by byte.
    fn envelope(&self, padding: usize) -> postcard::Result<Vec<u8>> {
        postcard::to_stdvec(&([&self.labels[..], &vec![0; padding]].concat(), self.body_bytes))
    }
}

fn parts(model: &Model, choice: impl ChooseLayout) -> Result<Parts<'_>> {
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
        output: output_code(model),
        exponent: model.body.exponent().unwrap_or(0),
        features: model.features.len() as u16,
        scores: model.scores() as u16,
        comparisons: model.comparisons() as u32,
        ..Header::default()
    };
    let arrays = match &model.body {
        Body::Ensemble(ensemble) => encode_ensemble(ensemble, model.inputs(), layout, &mut header)?,
        Body::Linear(linear) => {
            (header.layout, header.members) = (layout::LINEAR, linear.terms.len() as u32);
            terms(linear)
        }
        Body::Network(found) => {
            let code = if found.convolution.is_some() { layout::CONVOLUTION } else { layout::NETWORK };
            (header.layout, header.members) = (code, found.parts().0.len() as u32);
            network::arrays(found)
        }
        Body::Empty => {
            header.layout = layout::EMPTY;
            Vec::new()
        }
    };
    if let Some(region) = &model.region {
        header.flags |= flag::GUARDED | if region.adds_class { flag::EXTRA_CLASS } else { 0 };
    }
    let mut body = vec![header.layout, header.output, header.flags, header.exponent as u8];
    body.extend([header.features, header.scores].into_iter().flat_map(u16::to_le_bytes));
    body.extend(
        [header.members, header.comparisons, header.fingerprint].into_iter().flat_map(u32::to_le_bytes),
    );
    body.extend(bias(&model.body).into_iter().flat_map(u32::to_le_bytes));
    body.extend(arrays);
    let is_fixed = |_: &&Ensemble| layout == Layout::Fixed;
    let fixed = model.body.ensemble().filter(is_fixed).map(|trees| fixed::Fixed::new(trees, header.flags));
    let body_bytes = (body.len() + fixed.as_ref().map_or(0, fixed::Fixed::bytes)).next_multiple_of(4);
    Ok(Parts { version, labels, body, fixed, body_bytes, sections })
}

/// The header's number for what the model predicts.
pub(super) fn output_code(model: &Model) -> u8 {
    match model.output.link() {
        None => output::VALUE,
        Some(Link::Sigmoid) => output::SIGMOID,
        Some(Link::Share) => output::SHARE,
        Some(Link::Softmax) => output::SOFTMAX,
    }
}

/// Where each score starts, as the bits of an integer or a float.
pub(super) fn bias(body: &Body) -> Vec<u32> {
    match body {
        Body::Ensemble(ensemble) => bytemuck::cast_slice(&ensemble.bias).to_vec(),
        Body::Linear(linear) => bytemuck::cast_slice(&linear.bias).to_vec(),
        Body::Network(network) => bytemuck::cast_slice(&network.parts().1.bias).to_vec(),
        Body::Empty => vec![0],
    }
}

/// The header's flags for the leaves and the keys of trees.
pub(super) fn ensemble_flags(ensemble: &Ensemble) -> u8 {
    let leaves = match ensemble.leaves {
        Leaves::Votes => flag::VOTES,
        Leaves::Numbers => 0,
        Leaves::Vectors(_) => flag::VECTORS,
    };
    leaves | if ensemble.has_whole_thresholds() { 0 } else { flag::FLOAT_KEYS }
}

fn encode_ensemble(
    ensemble: &Ensemble,
    inputs: usize,
    chosen: Layout,
    header: &mut Header,
) -> Result<Vec<u8>> {
    header.members = ensemble.trees.len() as u32;
    header.flags = ensemble_flags(ensemble);
    let mut body = Vec::new();
    match chosen {
        Layout::Fixed => {
            header.layout = layout::FIXED;
            if fixed::needs_long_leaves(ensemble) {
                header.flags |= flag::LONG_LEAVES;
            }
        }
        Layout::Packed => {
            header.layout = layout::PACKED;
            packed::Packed::new(ensemble, inputs)?.write(&mut body);
        }
        Layout::Regular => {
            (header.layout, header.flags) = (layout::REGULAR, 0);
            regular::Regular::new(ensemble).ok_or_else(|| chosen.refusal())?.write(&mut body);
        }
        Layout::Sums | Layout::Terms | Layout::Network | Layout::Convolution | Layout::Empty => {
            return Err(chosen.refusal());
        }
    }
    Ok(body)
}

/// For each term its feature and category, its mean and its weights.
pub(super) fn terms(linear: &Linear) -> Vec<u8> {
    let mut words = Vec::new();
    for term in &linear.terms {
        let category = term.category.map_or(0, |code| u32::from(code) + 1);
        words.extend([category << 16 | u32::from(term.feature), term.mean.to_bits()]);
        words.extend(term.weights.iter().map(|weight| weight.to_bits()));
    }
    words.into_iter().flat_map(u32::to_le_bytes).collect()
}

/// The integer that a row's keys are compared with. See [`Ensemble::has_whole_thresholds`].
pub fn threshold_key(threshold: f32, whole: bool) -> i32 {
    if whole { (threshold as i16).into() } else { format::float_key(threshold) }
}
