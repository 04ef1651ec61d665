//! The `trainer` command.

/// Trees are made of many small blocks, which this hands out several times as fast as the system does.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    spinney_trainer::cli::main()
}
