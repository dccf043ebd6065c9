#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Sets up and runs the tests. Other flags go to pytest.
#   --quick   leaves out the slow ones
#   --all     first installs every optional part of setup.sh whose tests are otherwise skipped
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

parts=(--dev)
case ${1:-} in
  --quick) set -- -m "not slow" "${@:2}" ;;
  --all)
    parts+=(--slurm --fpga-emulator --current-pocl --gpu-compilers --boards)
    shift
    ;;
esac
scripts/setup.sh "${parts[@]}"

export PATH="$PWD/.venv/bin:$PATH"
ctest --test-dir build --output-on-failure
# A test often waits for a server or a time limit, so there is one process more than there are cores.
pytest --numprocesses $(($(nproc) + 1)) --maxprocesses 4 --dist loadfile "$@"
