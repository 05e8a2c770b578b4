//! Assembly that YAML would read in a way that its author did not mean.

use super::Fault;

/// A plain scalar ends at ` #`, and both plain and folded ones join their lines.
pub(super) fn check_asm(document: &str) -> Result<(), Fault> {
    let indentation = |line: &str| line.len() - line.trim_start().len();
    let mut lines = (1..).zip(document.lines()).filter(|(_, line)| !line.trim().is_empty());
    let key = lines.find_map(|(number, line)| {
        let (key, value) = line.split_once(':')?;
        (key.trim().trim_matches(['"', '\'']) == "asm").then_some((
            number,
            indentation(line),
            value,
        ))
    });
    let Some((number, depth, first)) = key else { return Ok(()) };
    let more = lines.map(|(_, line)| line).take_while(|line| indentation(line) > depth);
    let value: Vec<_> =
        std::iter::once(first).chain(more).filter(|line| !line.trim().is_empty()).collect();

    let harm = match value.first().and_then(|line| line.trim_start().chars().next()) {
        None | Some('|' | '"' | '\'' | '[' | '-') => return Ok(()),
        Some('>') if value.len() <= 2 => return Ok(()),
        Some('>') => "join the lines of this `asm`",
        _ if value.iter().any(|line| line.contains(" #") || line.contains("\t#")) => {
            "cut this unquoted `asm` at `#`"
        }
        _ if value.len() > 1 => "join the lines of this unquoted `asm`",
        _ => return Ok(()),
    };
    Err((number, format!("YAML would {harm}; write `asm: |` with the code on the lines below")))
}
