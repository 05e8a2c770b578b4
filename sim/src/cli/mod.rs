//! The command: flags, files and exit codes.
