#!/usr/bin/env bash
# Runs cargo-mutants on the retire control unit, the resource manager and the scheduler.
# Arguments go to cargo-mutants. The mutants that no test caught are left in mutants.out/missed.txt.
set -euo pipefail
cd "$(dirname "$0")/.."

# A mutant that never ends may also never stop allocating.
ulimit -v $((8 * 1024 * 1024))

# Statuses 2 and 3 stand for missed mutants and timeouts, which are results.
mutants() {
  cargo mutants --package mcasim --baseline skip "$@" || (($? == 2 || $? == 3))
}

unit_tests=(--lib -- engine::)
harness_tests=(--test harness -- --skip upstream:: --skip commands::)
cargo test --package mcasim "${unit_tests[@]}"
cargo test --package mcacheck "${harness_tests[@]}"

# The unit tests are much quicker to build and run, so only their survivors meet the cases and properties.
mutants "$@" --timeout 10 --cargo-arg=--lib -- -- engine::
mutants "$@" --timeout 60 --iterate --test-package mcacheck --cargo-arg=--test=harness \
  -- -- --skip upstream:: --skip commands::
