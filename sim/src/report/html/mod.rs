//! Reports as one self-contained page.

mod page;

pub use page::{Escaped, Page};
