//! What a header tells the shared C source about its model.

use spinney_runtime::format::crc32;

use super::parts::Specialised;
use crate::Result;
use crate::export::Layout;
use crate::export::blob::packed::Packed;
use crate::export::blob::regular::Regular;
use crate::export::blob::{self, network, sections};
use crate::model::window::Window;
use crate::model::{Body, Ensemble, Leaves, Model, Network, Region, Source};

/// The parts that the model needs in this layout, and the name of the one that computes its scores, if one does.
pub fn specialise(
    model: &Model,
    layout: Layout,
    prefix: &str,
) -> Result<(Specialised, Option<&'static str>)> {
    let mut source = Specialised::new(prefix);
    source.include(&["base", "inputs", "answer"]);
    let (bias, rules) = (blob::bias(&model.body), sections::inputs(model).unwrap_or_default());
    let one_bias = bias.iter().all(|&start| start == bias[0]);
    source.table("bias", bytemuck::cast_slice(&bias[..if one_bias { 1 } else { bias.len() }]));
    source.table("rules", bytemuck::cast_slice(&rules));
    source.number("exponent", i32::from(model.body.exponent().unwrap_or(0)) as u32);
    source.numbers([
        ("one_bias", one_bias.into()),
        ("scores", model.scores()),
        ("output", blob::output_code(model).into()),
        ("linear", model.body.exponent().is_none().into()),
        ("width", model.window.as_ref().map_or(model.features.len(), |window| window.channels.len())),
        ("rule_words", rules.len()),
        ("row_rules", model.has_row_rules().into()),
        ("sets", model.sets.len()),
    ]);
    let body = match (layout, &model.body) {
        (Layout::Fixed | Layout::Sums, _) | (_, Body::Empty) => None,
        (Layout::Regular, Body::Ensemble(ensemble)) => {
            Some(regular(&Regular::new(ensemble).ok_or_else(|| layout.refusal())?, &mut source))
        }
        (_, Body::Ensemble(ensemble)) => {
            Some(packed(ensemble, Packed::new(ensemble, model.inputs())?, &mut source))
        }
        (_, Body::Network(found)) => Some(layers(found, &mut source)),
        (_, Body::Linear(linear)) => {
            source.table("arrays", &blob::terms(linear));
            let has_categories = linear.terms.iter().any(|term| term.category.is_some());
            source.numbers([("members", linear.terms.len()), ("categories", has_categories.into())]);
            Some("terms")
        }
    };
    source.include(body.as_slice());
    model.region.iter().for_each(|found| region(found, &mut source));
    model.window.iter().for_each(|found| window(found, model, &mut source));
    Ok((source, body))
}

fn packed(
    ensemble: &Ensemble,
    Packed { widths, mut stream, bits }: Packed,
    source: &mut Specialised,
) -> &'static str {
    // A read takes up to five bytes, from the one that its field starts in.
    stream.extend([0; 4]);
    source.table("arrays", &stream);
    let only = |of: fn(&crate::model::Member) -> usize| {
        let numbers = || ensemble.trees.iter().map(of);
        numbers().min().filter(|&least| Some(least) == numbers().max()).unwrap_or(0)
    };
    let splits = || ensemble.trees.iter().map(|member| member.tree.splits());
    let index = if widths.indexed == 1 { widths.leaf as u8 } else { 0 };
    source.number("threshold_base", widths.threshold_base as u32);
    source.number("leaf_base", widths.leaf_base as u32);
    source.numbers([
        ("threshold_shift", widths.threshold_shift.into()),
        ("threshold_bits", widths.threshold.into()),
        ("feature_bits", widths.feature.into()),
        ("count_bits", widths.count.into()),
        ("weight_bits", widths.weight.into()),
        ("score_bits", widths.score.into()),
        ("split_bits", widths.split.into()),
        ("number_bits", widths.number.into()),
        ("leaf_bits", widths.leaf.into()),
        ("widest", widths.threshold.max(widths.split).max(widths.count).max(widths.number).max(index).into()),
        ("indexed", widths.indexed.into()),
        ("vectors_at", widths.vectors_at as usize),
        ("trees_at", widths.trees_at as usize),
        ("trees_end", bits),
        ("one_size", only(|member| member.tree.splits())),
        ("one_weight", only(|member| member.weight.into())),
        ("all_split", splits().all(|splits| splits > 0).into()),
        ("large_trees", splits().any(|splits| splits > 255).into()),
        ("float_keys", (!ensemble.has_whole_thresholds()).into()),
        ("positive_keys", (widths.threshold_base > 0).into()),
        ("votes", (ensemble.leaves == Leaves::Votes).into()),
        ("vectors", matches!(ensemble.leaves, Leaves::Vectors(_)).into()),
    ]);
    "packed"
}

fn regular(trees: &Regular, source: &mut Specialised) -> &'static str {
    source.table("arrays", &trees.bytes);
    source.numbers([
        ("depth", trees.depth),
        ("oblivious", trees.oblivious.into()),
        ("runs", trees.runs),
        ("room_for_sides", trees.cuts.max(1)),
    ]);
    "regular"
}

impl Network {
    /// Whether its levels are the row's numbers in their order, so that a header needs no table of their sources.
    pub(in crate::export) fn reads_in_order(&self) -> bool {
        self.inputs
            .iter()
            .zip(0..)
            .all(|(input, place)| input.feature == place && input.source == Source::Number)
    }

    /// The activations that each of the two buffers holds at most. Layers write to them by turns.
    pub(in crate::export) fn room(&self) -> [usize; 2] {
        let units = |layer: usize| self.parts().0.get(layer).map_or(0, |layer| layer.bias.len());
        [self.inputs.len().max(units(1)), units(0)].map(|count| count.next_multiple_of(4))
    }

    /// The tables of its quantisers and its layers in a header.
    pub(in crate::export) fn tables(&self) -> [Vec<u8>; 2] {
        let inputs = if self.reads_in_order() {
            network::scales(&self.inputs)
        } else {
            network::quantisers(&self.inputs)
        };
        let width = self.parts().1.weights.first().map_or(0, Vec::len);
        [inputs, network::layers(self, 2 * (width.next_multiple_of(4) - width))]
    }
}

fn layers(network: &Network, source: &mut Specialised) -> &'static str {
    let ([inputs, layers], [first, second]) = (network.tables(), network.room());
    source.include(&["levels"]);
    source.table("arrays", &inputs);
    source.table("layers", &layers);
    source.numbers([
        ("levels", network.inputs.len()),
        ("members", network.parts().0.len()),
        ("in_order", network.reads_in_order().into()),
        ("room_for_levels", first),
        ("room_for_units", second),
    ]);
    "network"
}

fn region(region: &Region, source: &mut Specialised) {
    let (words, levels) = (sections::region(region), region.inputs.len());
    source.include(&["levels", "checksum", "region", "baseline"]);
    source.table("region", bytemuck::cast_slice(&words));
    source.number("region_checksum", crc32(bytemuck::cast_slice(&words)));
    source.numbers([
        ("region_levels", levels),
        ("room_for_region_levels", levels),
        ("centres", region.centres.len()),
    ]);
}

fn window(window: &Window, model: &Model, source: &mut Specialised) {
    let (plan, channels) = (window.plan_bytes(), window.channels.len());
    let (exponents, recipes) = plan[plan.len() - channels - 5 * window.measures.len()..].split_at(channels);
    let (scales, events) =
        (sections::scales(window).unwrap_or_default(), sections::events(model).unwrap_or_default());
    let channel_words = scales.get(1..).unwrap_or_default();
    source.include(&["arithmetic", "passes", "band", "spectrum", "features", "stream"]);
    source.table("exponents", exponents);
    source.table("recipes", recipes);
    source.table("scales", bytemuck::cast_slice(channel_words));
    source.table("events", bytemuck::cast_slice(&events));
    source.numbers([
        ("length", window.length.into()),
        ("hop", window.hop.into()),
        ("vote", window.vote.into()),
        ("features", window.measures.len()),
        ("kinds", window.measures.iter().fold(0, |kinds, measure| kinds | 1 << measure.recipe().kind)),
        ("scaled_channels", channel_words.len()),
        ("event_words", events.len()),
    ]);
}
