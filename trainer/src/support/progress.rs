//! How long-running work tells its caller that it is moving.

/// Receives progress, possibly from several threads. `()` ignores it.
pub trait Progress: Sync {
    /// A new stage of about `steps` steps starts.
    fn begin(&self, stage: &str, steps: usize);
    /// One step of the current stage is done.
    fn step(&self);
}

impl Progress for () {
    fn begin(&self, _stage: &str, _steps: usize) {}
    fn step(&self) {}
}
