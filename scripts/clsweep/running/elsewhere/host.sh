#!/bin/sh
# SPDX-License-Identifier: BSD-3-Clause
# Starts the program of this script's name. The machine's own libraries come first, since its
# OpenCL driver was built for them. Only if they are too old do those of the bundle replace them all.
case $0 in */*) bin=${0%/*} ;; *) bin=. ;; esac
top=$(CDPATH='' cd -- "$bin/.." && pwd) || exit 2
host=$top/libexec/${0##*/}

if [ "$CLSWEEP_LAUNCHER" != "$top/bin/clsweep-host" ]; then # Its workers start here too.
  export CLSWEEP_LAUNCHER="$top/bin/clsweep-host"
  path=$LD_LIBRARY_PATH
  for folder in /usr/local/lib /lib/*-linux-gnu* /usr/lib/*-linux-gnu* /lib64 /usr/lib64 /lib /usr/lib; do
    path=${path:+$path:}$folder
  done
  if failure=$(LD_BIND_NOW=1 LD_LIBRARY_PATH=$path:$top/lib "$host" --version 2>&1); then
    export LD_LIBRARY_PATH="$path:$top/lib" CLSWEEP_LIBRARIES=machine
  else
    echo "note: using the bundle's own libraries, since with the machine's: $failure" >&2
    export CLSWEEP_LIBRARIES=bundle
  fi
fi

if [ "$CLSWEEP_LIBRARIES" = machine ]; then
  exec "$host" "$@"
fi
exec "$top/lib/ld.so" --library-path "$top/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}" "$host" "$@"
