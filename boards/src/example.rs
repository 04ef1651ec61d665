//! Starts a firmware crate as a user does: by copying `firmware-example`.

use std::fs;
use std::path::Path;

use anyhow::{Context, Result};

use crate::root;

/// Copies the example, less its model, to `folder`. The package is named after the folder, and gets
/// the runtime from `source`, such as `git = "URL"`.
pub fn copy_example(folder: &Path, source: &str) -> Result<()> {
    copy(&root().join("firmware-example"), folder)?;
    let name = folder.file_name().context("the folder has no name")?.to_string_lossy();
    let manifest = folder.join("Cargo.toml");
    let text = fs::read_to_string(&manifest)?;
    Ok(fs::write(
        manifest,
        text.replace("firmware-example", &name).replace(r#"path = "../runtime""#, source),
    )?)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let name = entry.file_name();
        if name == "target" || name.to_string_lossy().starts_with("model.") {
            continue;
        }
        if entry.file_type()?.is_dir() {
            copy(&entry.path(), &to.join(name))?;
        } else {
            fs::copy(entry.path(), to.join(name))?;
        }
    }
    Ok(())
}
