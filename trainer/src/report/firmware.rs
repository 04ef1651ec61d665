//! The lines to paste. Names go into comments only, quoted and escaped so that none can end one.

use std::path::Path;

use maud::{Markup, html};
use spinney_runtime::STACK_CLASSES;

use crate::Model;
use crate::inspect::BlobFacts;
use crate::model::Feature;

pub(super) fn section(model: &Model, path: &Path, blob: &BlobFacts) -> Markup {
    let path = path.to_string_lossy();
    let from = shlex::try_quote(&path).unwrap_or_default();
    html! {
        section #firmware {
            h2 { "Firmware" }
            p.aside { "Fill the row in this order. NaN is a missing value." }
            h3 { "Rust" }
            pre { code { "trainer export model.bin --from " (from) } }
            pre #rust { code { (rust(model, blob)) } }
            h3 { "C" }
            pre { code { "trainer export model.h --from " (from) } }
            pre #c { code { (c(model)) } }
        }
    }
}

fn rust(model: &Model, blob: &BlobFacts) -> String {
    let call = match model.output.labels().len() {
        0 => "let value = model.regress(&row)?;".to_owned(),
        classes if classes <= STACK_CLASSES => "let class = model.classify(&row)?;".to_owned(),
        classes => format!("let class = model.classify_in(&row, &mut [0; {classes}])?;"),
    };
    let kind = if blob.layout == "linear" { "Linear" } else { "Trees" };
    format!(
        "let model = spinney_runtime::{kind}::from_bytes(spinney_runtime::include_model!(\"model.bin\"))?\n    \
         .require_fingerprint({:#010x})?;\nlet row: [f32; {}] = [\n{}];\n{call} // {}",
        blob.fingerprint,
        model.features.len(),
        row(model, "0.0"),
        answer(model)
    )
}

fn c(model: &Model) -> String {
    let call = match model.output.labels() {
        [] => "float value = model_regress(row);",
        _ => "int32_t label = model_classify(row);",
    };
    let length = model.features.len();
    format!(
        "#include \"model.h\"\n\nfloat row[{length}] = {{\n{}}};\n{call} // {}",
        row(model, "0.0f"),
        answer(model)
    )
}

fn row(model: &Model, zero: &str) -> String {
    let line = |Feature { name, categories, .. }: &Feature| {
        let codes = if categories.is_empty() { String::new() } else { format!(": {}", numbered(categories)) };
        format!("    {zero}, // {name:?}{codes}\n")
    };
    model.features.iter().map(line).collect()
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
