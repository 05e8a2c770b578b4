//! Spellings of gcc and GNU objdump that LLVM's parser refuses.

use super::Dialect;
use super::matcher::Matcher;
use super::statement::Statement;
use super::tables::Form;

/// Rewrites a statement that has no form as LLVM would have it written, if that gives it one.
pub(super) fn respell<'a>(matcher: Matcher<'a>, statement: &mut Statement) -> Option<&'a Form> {
    let mut respelled = statement.clone();
    match (matcher.dialect, &*statement.mnemonic) {
        (Dialect::Intel, "movsx") => respelled.mnemonic = "movsxd".into(),
        _ => return None,
    }
    let form = matcher.choose(&mut respelled).ok()?;
    *statement = respelled;
    Some(form)
}
