//! Ctrl-C and `kill` end the program at once, unless it has a half-written file to remove first.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::{flag, low_level};

use crate::support::files::{IS_IDLE, STOP_SIGNAL};

/// Has the signals put off while a file is written.
pub fn watch() {
    for signal in [SIGINT, SIGTERM] {
        // Where a handler cannot be set, the signal still ends the program.
        let _ = flag::register_conditional_default(signal, Arc::clone(&IS_IDLE))
            .and_then(|_| flag::register_usize(signal, Arc::clone(&STOP_SIGNAL), signal as usize));
    }
}

/// Ends the program by the signal that was put off, if there is one, so that a script which started it stops too.
pub fn end_if_signalled() {
    if let signal @ 1.. = STOP_SIGNAL.load(Ordering::SeqCst) {
        let _ = low_level::emulate_default_handler(signal as i32);
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::io::Write;
    use std::os::unix::process::ExitStatusExt;
    use std::path::Path;
    use std::process::Command;
    use std::{env, fs};

    use super::*;
    use crate::support::files;

    const NAME: &str = "a_signal_halfway_through_a_file_ends_the_program_and_leaves_only_the_old_file";

    /// The test starts itself again, as the program that gets the signal.
    #[test]
    fn a_signal_halfway_through_a_file_ends_the_program_and_leaves_only_the_old_file() {
        if let Ok(signal) = env::var("SPINNEY_TEST_SIGNAL") {
            watch();
            let _ = files::replace(Path::new("model.json"), |out| {
                out.write_all(&[0; 200_000])?;
                low_level::raise(signal.parse().unwrap())
            });
            return end_if_signalled();
        }
        for signal in [SIGINT, SIGTERM] {
            let folder = tempfile::tempdir().unwrap();
            fs::write(folder.path().join("model.json"), "old").unwrap();
            let mut again = Command::new(env::current_exe().unwrap());
            again.arg(NAME).env("SPINNEY_TEST_SIGNAL", signal.to_string()).current_dir(&folder);
            assert_eq!(again.output().unwrap().status.signal(), Some(signal));
            assert_eq!(fs::read(folder.path().join("model.json")).unwrap(), b"old");
            assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
        }
    }
}
