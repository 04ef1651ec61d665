//! Compiles C and Rust for a core, and links it. Objects are kept under `target` for as long as their sources stay the same.

use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};
use spinney_boards::{Board, cargo, command, output_of, root};
use spinney_trainer::model::Core;

/// Where a program lies. All that `setup` and `predict` or `hop` do not reach is left out.
pub const LAYOUT: &str = "SECTIONS {
  .text 0x100 : { *(.text .text.* .rodata .rodata.* .srodata*) }
  . = 0x20000000;
  .data : { *(.data .data.* .sdata*) }
  .bss : { *(.bss .bss.* .sbss* COMMON) }
  /DISCARD/ : { *(.ARM.exidx* .ARM.extab* .eh_frame*) }
}";

/// GCC may call these whatever the source says, and Debian has no C library for RISC-V.
const STRING_FUNCTIONS: &str = "
void *memset(void *to, int byte, unsigned size) { while (size--) ((volatile char *)to)[size] = byte; return to; }
void *memcpy(void *to, const void *from, unsigned size) {
    while (size--) ((volatile char *)to)[size] = ((const char *)from)[size];
    return to;
}";

/// Source files by their names. The first is compiled, and may include the others.
pub type Sources<'s> = &'s [(&'s str, &'s [u8])];

fn board(core: Core) -> Board {
    core.pick([Board::M0, Board::M4F, Board::RV32])
}

fn folder() -> PathBuf {
    root().join("target/meter")
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Runs a compiler in a folder of these sources, for its `out.o`, unless that is there from before. `salt` stands for all else
/// that the object depends on.
fn compiled(mut compiler: Command, sources: Sources<'_>, salt: u64) -> Result<PathBuf> {
    let object = folder().join(format!("objects/{:016x}.o", hash((format!("{compiler:?}"), sources, salt))));
    if !object.exists() {
        fs::create_dir_all(folder().join("objects"))?;
        let work = tempfile::tempdir_in(folder())?;
        sources.iter().try_for_each(|(name, text)| fs::write(work.path().join(name), text))?;
        output_of(compiler.arg(sources[0].0).current_dir(work.path()))?;
        fs::rename(work.path().join("out.o"), &object)?;
    }
    Ok(object)
}

/// An object from C or assembly, at a level of optimisation such as `s`.
pub fn c(core: Core, level: &str, flags: &[String], sources: Sources<'_>) -> Result<PathBuf> {
    let mut gcc = board(core).gcc();
    gcc.args([&format!("-O{level}"), "-ffunction-sections", "-fdata-sections", "-c", "-o", "out.o"])
        .args(flags);
    compiled(gcc, sources, 0)
}

/// The runtime, built as firmware builds it.
#[derive(Clone)]
struct Runtime {
    core: Core,
    level: String,
    folder: PathBuf,
    /// The compiler itself, since rustup takes as long to find it as it takes to start.
    rustc: PathBuf,
    builtins: PathBuf,
    hash: u64,
}

fn runtime(core: Core, level: &str) -> Result<Runtime> {
    static BUILT: Mutex<Vec<Runtime>> = Mutex::new(Vec::new());
    let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(found) = built.iter().find(|runtime| (runtime.core, &*runtime.level) == (core, level)) {
        return Ok(found.clone());
    }
    let (target, folder) = (board(core).target, folder().join(format!("runtime-{level}")));
    let mut build = cargo(root());
    build.args(["build", "--quiet", "--release", "--package", "spinney-runtime", "--target", target]);
    build.env("CARGO_TARGET_DIR", &folder).env("CARGO_PROFILE_RELEASE_OPT_LEVEL", level);
    output_of(
        build.env("CARGO_PROFILE_RELEASE_LTO", "true").env("CARGO_PROFILE_RELEASE_CODEGEN_UNITS", "1"),
    )?;
    let libraries = output_of(command("rustc").args(["--print", "target-libdir", "--target", target]))?;
    let mut libraries = fs::read_dir(libraries.trim())?.flatten().map(|entry| entry.path());
    let is_builtins = |path: &PathBuf| {
        path.to_string_lossy().contains("libcompiler_builtins") && path.extension() == Some("rlib".as_ref())
    };
    let builtins = libraries.find(is_builtins).context("the target has no compiler_builtins")?;
    let hash = hash(fs::read(folder.join(target).join("release/libspinney_runtime.rlib"))?);
    let rustc = Path::new(output_of(command("rustc").args(["--print", "sysroot"]))?.trim()).join("bin/rustc");
    built.push(Runtime { core, level: level.to_owned(), folder, rustc, builtins, hash });
    Ok(built[built.len() - 1].clone())
}

/// What to link for a `no_std` crate that may use the runtime. It is built with LTO.
pub fn rust(core: Core, level: &str, sources: Sources<'_>) -> Result<Vec<PathBuf>> {
    let (Runtime { folder, rustc, builtins, hash, .. }, target) = (runtime(core, level)?, board(core).target);
    let (mut rustc, built) = (command(rustc), folder.join(target).join("release"));
    // Without the library, which is not kept, rustc would skip LTO.
    rustc.args([
        "--edition=2024",
        "--crate-type=staticlib",
        "--emit=link,obj=out.o",
        "--cap-lints=allow",
        "--target",
        target,
    ]);
    rustc.args([&format!("-Copt-level={level}"), "-Clto", "-Ccodegen-units=1", "-Cpanic=abort"]);
    rustc.arg("-L").arg(built.join("deps")).arg("-L").arg(folder.join("release/deps"));
    rustc.arg(format!("--extern=spinney_runtime={}", built.join("libspinney_runtime.rlib").display()));
    Ok(vec![compiled(rustc, sources, hash)?, builtins])
}

/// The ELF file of all that `entry` and any `setup` reach.
pub fn link(core: Core, entry: &str, files: &[impl AsRef<Path>]) -> Result<Vec<u8>> {
    let (work, mut gcc) = (tempfile::tempdir()?, board(core).gcc());
    let (script, elf) = (work.path().join("layout.ld"), work.path().join("image.elf"));
    fs::write(&script, LAYOUT)?;
    gcc.arg(format!("-Wl,--gc-sections,-e,{entry},-u,setup,-z,noexecstack,--no-warn-rwx-segments"));
    gcc.args(["-nostartfiles", "-T"]).arg(script).args(files.iter().map(AsRef::as_ref)).arg("-o").arg(&elf);
    if core == Core::Rv32 {
        let flags = ["-Wno-builtin-declaration-mismatch".to_owned()];
        let strings = c(core, "s", &flags, &[("strings.c", STRING_FUNCTIONS.as_bytes())])?;
        // Rust has its own.
        let is_rust = files.iter().any(|file| file.as_ref().extension() == Some("rlib".as_ref()));
        gcc.args((!is_rust).then_some(strings)).args(["-nostdlib", "-lgcc"]);
    } else {
        gcc.args(["--specs=nano.specs", "-lm"]);
    }
    output_of(&mut gcc)?;
    Ok(fs::read(elf)?)
}
