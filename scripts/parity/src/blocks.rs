//! Basic blocks as assembly text, from BHive's rows or from any binary.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use mcasim::Target;
use walkdir::WalkDir;

use crate::tool::Tool;

/// Longer runs of a binary without a branch are cut.
const MAX_BLOCK_LENGTH: usize = 64;

/// Instructions, each on a line of its own.
pub type Block = String;

/// Reads BHive's `.csv` files, binaries, and folders of either, in an order drawn from `seed`.
pub fn load(sources: &[PathBuf], seed: u64) -> Result<Vec<Block>> {
    let mut blocks = Vec::new();
    let mut seen = HashSet::new();
    for entry in sources.iter().flat_map(|source| WalkDir::new(source).sort_by_file_name()) {
        let entry = entry?;
        let path = entry.path();
        let context = || path.display().to_string();
        if path.extension().is_some_and(|extension| extension == "csv") {
            blocks.extend(from_bhive(path).with_context(context)?);
        } else if path.is_file() {
            match from_binary(path) {
                Ok(found) => blocks.extend(found.into_iter().filter(|b| seen.insert(b.clone()))),
                // A folder may hold other things as well, such as a licence.
                Err(_) if entry.depth() > 0 => eprintln!("skipping {}", path.display()),
                Err(error) => return Err(error.context(context())),
            }
        }
    }
    ensure!(!blocks.is_empty(), "the sources hold no block");
    fastrand::Rng::with_seed(seed).shuffle(&mut blocks);
    Ok(blocks)
}

/// One input in which the blocks are regions, named `b<first>` and up.
pub fn as_regions(blocks: &[Block], first: usize) -> String {
    let region = |(number, block)| format!("# LLVM-MCA-BEGIN b{number}\n{block}# LLVM-MCA-END\n");
    (first..).zip(blocks).map(region).collect()
}

fn from_bhive(path: &Path) -> Result<Vec<Block>> {
    let rows = mcacheck::corpus::read(&[path.into()], &Target::new("x86_64", "skylake", "")?)?;
    Ok(rows.iter().map(|row| row.lines.join("\n") + "\n").collect())
}

fn from_binary(path: &Path) -> Result<Vec<Block>> {
    let arguments = ["-d", "--no-show-raw-insn", "--no-leading-addr", &path.to_string_lossy()];
    let listing = Tool::llvm("llvm-objdump")?.run(&arguments.map(String::from), "")?;
    Ok(split_listing(&listing.map_err(|error| anyhow!(error))?))
}

/// A block ends after a branch, and before a symbol or anything that is no instruction.
fn split_listing(listing: &str) -> Vec<Block> {
    let mut blocks = Vec::new();
    let mut block = Vec::new();
    for line in listing.lines().chain([""]) {
        let text = line.trim();
        let is_instruction = line.starts_with([' ', '\t']) && text.starts_with(char::is_alphabetic);
        let mut ends = !is_instruction;
        if is_instruction {
            let (instruction, has_target) = without_addresses(text);
            let starts = |prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));
            ends = has_target && !starts(&["adr", "ld"]) || starts(&["ret", "jmp", "jr\t", "br\t"]);
            block.push(instruction + "\n");
        }
        if !block.is_empty() && (ends || block.len() == MAX_BLOCK_LENGTH) {
            blocks.push(block.drain(..).collect());
        }
    }
    blocks
}

/// Drops `<symbol+offset>`, and puts a label for the address before it. Says if there was one.
fn without_addresses(text: &str) -> (String, bool) {
    let Some((text, _)) = text.split_once(" <") else { return (text.into(), false) };
    if let Some((instruction, _comment)) = text.split_once(" # ") {
        return (instruction.trim_end().into(), false);
    }
    match text.rsplit_once("0x") {
        Some((head, digits)) if digits.bytes().all(|digit| digit.is_ascii_hexdigit()) => {
            (format!("{head}.L{digits}"), true)
        }
        _ => (text.into(), true),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_splits_at_branches_and_symbols() {
        let listing = "Disassembly of section .text:\n\n<f>:\n \
            \tleaq\t0x10(%rip), %rax   # 0x2000 <table>\n \tjne\t0x1f0 <f+0x10>\n \tnop\n\n<g>:\n \
            \tadrp\tx0, 0x3000 <data>\n \t<unknown>\n \tret\n";
        let expected =
            ["leaq\t0x10(%rip), %rax\njne\t.L1f0\n", "nop\n", "adrp\tx0, .L3000\n", "ret\n"];
        assert_eq!(split_listing(listing), expected);
    }
}
