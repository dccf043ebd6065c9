#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Builds clsweep-host and csr_gen for an Arm board, on Debian, and installs them where --via and
# bundles find them. Further arguments name packages to unpack for the board, for tests under QEMU.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

case ${1:-} in
  aarch64) debian=arm64 triplet=aarch64-linux-gnu loader=ld-linux-aarch64.so.1 ;;
  armv7l) debian=armhf triplet=arm-linux-gnueabihf loader=ld-linux-armhf.so.3 ;;
  *)
    echo "usage: $0 aarch64|armv7l [PACKAGE ...]" >&2
    exit 2
    ;;
esac
prefix=${XDG_DATA_HOME:-$HOME/.local/share}/clsweep/hosts/$1
root=$prefix/root
build=build/$1
shift

if ! command -v "$triplet-g++" >/dev/null; then
  as_root=()
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "g++-$triplet" >/dev/null
fi

# The board's packages are only unpacked, so this machine's own stay as they are.
packages=(
  libarchive-dev libbz2-dev liblz4-dev liblzma-dev libzstd-dev libacl1-dev nettle-dev zlib1g-dev
  libcli11-dev libfast-float-dev libfmt-dev libxxhash-dev nlohmann-json3-dev
  ocl-icd-opencl-dev opencl-clhpp-headers "$@"
)
stamp=$root/unpacked-$(echo "${packages[*]}" | cksum | cut -d' ' -f1)
if [[ ! -e $stamp ]]; then
  echo "Unpacking the libraries for $debian into $root" >&2
  state=$(mktemp -d)
  trap 'rm -rf "$state"' EXIT
  mkdir -p "$state"/{lists,archives}/partial "$root"
  apt=(
    apt-get -qq -o "APT::Architecture=$debian" -o "APT::Architectures=$debian" -o "Dir::State=$state"
    -o Dir::State::status=/dev/null -o "Dir::Cache=$state" -o "APT::Sandbox::User=$(id -un)"
  )
  "${apt[@]}" update
  "${apt[@]}" install -y --download-only --no-install-recommends "${packages[@]}" >/dev/null
  for package in "$state"/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  # An absolute link would lead to this machine's libraries.
  find "$root" -type l -lname '/*' -execdir sh -c 'ln -sfn "$1$(readlink "$2")" "$2"' - "$root" {} \;
  touch "$stamp"
fi

launcher=
if command -v ccache >/dev/null; then launcher="env;CCACHE_BASEDIR=$PWD;ccache"; fi
cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCLSWEEP_FOR_A_BOARD=ON \
  -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_CXX_COMPILER="$triplet-g++" -DCMAKE_SYSROOT="$root" \
  -DCMAKE_LIBRARY_ARCHITECTURE="$triplet" -DCMAKE_FIND_ROOT_PATH_MODE_{LIBRARY,INCLUDE,PACKAGE}=ONLY \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" >/dev/null
cmake --build "$build" --parallel "$(nproc)" --target clsweep-host csr_gen >&2

# A board uses these copies only if it lacks a loader for OpenCL, or if its C library is too old.
install -D -s --strip-program="$triplet-strip" -t "$prefix/libexec" "$build"/bin/{clsweep-host,csr_gen}
install -D "$root/lib/$triplet/$loader" "$prefix/lib/ld.so"
install -t "$prefix/lib" "$root/lib/$triplet"/lib{c,m}.so.6 "$root/usr/lib/$triplet/libOpenCL.so.1"
echo "$prefix/libexec/clsweep-host"
