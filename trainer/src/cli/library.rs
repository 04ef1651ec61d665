use std::fs;
use std::io::Write;
use std::path::PathBuf;

use clap::Args;

use super::console::Console;
use super::outputs::{Overwrite, Written};
use crate::export::code::{c_library, c_package};
use crate::support::files;
use crate::{Error, Result};

/// Write spinney.h and spinney.c, with which C firmware loads a model.bin at run time
#[derive(Args)]
#[command(
    after_help = "Example:\n  trainer library src\n  trainer library ~/Arduino/libraries/Spinney --package"
)]
pub struct Library {
    /// The folder to write to, which is made if it does not exist
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Make the folder a library for CMake, Arduino, PlatformIO, Zephyr and ESP-IDF
    #[arg(long)]
    package: bool,
    #[command(flatten)]
    overwrite: Overwrite,
}

impl Library {
    pub fn run(self, console: &Console) -> Result<()> {
        let files = if self.package { c_package() } else { c_library() };
        let files: Vec<_> = files.into_iter().map(|(path, text)| (self.folder.join(path), text)).collect();
        // All before any is written, so that a refusal leaves the folder as it was.
        for (path, _) in files.iter().filter(|(path, _)| path.exists()) {
            self.overwrite.check(path, Written::Library, [])?;
        }
        for (path, text) in &files {
            let folder = path.parent().unwrap_or(&self.folder);
            fs::create_dir_all(folder).map_err(Error::io(folder))?;
            files::replace(path, |out| out.write_all(text.as_bytes()))?;
            console.note(format_args!("Wrote {}.", path.display()));
        }
        Ok(())
    }
}
