//! The lines to paste. Names go into comments only, quoted and escaped so that none can end one.

use maud::{Markup, html};
use spinney_runtime::STACK_CLASSES;

use crate::Model;
use crate::export::Layout;
use crate::inspect::BlobFacts;
use crate::model::Feature;
use crate::model::window::Window;

pub(super) fn section(model: &Model, export_from: &str, blob: &BlobFacts) -> Markup {
    let (what, [rust, c]) = match (&model.window, &blob.window) {
        (Some(window), Some(facts)) => ("sample", streaming(model, blob, window, facts.storage)),
        _ => ("row", [rust(model, blob), c(model)]),
    };
    html! {
        section #firmware {
            h2 { "Firmware" }
            p.aside { "Fill the " (what) " in this order. NaN is a missing value." }
            h3 { "Rust" }
            pre { code { "trainer export model.bin " (export_from) } }
            pre #rust { code { (rust) } }
            h3 { "C" }
            pre { code { "trainer export model.h " (export_from) } }
            pre #c { code { (c) } }
        }
    }
}

fn rust(model: &Model, blob: &BlobFacts) -> String {
    let call = match model.output.labels().len() {
        0 => "let value = model.regress(&row)?;".to_owned(),
        classes if classes <= STACK_CLASSES => "let class = model.classify(&row)?;".to_owned(),
        classes => format!("let class = model.classify_in(&row, &mut [0; {classes}])?;"),
    };
    let (length, row) = (model.features.len(), row(&model.features, "0.0"));
    format!("{}let row: [f32; {length}] = [\n{row}];\n{call} // {}", load(model, blob), answer(model))
}

fn load(model: &Model, blob: &BlobFacts) -> String {
    let kind = Layout::shipped(model).runtime_type(false);
    let kind = if blob.region && !model.is_detector() {
        format!("WithUnknown::<spinney_runtime::{kind}>")
    } else {
        kind
    };
    format!(
        "let model = spinney_runtime::{kind}::from_bytes(spinney_runtime::include_model!(\"model.bin\"))?\n    \
         .require_fingerprint({:#010x})?;\n",
        blob.fingerprint
    )
}

/// The Rust and the C for a window model.
fn streaming(model: &Model, blob: &BlobFacts, window: &Window, storage: usize) -> [String; 2] {
    let (channels, answer) = (window.columns(), answer(model));
    let (length, hop) = (channels.len(), window.hop);
    let (push, name, kind) = if model.output.labels().is_empty() {
        ("push_regress", "value", "float")
    } else {
        ("push", "answer", "int32_t")
    };
    [
        format!(
            "{}let mut storage = spinney_runtime::Storage::<{storage}>::new();\n\
             let mut stream = model.stream(&mut storage)?;\n\n// For each sample:\n\
             let sample: [f32; {length}] = [\n{}];\n\
             if let Some({name}) = stream.{push}(&sample)? {{\n    // Every {hop} samples: {answer}\n}}",
            load(model, blob),
            row(&channels, "0.0")
        ),
        format!(
            "#include \"model.h\"\n\nstatic model_stream stream;\n{kind} {name};\n\n// For each sample:\n\
             float sample[{length}] = {{\n{}}};\n\
             if (model_push(&stream, sample, &{name})) {{\n    // Every {hop} samples: {answer}\n}}",
            row(&channels, "0.0f")
        ),
    ]
}

fn c(model: &Model) -> String {
    let call = match model.output.labels() {
        [] => "float value = model_regress(row);",
        _ => "int32_t label = model_classify(row);",
    };
    let length = model.features.len();
    format!(
        "#include \"model.h\"\n\nfloat row[{length}] = {{\n{}}};\n{call} // {}",
        row(&model.features, "0.0f"),
        answer(model)
    )
}

fn row(features: &[Feature], zero: &str) -> String {
    let line = |Feature { name, categories, .. }: &Feature| {
        let codes = if categories.is_empty() { String::new() } else { format!(": {}", numbered(categories)) };
        format!("    {zero}, // {name:?}{codes}\n")
    };
    features.iter().map(line).collect()
}

fn answer(model: &Model) -> String {
    match model.output.labels() {
        [] => format!("{:?}", model.target),
        labels => numbered(labels),
    }
}

fn numbered(names: &[String]) -> String {
    names.iter().enumerate().map(|(code, name)| format!("{code} = {name:?}")).collect::<Vec<_>>().join(", ")
}
