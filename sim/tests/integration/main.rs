//! The integration tests, in one binary since each binary costs a link.

mod input;
