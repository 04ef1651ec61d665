//! Builds Rust source, and any C objects, into an ELF file for a board.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{self, Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use crate::{Board, cargo, output_of, root};

/// A `no_std`, `no_main` crate that may use `spinney_device`, `spinney_runtime` and `libm`.
///
/// It is built as firmware is, with LTO, and built again only when something in it has changed.
#[derive(Clone, Debug)]
#[must_use]
pub struct Program {
    name: String,
    source: String,
    files: Vec<(String, Vec<u8>)>,
    objects: Vec<PathBuf>,
    flags: Vec<String>,
    opt_level: &'static str,
    checked: bool,
    bare: bool,
}

impl Program {
    /// The program whose `main.rs` is `source`. Different programs need different names.
    pub fn new(name: &str, source: &str) -> Self {
        Self {
            name: name.to_owned(),
            source: source.to_owned(),
            files: Vec::new(),
            objects: Vec::new(),
            flags: Vec::new(),
            opt_level: "'s'",
            checked: false,
            bare: false,
        }
    }

    /// Puts a file beside `main.rs`: a module, or bytes to include.
    pub fn file(mut self, name: &str, contents: impl Into<Vec<u8>>) -> Self {
        self.files.push((name.to_owned(), contents.into()));
        self
    }

    /// Links an object that [`Board::gcc`] made.
    pub fn link(mut self, object: impl Into<PathBuf>) -> Self {
        self.objects.push(object.into());
        self
    }

    /// Sets an option for `cfg!`, such as `name` or `name="value"`.
    pub fn cfg(mut self, option: &str) -> Self {
        self.flags.push(format!("--cfg={option}"));
        self
    }

    /// Builds at opt-level 3 instead of `s`.
    pub fn for_speed(self) -> Self {
        Self { name: self.name + "-speed", opt_level: "3", ..self }
    }

    /// Turns on the runtime's debug assertions and overflow checks.
    pub fn checked(self) -> Self {
        Self { name: self.name + "-checked", checked: true, ..self }
    }

    /// Links no start-up code, only what the source's `_start` reaches. The result is to inspect, not to run.
    pub fn bare(self) -> Self {
        Self { bare: true, ..self }
    }

    /// Gives the path of the ELF file. An error holds the compiler's or the linker's messages.
    pub fn build(&self, board: Board) -> Result<PathBuf> {
        // Tests that share a program must not write its files at once. Cargo would make them queue anyway.
        static TURN: Mutex<()> = Mutex::new(());
        let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);

        let package = format!("{}-{}", self.name, board.target);
        let folder = root().join("target/boards/programs").join(&package);
        self.write_crate(&folder, &package)?;
        let mut command = cargo(&folder);
        command.args(["rustc", "--quiet", "--release", "--target", board.target, "--"]).args(&self.flags);
        if !self.bare {
            command.arg("-L").arg(root().join("boards/device/memory").join(board.memory));
            command.arg("-Clink-arg=-Tlink.x");
            command.arg(format!("-Clink-arg=--defsym=INPUT={:#x}", board.input_address));
        }
        for object in &self.objects {
            command.arg(format!("-Clink-arg={}", path::absolute(object)?.display()));
        }
        output_of(&mut command).with_context(|| format!("cannot build {} for {board}", self.name))?;
        Ok(root().join("target/boards").join(board.target).join("release").join(package))
    }

    fn write_crate(&self, folder: &Path, package: &str) -> Result<()> {
        fs::create_dir_all(folder)?;
        fs::copy(root().join("boards/device/Cargo.lock"), folder.join("Cargo.lock"))?;
        update(&folder.join("Cargo.toml"), self.manifest(package).as_bytes())?;
        // Cargo does not watch the objects, so their hash goes into a file that it does watch.
        let mut objects = DefaultHasher::new();
        for object in &self.objects {
            fs::read(object).with_context(|| format!("cannot read {}", object.display()))?.hash(&mut objects);
        }
        update(&folder.join("main.rs"), format!("{}\n// {:x}\n", self.source, objects.finish()).as_bytes())?;
        self.files.iter().try_for_each(|(name, contents)| update(&folder.join(name), contents))
    }

    fn manifest(&self, package: &str) -> String {
        let Self { opt_level, checked, .. } = self;
        format!(
            r#"package = {{ name = "{package}", edition = "2024" }}
bin = [{{ name = "{package}", path = "main.rs" }}]
lints.rust.unexpected_cfgs = "allow"

[dependencies]
libm = "0.2"
spinney-device.path = "../../../../boards/device"
spinney-runtime.path = "../../../../runtime"

[profile.release]
codegen-units = 1
lto = true
opt-level = {opt_level}
package.spinney-runtime = {{ debug-assertions = {checked}, overflow-checks = {checked} }}

[workspace]
"#
        )
    }
}

/// Leaves a file alone if it is right already, so that cargo finds nothing to do.
fn update(path: &Path, contents: &[u8]) -> Result<()> {
    if !fs::read(path).is_ok_and(|old| old == contents) {
        fs::write(path, contents).with_context(|| format!("cannot write {}", path.display()))?;
    }
    Ok(())
}
