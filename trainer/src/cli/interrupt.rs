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
