#!/bin/bash
# scripts/fuzz.sh TARGET SECONDS: one run of libFuzzer, which goes on from the last. `make fuzz` builds it first.
set -euo pipefail
target=$1 seconds=$2
work=build/fuzz/$target
seeds=
[ -d "$work/corpus" ] || seeds=$work/corpus
mkdir -p "$work/corpus"

# The words of the field tables, which the fuzzer would be slow to spell.
grep -oE '`[a-z_]+`' docs/reference.md | sort -u | tr '`' '"' > "$work/words"

TIMEFORMAT="$target: %0R s, of which %0U + %0S on the CPU"
status=0
time env MOTE_FUZZ="$target" ${seeds:+MOTE_FUZZ_SEEDS="$seeds"} nice -n 15 build/fuzz/fuzzer "$work/corpus" \
    -max_total_time="$seconds" -max_len=16384 -timeout=300 -dict="$work/words" -print_final_stats=1 \
    -artifact_prefix="$work/" > "$work/log" 2>&1 || status=$?
if [ $status != 0 ]; then
    tail -n 60 "$work/log"
    echo "$target: failed; see $work/log" >&2
    exit $status
fi
echo "$target: $(sed -n 's/^stat::number_of_executed_units: *//p' "$work/log") inputs, and nothing found"
