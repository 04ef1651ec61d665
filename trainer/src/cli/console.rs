//! Results go to standard output; progress, notes and errors to standard error.

use std::fmt::Display;
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::sync::Mutex;

use super::wording::sentence;
use crate::data::table::Noted;
use crate::learn::Run;
use crate::support::progress::Progress;
use crate::{Error, Result};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use serde::Serialize;

pub struct Console {
    quiet: bool,
    /// Drawn only on a terminal.
    bar: ProgressBar,
    /// The notes so far, in a console that shows nothing.
    kept: Option<Mutex<Vec<String>>>,
}

impl Console {
    pub fn new(quiet: bool) -> Self {
        let target = if quiet { ProgressDrawTarget::hidden() } else { ProgressDrawTarget::stderr() };
        let style =
            ProgressStyle::with_template("{msg} [{bar:30}] {pos}/{len}").expect("the template is valid");
        Self {
            quiet,
            bar: ProgressBar::with_draw_target(None, target).with_style(style.progress_chars("=> ")),
            kept: None,
        }
    }

    /// What `work` gives, with the notes that it makes. Nothing is shown, so that a result in JSON can stand alone.
    pub fn keeping_notes<T>(work: impl FnOnce(&Self) -> T) -> (T, Vec<String>) {
        let console = Self { kept: Some(Mutex::default()), ..Self::new(true) };
        let outcome = work(&console);
        (outcome, console.kept.and_then(|notes| notes.into_inner().ok()).unwrap_or_default())
    }

    /// A run whose progress is shown here.
    pub fn run(&self, seed: u64) -> Run<'_> {
        Run { progress: self, ..Run::quiet(seed) }
    }

    /// Writes a result.
    pub fn write(&self, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        if self.kept.is_some() {
            return Ok(());
        }
        self.bar.finish_and_clear();
        let mut out = BufWriter::new(io::stdout().lock());
        write(&mut out).and_then(|()| out.flush()).map_err(Error::io(Path::new("standard output")))
    }

    pub fn print(&self, text: impl Display) -> Result<()> {
        self.write(|out| write!(out, "{text}"))
    }

    pub fn print_text_or_json(&self, result: &(impl Display + Serialize), json: bool) -> Result<()> {
        if !json {
            return self.print(result);
        }
        self.write(|out| {
            serde_json::to_writer_pretty(&mut *out, result)?;
            writeln!(out)
        })
    }

    pub fn note(&self, note: impl Display) {
        if let Some(Ok(mut notes)) = self.kept.as_ref().map(Mutex::lock) {
            notes.push(note.to_string());
        } else if !self.quiet {
            self.tell(format_args!("{note}"));
        }
    }

    /// Shows the notes and gives the value.
    pub fn noted<T>(&self, noted: Noted<T>) -> T {
        noted.notes.iter().for_each(|note| self.note(sentence(note)));
        noted.value
    }

    pub fn error(&self, error: &Error) {
        self.tell(format_args!("error: {}", sentence(&error.note)));
    }

    fn tell(&self, message: impl Display) {
        self.bar.finish_and_clear();
        // There is nowhere left to report a closed standard error.
        let _ = writeln!(io::stderr(), "{message}");
    }
}

impl Progress for Console {
    fn begin(&self, stage: &str, steps: usize) {
        self.bar.set_length(steps as u64);
        self.bar.set_message(stage.to_owned());
        self.bar.reset();
    }

    fn step(&self) {
        self.bar.inc(1);
    }
}

/// A path as a word that can be pasted into a shell.
pub fn shell_word(path: &Path) -> String {
    let text = path.to_string_lossy();
    shlex::try_quote(&text).unwrap_or_default().into_owned()
}
