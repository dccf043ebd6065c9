#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Runs the formatters' checks and the linters, after `scripts/setup.sh --dev`.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
export PATH="$PWD/.venv/bin:$PATH"

files() { git ls-files -z --cached --others --exclude-standard "$@"; }

ruff format --check .
ruff check .
mypy
PYTHONPATH=scripts lint-imports --no-cache
files '*.sh' .ci/run | xargs -0 shellcheck
files '*.cpp' '*.hpp' '*.h' | xargs -0 clang-format --dry-run --Werror
# The sources are checked in the units in which they are compiled. The fuzzers and the doubles are
# not part of this build, so they need to be told where the headers are.
cuda=$(dirname "$(dirname "$(readlink -f "$(command -v nvcc || echo /usr/local/cuda/bin/nvcc)")")")
{
  sed -n 's/^ *"file": "\(.*\)",\?$/\1/p' build/compile_commands.json | tr '\n' '\0'
  files 'tests/fuzz/*.cpp' 'tests/doubles/*.cpp' ':!tests/doubles/ptx' ':!tests/doubles/cuda'
  [[ ! -e $cuda/include/cusparse.h ]] || files 'tests/doubles/cuda/*.cpp'
} | xargs -0 -n 1 -P "$(nproc)" clang-tidy -p build --quiet --config-file=.clang-tidy \
  --extra-arg="-idirafter$PWD/host" --extra-arg="-idirafter$cuda/include" 2>&1 |
  sed '/ warnings\? generated\.$/d'
