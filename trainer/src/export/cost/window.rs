//! What a stream puts on the bill, from its samples to a row of features.

use std::collections::BTreeSet;

use super::{Bill, Form};
use crate::Model;
use crate::export::blob::sections;
use crate::model::window::{Measure, Statistic, Window};

/// The size of the runtime's `Stream` on a 32-bit core, whatever its model, with its storage's own length.
const STREAM_BYTES: usize = 168;
/// The size of a header's stream, beside its arrays.
const STATE_BYTES: usize = 16;

pub(super) fn add(bill: &mut Bill, window: &Window, model: &Model) {
    let (channels, features, vote) = (window.channels.len(), window.measures.len(), usize::from(window.vote));
    let (storage, scratch) =
        window.with_plan(model.scores(), |plan| (plan.storage(), plan.scratch() as usize));
    bill.ram = match bill.form {
        Form::Header => {
            STATE_BYTES
                + 4 * usize::from(model.region.is_some())
                + 2 * (channels * usize::from(window.length) + features + vote)
        }
        Form::Blob => STREAM_BYTES + 2 * storage,
    }
    .next_multiple_of(4);
    bill.part(&bill.typed("stream"));
    bill.part_if(vote > 1, "vote");
    bill.part_if(!model.sentinels().is_empty(), "rules");
    bill.step("pair of votes", vote * vote);
    bill.table(channels);
    bill.array(4 * scratch);
    bill.release_arrays();
    if let Some(words) = sections::events(model) {
        bill.part("events");
        bill.table(4 * words.len());
        bill.step("look for stillness", channels * usize::from(window.hop.min(window.length) + 1));
    }
    add_pushes(bill, window, model, window.hop.into());
    add_features(bill, window);
}

pub(super) fn add_pushes(bill: &mut Bill, window: &Window, model: &Model, pushes: usize) {
    let (values, sentinels) = (pushes * window.channels.len(), model.sentinels().len());
    let multipliers = sections::scales(window).map_or(0, |words| words.len() - 1);
    bill.step(&bill.typed("push"), pushes);
    bill.step(&bill.typed("pushed value"), values);
    bill.step("scaled value", if multipliers > 0 { values } else { 0 });
    bill.step("read by rules", if sentinels > 0 { values } else { 0 });
    bill.step("sentinel", values * sentinels);
}

/// What a header's features alone come to.
pub fn features_bill(window: &Window) -> Bill {
    let mut bill = Bill::new(Form::Header, false);
    add_features(&mut bill, window);
    bill
}

fn add_features(bill: &mut Bill, window: &Window) {
    use Statistic::*;
    let (length, channels) = (usize::from(window.length), window.channels.len());
    let (mut summed, mut spanned, mut transformed) = (BTreeSet::new(), None, None);
    bill.table(5 * window.measures.len());
    bill.part_if(!length.is_power_of_two(), "division by the length");
    bill.step("division", if length.is_power_of_two() { 0 } else { window.measures.len() });
    for &Measure { channel, statistic, .. } in &window.measures {
        let name = statistic.name();
        // The code of the mean and the deviation counts with the stream, since hardly any window does without it.
        bill.part_if(statistic != Mean, &format!("code for {name}"));
        bill.step(name, 1);
        if !matches!(statistic, Minimum | Maximum | Range | Difference | Band { .. }) {
            summed.insert(channel);
        }
        let transform = if let Spectrum { samples, .. } = statistic {
            Some((channel, usize::from(samples)))
        } else {
            None
        };
        let new_transform = transform.filter(|_| transformed != transform);
        transformed = transform.or(transformed);
        if (new_transform.is_some() || matches!(statistic, Minimum | Maximum | Range | Peak | Trough))
            && spanned.replace(channel) != Some(channel)
        {
            bill.part("extremes");
            bill.step("sample of extremes", length);
        }
        bill.part_if(
            matches!(statistic, Intensity | Balance | Roughness { .. } | Spectrum { .. }),
            "logarithm",
        );
        bill.part_if(matches!(statistic, Peak | Trough | Slice { .. }), "ratio");
        bill.part_if(matches!(statistic, Difference | Roughness { .. }), "travel");
        let samples = match statistic {
            Correlation { with } => {
                summed.insert(with);
                length
            }
            Balance => {
                summed.extend(0..channels as u8);
                channels
            }
            Band { samples, .. } => {
                bill.step("segment of a band", length / usize::from(samples));
                length
            }
            Roughness { block } => {
                bill.step("block", length / usize::from(block));
                length
            }
            Slice { of, .. } => length / usize::from(of),
            Difference | Crossings | Above => length,
            Mean
            | Deviation
            | Rms
            | Minimum
            | Maximum
            | Range
            | Intensity
            | Peak
            | Trough
            | Spectrum { .. } => 0,
        };
        bill.step(&format!("sample of {name}"), samples);
        if let Some((_, size)) = new_transform {
            let points = (length / size).max(1) * size;
            bill.step("transform", 1);
            bill.step("point of a transform", points);
            bill.step("butterfly", points / 2 * size.ilog2() as usize);
        }
    }

    bill.step("channel of moments", summed.len());
    bill.step("sample of moments", summed.len() * length);
}
