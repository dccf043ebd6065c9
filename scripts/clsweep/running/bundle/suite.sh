#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Runs a suite into results/, and resumes if started again. Flags such as --device go to the host.
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
here=$(CDPATH='' cd -- "$here" && pwd) || exit 2
export CLSWEEP_CACHE_DIR="${CLSWEEP_CACHE_DIR:-$here/cache}"
export LD_LIBRARY_PATH="${LD_LIBRARY_PATH:+$LD_LIBRARY_PATH:}/usr/local/cuda/lib64"
worst=0

# A container gets NVIDIA's driver without the file that announces it. The loader passes over an
# entry whose library is missing.
if [ -z "$OCL_ICD_VENDORS" ] && ! grep -qs nvidia /etc/OpenCL/vendors/*.icd; then
  export OCL_ICD_VENDORS="$here/vendors/"
  mkdir -p "$OCL_ICD_VENDORS"
  cp /etc/OpenCL/vendors/*.icd "$OCL_ICD_VENDORS" 2>/dev/null
  echo libnvidia-opencl.so.1 >"$OCL_ICD_VENDORS/nvidia.icd"
fi

# A step that fails does not stop the others, unless it was interrupted.
step() {
  "$@"
  status=$?
  [ $status -lt 128 ] || exit $status
  [ $status -le $worst ] || worst=$status
}

# STEPS
step "$here/bin/clsweep-host" merge "$here/results/parts" --out "$here/results"
exit $worst
