#!/usr/bin/env bash
# conformance/fuzz.sh TARGET [SECONDS [LIBFUZZER-OPTION...]]   fuzzes one target, for ten minutes by default
# conformance/fuzz.sh TARGET FILE...                           checks saved inputs again
#
# The targets are artifact, profile, pattern, json, date, javascript and typescript. The build, the corpus
# and any input that fails are kept in target/fuzz. It needs a C++ compiler, for libFuzzer.
set -euo pipefail

# As RUSTC_WRAPPER, this adds coverage to our own crates and the parser of source maps.
if [[ -v FUZZ_WRAPS_RUSTC ]]; then
  case " $* " in
    *" --crate-name seawall_conformance "*) ;;
    *" --crate-name seawall"* | *" --crate-name oxc_sourcemap "*)
      set -- "$@" -Cpasses=sancov-module \
        -Cllvm-args=-sanitizer-coverage-{level=3,inline-8bit-counters,pc-table,trace-compares}
      ;;
  esac
  exec "$@"
fi

export FUZZ_TARGET=${1:?name a target}
shift
root=$(cd "$(dirname "$0")/.." && pwd)
work=$root/target/fuzz

FUZZ_WRAPS_RUSTC=1 RUSTC_WRAPPER=$root/conformance/fuzz.sh CARGO_INCREMENTAL=0 \
  cargo build --manifest-path "$root/Cargo.toml" --target-dir "$work" \
  --features seawall-conformance/fuzz --example fuzz

if [[ -f ${1:-} ]]; then
  exec "$work/debug/examples/fuzz" "$@"
fi

export FUZZ_SEEDS=$work/corpus/$FUZZ_TARGET
mkdir -p "$FUZZ_SEEDS"
time "$work/debug/examples/fuzz" "$FUZZ_SEEDS" -max_total_time="${1:-600}" -max_len=8192 -timeout=60 \
  -entropic_scale_per_exec_time=1 -print_final_stats=1 -artifact_prefix="$work/$FUZZ_TARGET-" "${@:2}"
