//! Shortens the start of the `mcasim` command, which is most of a run on one small block.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let is_static = env::var("CARGO_CFG_TARGET_FEATURE").is_ok_and(|it| it.contains("crt-static"));
    if env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") && !is_static {
        // At a fixed address, the loader has no pointers to patch in 50 pages of tables.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the unwinder built in, it has no libgcc_s to load.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
