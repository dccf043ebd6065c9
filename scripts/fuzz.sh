#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
set -euo pipefail

usage="usage: scripts/fuzz.sh SECONDS [TARGET...]

Builds the libFuzzer targets of tests/fuzz with Clang and runs each, or those named (npy_fuzz),
for SECONDS. The build, the corpora and any failing input stay in \$CLSWEEP_FUZZ_DIR, by default
build/fuzz. The exit status is 1 if a target found a fault."

if [[ ${1:-} == -h || ${1:-} == --help ]]; then
  echo "$usage"
  exit 0
elif [[ ! ${1:-} =~ ^[1-9][0-9]*$ ]]; then
  echo "$usage" >&2
  exit 2
fi
seconds=$1
shift

root=$(cd "$(dirname "$0")/.." && pwd)
build=${CLSWEEP_FUZZ_DIR:-$root/build/fuzz}
targets=("$@")
if ((${#targets[@]} == 0)); then
  for source in "$root"/tests/fuzz/*_fuzz.cpp; do
    targets+=("$(basename "$source" .cpp)")
  done
fi

cmake -S "$root" -B "$build" -DCLSWEEP_FUZZ=ON -DCMAKE_CXX_COMPILER=clang++ >/dev/null
cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "${targets[@]}"
python3 "$root/tests/fuzz/seeds.py" "$build/corpus"

status=0
for target in "${targets[@]}"; do
  echo "Fuzzing $target for $seconds s"
  mkdir -p "$build/corpus/$target"
  # The readers' notes are silenced. libFuzzer and the sanitizers still report.
  "$build/bin/$target" "$build/corpus/$target" -max_total_time="$seconds" -max_len=4096 \
    -timeout=30 -close_fd_mask=2 -print_final_stats=1 -artifact_prefix="$build/$target-" || status=1
done
exit $status
