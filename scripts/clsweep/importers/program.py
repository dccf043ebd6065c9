# SPDX-License-Identifier: BSD-3-Clause
"""clsweep-import, which host/sparse/importer.cpp starts."""

import argparse
import io
import resource
import sys
import warnings
from pathlib import Path

import scipy.sparse

from clsweep.importers.edge_list import read_edge_list
from clsweep.importers.matlab import read_matlab
from clsweep.support.errors import RefusalError


def _limit_memory(free_bytes: int) -> None:
    """With a limit, too large a matrix raises MemoryError before the kernel kills a process."""
    used_bytes = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if soft == resource.RLIM_INFINITY or used_bytes + free_bytes < soft:
        resource.setrlimit(resource.RLIMIT_AS, (min(used_bytes + free_bytes, sys.maxsize), hard))


def main() -> int:
    parser = argparse.ArgumentParser(
        description="Turns the file on standard input into a .npz on standard output. "
        "clsweep starts this program; to convert a file, use clsweep convert."
    )
    parser.add_argument("format", choices=["matlab", "edges"])
    parser.add_argument("--name", required=True, help="what messages call the file")
    parser.add_argument("--memory", required=True, type=int, help="the free memory in bytes")
    parser.add_argument("--variable", default="", help="the MATLAB variable to prefer")
    parser.add_argument("--columns", default="", metavar="SOURCE,TARGET[,WEIGHT]")
    parser.add_argument("--undirected", action="store_true")
    flags = parser.parse_args()
    warnings.simplefilter("ignore")  # The host shows every line of standard error as a note.
    _limit_memory(flags.memory)
    try:
        if flags.format == "matlab":
            matrix = read_matlab(sys.stdin.buffer, flags.name, flags.variable)
        else:
            # Labels and comments may be in any code page, and only the numbers matter.
            text = io.TextIOWrapper(sys.stdin.buffer, "utf-8", errors="replace")
            matrix = read_edge_list(text, flags.name, flags.columns, flags.undirected)
        scipy.sparse.save_npz(sys.stdout.buffer, matrix, compressed=False)
        return 0
    except RefusalError as refusal:
        message = str(refusal)
    except MemoryError:
        expected = f"one that fits in the free {flags.memory / 1e9:.2g} GB"
        message = f"{flags.name}: found a matrix that exhausts the memory, expected {expected}"
    except OSError as error:
        message = f"{flags.name}: {error.strerror} (set TMPDIR to a folder with room)"
    print(message, file=sys.stderr)
    return 2
