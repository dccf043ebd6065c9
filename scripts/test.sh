#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Sets up and runs every test. --quick leaves out the slow ones; other flags go to pytest.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scripts/setup.sh --dev

if [[ ${1:-} == --quick ]]; then
  set -- -m "not slow" "${@:2}"
fi
export PATH="$PWD/.venv/bin:$PATH"
ctest --test-dir build --output-on-failure
pytest "$@"
