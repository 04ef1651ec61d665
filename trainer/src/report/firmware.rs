//! The lines to paste. Names go into comments only, quoted and escaped so that none can end one.

use maud::{Markup, html};
use spinney_runtime::STACK_CLASSES;

use crate::Model;
use crate::export::Layout;
use crate::inspect::BlobFacts;
use crate::model::window::Window;
use crate::model::{Feature, Input};

pub(super) fn section(model: &Model, export_from: &str, blob: &BlobFacts) -> Markup {
    let (what, [rust, c]) = match (&model.window, &blob.window) {
        (Some(window), Some(facts)) => ("sample", streaming(model, blob, window, facts.storage)),
        _ => ("row", [rust(model, blob), c(model)]),
    };
    html! {
        section #firmware {
            h2 { "Firmware" }
            p.aside { "Fill the " (what) " in this order." @if model.budget.input == Input::F32 { " NaN is a missing value." } }
            h3 { "Rust" }
            pre { code { "trainer export model.bin " (export_from) } }
            pre #rust { code { (rust) } }
            h3 { "C" }
            pre { code { "trainer export model.h " (export_from) } }
            pre #c { code { (c) } }
        }
    }
}

/// How the type of the model's values is written.
struct Spelling {
    rust: Input,
    c: &'static str,
    /// What the names of its calls in C end in.
    suffix: &'static str,
    /// In Rust, and in C.
    zeros: [&'static str; 2],
}

fn spelling(model: &Model) -> Spelling {
    match model.budget.input {
        rust @ Input::F32 => Spelling { rust, c: "float", suffix: "", zeros: ["0.0", "0.0f"] },
        rust @ Input::I16 => Spelling { rust, c: "int16_t", suffix: "_i16", zeros: ["0", "0"] },
    }
}

fn rust(model: &Model, blob: &BlobFacts) -> String {
    let call = match model.output.labels().len() {
        0 => "let value = model.regress(&row)?;".to_owned(),
        classes if classes <= STACK_CLASSES => "let class = model.classify(&row)?;".to_owned(),
        classes => format!("let class = model.classify_in(&row, &mut [0; {classes}])?;"),
    };
    let (length, Spelling { rust, zeros, .. }) = (model.features.len(), spelling(model));
    let row = row(&model.features, zeros[0]);
    format!("{}let row: [{rust}; {length}] = [\n{row}];\n{call} // {}", load(model, blob), answer(model))
}

fn load(model: &Model, blob: &BlobFacts) -> String {
    let kind = Layout::shipped(model)
        .runtime_type(model)
        .map_or("spinney_runtime::Model".into(), |kind| kind.qualified());
    format!(
        "let model = {kind}::from_bytes(spinney_runtime::include_model!(\"model.bin\"))?\n    \
         .require_fingerprint({:#010x})?;\n",
        blob.fingerprint
    )
}

/// The Rust and the C for a window model.
fn streaming(model: &Model, blob: &BlobFacts, window: &Window, storage: usize) -> [String; 2] {
    let (channels, answer) = (window.columns(), answer(model));
    let (length, hop, Spelling { rust, c, suffix, zeros }) = (channels.len(), window.hop, spelling(model));
    let (push, name, kind) = if model.output.labels().is_empty() {
        ("push_regress", "value", "float")
    } else {
        ("push", "answer", "int32_t")
    };
    [
        format!(
            "{}let mut storage = spinney_runtime::Storage::<{storage}>::new();\n\
             let mut stream = model.stream(&mut storage)?;\n\n// For each sample:\n\
             let sample: [{rust}; {length}] = [\n{}];\n\
             if let Some({name}) = stream.{push}(&sample)? {{\n    // Every {hop} samples: {answer}\n}}",
            load(model, blob),
            row(&channels, zeros[0])
        ),
        format!(
            "#include \"model.h\"\n\nstatic model_stream stream;\n{kind} {name};\n\n// For each sample:\n\
             {c} sample[{length}] = {{\n{}}};\n\
             if (model_push{suffix}(&stream, sample, &{name})) {{\n    // Every {hop} samples: {answer}\n}}",
            row(&channels, zeros[1])
        ),
    ]
}

fn c(model: &Model) -> String {
    let call = if model.output.labels().is_empty() {
        "float value = model_regress"
    } else {
        "int32_t label = model_classify"
    };
    let (length, Spelling { c, suffix, zeros, .. }) = (model.features.len(), spelling(model));
    format!(
        "#include \"model.h\"\n\n{c} row[{length}] = {{\n{}}};\n{call}{suffix}(row); // {}",
        row(&model.features, zeros[1]),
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
