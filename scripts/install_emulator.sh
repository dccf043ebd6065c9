#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Installs Intel's FPGA emulator from Intel's wheels, and prints the script that activates it. It takes
# 1 GB and has a proprietary licence, so it goes outside the checkout.
set -euo pipefail

prefix=${CLSWEEP_FPGA_EMULATOR:-${XDG_DATA_HOME:-$HOME/.local/share}/clsweep/fpga-emulator}
prefix=$(realpath --canonicalize-missing --no-symlinks "$prefix")
release=2025.0.5 # oneAPI dropped FPGAs in 2025.1.
wheels=$prefix/wheels-$release
library=$wheels/lib/libintelocl_emu.so

if [[ ! -e $wheels/complete || ! -e $library ]]; then
  echo "Installing Intel's FPGA emulator into $prefix" >&2
  python3 -m venv --clear "$wheels"
  "$wheels/bin/python" -m pip install --quiet --disable-pip-version-check --only-binary :all: \
    {intel-opencl-fpga-emu-rt,intel-opencl-rt,intel-cmplr-lib-rt}=="$release" tbb==2022.3.1 >&2
  touch "$wheels/complete"
fi
if [[ -d $prefix/conda-meta ]]; then
  echo "note: the emulator from conda is no longer used; to free its 800 MB," \
    "delete ${prefix@Q} and run this again" >&2
fi

mkdir -p "$prefix/icd"
find /etc/OpenCL/vendors -name '*.icd' -exec cp {} "$prefix/icd" \; 2>/dev/null || true
echo "$library" >"$prefix/icd/intel-fpga-emulator.icd"
cat >"$prefix/activate" <<EOF
# Adds the emulator to the OpenCL devices. The vectorizer of 2023.2 miscompiled local memory.
export OCL_ICD_VENDORS=${prefix@Q}/icd CL_CONFIG_USE_VECTORIZER=False
EOF
echo "To use the FPGA emulator: . ${prefix@Q}/activate" >&2
