#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Verifies and times every design on every case, into results/. It resumes if started again.
# Flags such as --device go to the host; bin/clsweep-host devices lists the devices.
case $0 in */*) here=${0%/*} ;; *) here=. ;; esac
here=$(CDPATH='' cd -- "$here" && pwd) || exit 2
export CLSWEEP_CACHE_DIR="${CLSWEEP_CACHE_DIR:-$here/cache}"

exec "$here/bin/clsweep-host" run "$here/designs" --out "$here/results" \
  "$@"
