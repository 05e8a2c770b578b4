//! The differential testing harness of mcasim.
