//! Ctrl-C and `kill` ask a run to stop, so that it can still write what it has found.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::{Error, Result};

static REQUESTED: AtomicBool = AtomicBool::new(false);

/// From now on the first signal sets a flag, and the second ends the process.
pub(crate) fn listen() -> Result<()> {
    let on_signal = || {
        if REQUESTED.swap(true, Ordering::Relaxed) {
            std::process::exit(130);
        }
    };
    ctrlc::set_handler(on_signal).map_err(Error::other)
}

pub(crate) fn requested() -> bool {
    REQUESTED.load(Ordering::Relaxed)
}
