//! Writes generated models, with their bills and their stated costs, for `bench/costs.py` to link and measure.

use std::fs;
use std::ops::Range;
use std::path::Path;

use serde_json::json;
use spinney_trainer::export::blob;
use spinney_trainer::export::code::c_header;
use spinney_trainer::export::cost::Form;
use spinney_trainer::export::vectors::{Options, Rows};
use spinney_trainer::inspect::BlobFacts;
use spinney_trainer::model::Core;

use crate::generated::shaped_model;

/// Gives each seed a folder with `model.h`, `model.bin` and `facts.json`.
pub fn write(folder: &Path, seeds: Range<u64>) -> anyhow::Result<()> {
    for seed in seeds {
        let ((model, layout), folder) = (shaped_model(seed), folder.join(seed.to_string()));
        let (rows, blob) = (
            Rows::choose(&model, &Options { count: Some(2), ..Options::default() })?,
            blob::encode(&model, layout)?,
        );
        let mut facts = json!({
            "layout": layout.name(),
            "loader": layout.runtime_type(model.region.is_some()),
            "classes": model.output.labels().len(),
            "width": model.window.as_ref().map_or(model.features.len(), |window| window.channels.len()),
            "hop": model.window.as_ref().map(|window| window.hop),
            "storage": BlobFacts::new(&blob)?.window.map(|window| window.storage),
        });
        for (name, form) in [("header", Form::Header), ("blob", Form::Blob)] {
            let cost = |core| layout.cost(&model, core, form);
            facts[name] = json!({
                "bills": { "f32": layout.bill(&model, form, true)?, "i16": layout.bill(&model, form, false)? },
                "stated": { "m0": cost(Core::M0)?, "m4f": cost(Core::M4f)?, "rv32": cost(Core::Rv32)? },
            });
        }
        fs::create_dir_all(&folder)?;
        fs::write(folder.join("model.h"), c_header(&model, "model", layout, &rows)?)?;
        fs::write(folder.join("model.bin"), &*blob)?;
        fs::write(folder.join("facts.json"), facts.to_string())?;
    }
    Ok(())
}
