#!/usr/bin/env bash
# SPDX-License-Identifier: BSD-3-Clause
# Installs what is missing, builds, and leaves clsweep, clsweep-host and csr_gen in .venv/bin.
#   --dev             also the tests' and linters' tools, and the unit tests
#   --peers           also MKL, IPP, OpenCV and Kernel Tuner, for benchmarks/peers
#   --fpga-emulator   also Intel's FPGA emulator, outside the checkout
#   --current-pocl    also PoCL 7.1, outside the checkout
#   --gpu-compilers   also AMD's and Intel's GPU compilers, outside the checkout
#   --slurm           also Slurm's daemons, for the tests of --executor slurm
#   --boards          also sshd, QEMU, the host for aarch64 and open HLS headers, for their tests.
#                     Debian starts sshd as a service, which the tests do not need.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

packages=(
  cmake g++ libarchive-dev libcli11-dev libfast-float-dev libfmt-dev libxxhash-dev
  ninja-build nlohmann-json3-dev ocl-icd-opencl-dev opencl-clhpp-headers python3-venv zlib1g-dev
)
extras=()
tests=OFF
installers=()
for_arm=false
for option in "$@"; do
  case $option in
    --dev)
      packages+=(
        ccache chromium chromium-driver clang clang-14 clang-tidy fonts-dejavu-core git libclang-rt-dev
        libclblast1 libclc-14 libgtest-dev librsb0 oclgrind pkgconf pocl-opencl-icd shellcheck
      )
      extras+=(dev)
      tests=ON
      ;;
    --peers)
      packages+=(libgtest-dev librsb0)
      extras+=(peers)
      tests=ON
      ;;
    --fpga-emulator) installers+=(scripts/install_emulator.sh) ;;
    --current-pocl) installers+=(scripts/install_pocl.sh) ;;
    --gpu-compilers)
      packages+=(libigc1 libigdfcl1)
      installers+=(scripts/install_gpu_compilers.sh)
      ;;
    --slurm) packages+=(iproute2 munge slurm-client slurmctld slurmd) ;;
    --boards)
      packages+=(g++-aarch64-linux-gnu openssh-client openssh-server qemu-user)
      installers+=(scripts/install_hls_headers.sh)
      for_arm=true
      ;;
    *)
      echo "usage: $0 [--dev] [--peers] [--fpga-emulator] [--current-pocl] [--gpu-compilers] [--slurm] [--boards]" >&2
      exit 2
      ;;
  esac
done
# PoCL makes the CPU a device, for a machine that has no other.
compgen -G '/etc/OpenCL/vendors/*.icd' >/dev/null || packages+=(pocl-opencl-icd)

install_system_packages() {
  if ! command -v dpkg-query >/dev/null; then
    echo "Not Debian or Ubuntu. The build needs the likes of: ${packages[*]}" >&2
    return
  fi
  local missing=() as_root=()
  for package in "${packages[@]}"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  echo "Installing the missing system packages: ${missing[*]}" >&2
  ((EUID == 0)) || as_root=(sudo)
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# The package is installed as a link to the checkout; the binaries are built below.
install_python_package() {
  local list stamp
  list=$(IFS=,; echo "${extras[*]}")
  stamp=".venv/installed-$list-$(cksum <pyproject.toml | cut -d' ' -f1)"
  [[ -e $stamp ]] && return
  echo "Installing the Python package into .venv" >&2
  [[ -x .venv/bin/pip ]] || python3 -m venv .venv
  SKBUILD_WHEEL_CMAKE=false .venv/bin/pip install --quiet --disable-pip-version-check \
    --editable ".${list:+[$list]}"
  touch "$stamp"
}

install_system_packages
# These steps mostly wait for downloads, so they work beside the build.
{
  install_python_package
  # Where Python may not save its bytecode, every command would compile the package again.
  .venv/bin/python -m compileall -q scripts/clsweep
  for installer in "${installers[@]}"; do "$installer"; done
} &
echo "Building clsweep-host and csr_gen" >&2
# With paths relative to the build folder, the wheel's test finds these objects in the cache.
launcher=
if command -v ccache >/dev/null; then launcher="env;CCACHE_BASEDIR=$PWD/build;ccache"; fi
cmake -S . -B build -G Ninja -DCLSWEEP_TESTS="$tests" \
  -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher" --log-level=WARNING >/dev/null
cmake --build build --parallel "$(nproc)" >&2
# A board's host that was built earlier must not fall behind the scripts that drive it.
if $for_arm; then
  scripts/cross_build.sh aarch64 oclgrind >/dev/null
elif [[ -d build/aarch64 ]]; then
  scripts/cross_build.sh aarch64 >/dev/null
fi
if [[ -d build/armv7l ]]; then scripts/cross_build.sh armv7l >/dev/null; fi
wait $!
cmake --install build --prefix .venv >/dev/null
