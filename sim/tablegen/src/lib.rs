//! A lazy evaluator for the TableGen language.
//!
//! Statements run at once, so every record exists with its name and classes. A field is computed
//! when it is first read, and most fields of an LLVM target never are.
//!
//! ```
//! use mcasim_tablegen::{Error, Loader};
//!
//! let text = "class Unit<int n> { int Width = !mul(n, 8); }  def Wide : Unit<4>;";
//! let width = Loader::new().read_text("example.td", text, |records| {
//!     records.derived_from("Unit")[0].int("Width")
//! })?;
//! assert_eq!(width, 32);
//! # Ok::<(), Error>(())
//! ```
//!
//! The passes: `lex` reads files and gives tokens; `parse` gives a `syntax::Program` in which each
//! name is already bound to a variable, a field or a record; `eval` runs it.

mod error;
mod eval;
mod lex;
mod limits;
mod loader;
mod operator;
mod parse;
mod posix;
mod records;
mod source;
mod symbol;
mod syntax;
mod value;

pub use error::Error;
pub use loader::Loader;
pub use posix::regex_from_posix;
pub use records::{Record, Records};
pub use source::Location;
pub use symbol::compare_names;
pub use value::{Argument, Dag, List, RecordId, Value};
