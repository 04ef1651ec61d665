use std::path::PathBuf;

use crate::inspect::{BlobFacts, Inspection};
use crate::model::MAX_FILE_BYTES;
use crate::support::files;
use crate::{Model, Result};
use clap::Args;
use spinney_runtime::format::MODEL_MAGIC;

use super::budget_flags::CoreFlags;
use super::console::Console;

/// Show what a model reads, predicts and costs
#[derive(Args)]
#[command(after_help = "Example:\n  trainer inspect model.json")]
pub struct Inspect {
    /// A model.json, or a blob, which holds no feature names
    #[arg(default_value = "model.json")]
    model: PathBuf,
    /// Print JSON, with the curves behind the settings that training chose
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    core: CoreFlags,
}

impl Inspect {
    pub fn run(self, console: &Console) -> Result<()> {
        let bytes = files::read(&self.model, MAX_FILE_BYTES)?;
        if bytes.starts_with(&MODEL_MAGIC) {
            let facts = BlobFacts::new(&bytes.as_slice().into()).map_err(|error| error.about(&self.model))?;
            return console.print_text_or_json(&facts, self.json);
        }
        let mut model = Model::from_json(&bytes).map_err(|error| error.about(&self.model))?;
        model.budget = self.core.over(model.budget);
        console.print_text_or_json(&Inspection::new(&model)?, self.json)
    }
}
