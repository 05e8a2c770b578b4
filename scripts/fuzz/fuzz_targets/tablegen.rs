//! Reads any text as TableGen and evaluates every field. docs/tablegen.md has the command.

#![no_main]

use mcasim_tablegen::{Error, Loader, Records};

/// Low enough that no input takes long, and high enough to reach the limit on recursion.
const STEPS: u64 = 200_000;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let loader = Loader::new().without_disk().built_in_file("self.td", text).work_limit(STEPS);
    if let Err(error) = loader.read_text("fuzz.td", text, read_everything) {
        assert!(error.location().is_some() && !error.to_string().is_empty());
    }
});

/// Goes on after an error, since that must leave the records usable.
fn read_everything(records: &Records) -> Result<(), Error> {
    let mut outcome = Ok(());
    for record in records.all().into_iter().take(200) {
        outcome = outcome.and(record.check());
        for field in record.fields() {
            outcome = outcome.and(record.value(field).map(|value| drop(records.show(&value))));
        }
    }
    outcome
}
