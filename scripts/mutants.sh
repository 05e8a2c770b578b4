#!/usr/bin/env bash
# Runs cargo-mutants on the retire control unit, the resource manager and the scheduler.
# Arguments go to cargo-mutants. The mutants that no test caught are left in mutants.out/missed.txt.
set -euo pipefail
cd "$(dirname "$0")/.."

# A mutant that never ends may also never stop allocating.
ulimit -v $((8 * 1024 * 1024))

mutants() {
  # Statuses 2 and 3 stand for missed mutants and timeouts, which are results.
  cargo mutants --package mcasim --baseline skip "$@" || (($? == 2 || $? == 3))
  # A test that hangs has failed, so the next pass need not wait for it again.
  cat mutants.out/timeout.txt >> mutants.out/caught.txt
}

cargo test --package mcasim --lib -- engine::
cargo test --package mcacheck --test harness -- --skip upstream:: --skip commands::

# The quickest tests come first, and only their survivors meet the next.
harness=(--iterate --test-package mcacheck --cargo-arg=--test=harness)
mutants "$@" --timeout 10 --cargo-arg=--lib -- -- engine::
mutants "$@" --timeout 30 "${harness[@]}" -- -- golden::
mutants "$@" --timeout 120 "${harness[@]}" -- -- properties::
