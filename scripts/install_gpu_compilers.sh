#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Installs AMD's and Intel's GPU compilers outside the checkout, for the tests of GPU code. ocloc
# also needs the packages that `scripts/setup.sh --gpu-compilers` installs.
set -euo pipefail

prefix=${CLSWEEP_GPU_COMPILERS:-${XDG_DATA_HOME:-$HOME/.local/share}/clsweep/gpu-compilers}

if [[ ! -e $prefix/rocm/lib/libamd_comgr.so ]]; then
  if ! installer=$(command -v micromamba || command -v mamba || command -v conda); then
    echo "error: found no micromamba, mamba or conda, one of which must install ROCm's compiler" >&2
    exit 2
  fi
  echo "Installing ROCm's compiler into $prefix" >&2
  "$installer" create --quiet --yes --prefix "$prefix/rocm" --override-channels \
    --channel conda-forge rocm-comgr=6.3.3 >&2
fi

# The package is only unpacked, since installing it would add a driver to every OpenCL program.
if [[ ! -e $prefix/intel/usr/bin/ocloc ]]; then
  echo "Unpacking Intel's ocloc into $prefix" >&2
  download=$(mktemp -d)
  trap 'rm -r "$download"' EXIT
  (cd "$download" && apt-get download -qq -o APT::Sandbox::User="$(id -un)" intel-opencl-icd)
  dpkg-deb --extract "$download"/*.deb "$prefix/intel"
fi
