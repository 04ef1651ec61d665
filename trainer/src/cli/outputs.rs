//! Which files a command may write.

use std::fs;
use std::path::Path;

use crate::export::Kind;
use crate::{Error, Result};

/// [`check_output`] for a `model.json`, which must not take the name of a table or an export.
pub fn check_model_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    check_output(output, inputs)?;
    let advice = match output.extension().unwrap_or_default().to_string_lossy().to_lowercase().as_str() {
        "csv" | "tsv" | "txt" | "log" => "that is a table's name",
        _ if Kind::of(output).is_ok() => "`trainer export` makes such a file from the model",
        _ => return Ok(()),
    };
    Err(Error::settings(format!(
        "cannot save the model as {}: {advice}; end the name in .json",
        output.display()
    )))
}

/// Refuses an output path that names one of a command's inputs, or lies in no folder.
pub fn check_output<'a>(output: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<()> {
    let refuse =
        |reason: String| Err(Error::settings(format!("cannot write {}: {reason}", output.display())));
    if let Some(folder) = output.parent().filter(|folder| !folder.as_os_str().is_empty() && !folder.is_dir())
    {
        return refuse(format!("there is no folder {}", folder.display()));
    }
    let Ok(existing) = fs::canonicalize(output) else { return Ok(()) };
    if existing.is_dir() {
        return refuse("it is a folder".to_owned());
    }
    if inputs.into_iter().any(|input| fs::canonicalize(input).is_ok_and(|input| input == existing)) {
        return refuse("this command reads it; choose another name".to_owned());
    }
    Ok(())
}
