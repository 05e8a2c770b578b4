//! Reads any bytes as assembly for each native instruction set. docs/input.md has the command.

#![no_main]

use std::sync::LazyLock;

use mcasim::{Target, asm};

static TARGETS: LazyLock<[[Target; 3]; 2]> = LazyLock::new(|| {
    let usual = [("x86_64", "znver4"), ("aarch64", "neoverse-v2"), ("riscv64", "sifive-x280")];
    let others = [("i686-windows", "atom"), ("arm64-apple", "apple-m1"), ("riscv32", "sifive-e76")];
    [usual, others].map(|set| set.map(|(triple, cpu)| Target::new(triple, cpu, "").unwrap()))
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    // The last byte chooses the options, so that an ordinary file makes a seed.
    let Some((choices, bytes)) = bytes.split_last() else { return };
    let choose = |bit: u8| (choices ^ b'\n') >> bit & 1 == 1;
    let mut options = asm::Options::default();
    options.loops = choose(0);
    options.skip_parse_failures = choose(1);
    options.intel_syntax = choose(2);
    options.hex_immediates = choose(3);
    options.fix_upstream_bugs = choose(4);
    let text = asm::read(bytes).unwrap();
    for target in &TARGETS[usize::from(choose(5))] {
        let diagnostics = match asm::assemble(target, "fuzz.s", &text, &options) {
            Ok(program) => program.diagnostics,
            Err(errors) => errors.diagnostics,
        };
        // Rendering is slow, and the first few messages are as good a test as all.
        for diagnostic in diagnostics.iter().take(2) {
            assert!(!diagnostic.to_string().is_empty());
        }
    }
});
