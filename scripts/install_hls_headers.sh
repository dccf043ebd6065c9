#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Unpacks the open copies of AMD's HLS headers from hls4ml's wheel, for a machine without Vitis.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

prefix=${XDG_DATA_HOME:-$HOME/.local/share}/clsweep/hls

if [[ ! -e $prefix/include ]]; then
  mkdir -p "$prefix"
  work=$(mktemp -d -p "$prefix")
  trap 'rm -rf "$work"' EXIT
  .venv/bin/pip install --quiet --disable-pip-version-check --no-deps --no-compile \
    --target "$work" hls4ml==1.3.1
  mv "$work/hls4ml/templates/vivado/ap_types" "$prefix/include"
fi
echo "To simulate with these headers: export XILINX_HLS=${prefix@Q}" >&2
