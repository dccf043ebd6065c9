# SPDX-License-Identifier: BSD-3-Clause
"""Prints the assembly that ROCm's compiler library makes of OpenCL C.

    python comgr.py LIBRARY SOURCE PROCESSOR[,PROCESSOR...] [OPTION...]

It is a program of its own, since the library brings another libstdc++ than NumPy has loaded. The
constants are those of amd_comgr.h.
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_size_t, c_uint64
from pathlib import Path

SOURCE, LOG = 0x1, 0x5
OPENCL_1_2 = 0x1
COMPILE_WITH_DEVICE_LIBRARIES, GENERATE_ASSEMBLY = 0xF, 0x7


class Comgr:
    def __init__(self, library: str) -> None:
        self._library = ctypes.CDLL(library)

    def _call(self, name: str, *arguments: object) -> None:
        if status := getattr(self._library, f"amd_comgr_{name}")(*arguments):
            sys.exit(f"amd_comgr_{name} returned {status}")

    def _made_by(self, name: str, *arguments: object) -> c_uint64:
        handle = c_uint64()
        self._call(name, *arguments, byref(handle))
        return handle

    def source_set(self, text: bytes) -> c_uint64:
        data, files = self._made_by("create_data", SOURCE), self._made_by("create_data_set")
        self._call("set_data", data, c_size_t(len(text)), text)
        self._call("set_data_name", data, b"kernel.cl")
        self._call("data_set_add", files, data)
        return files

    def text_in(self, files: c_uint64, kind: int) -> str:
        data, size = self._made_by("action_data_get_data", files, kind, c_size_t(0)), c_size_t()
        self._call("get_data", data, byref(size), None)
        text = ctypes.create_string_buffer(size.value)
        self._call("get_data", data, byref(size), text)
        return text.raw.decode()

    def apply(self, action: int, files: c_uint64, processor: str, options: list[str]) -> c_uint64:
        info, made = self._made_by("create_action_info"), self._made_by("create_data_set")
        words = (c_char_p * len(options))(*map(str.encode, options))
        self._call("action_info_set_language", info, OPENCL_1_2)
        self._call("action_info_set_isa_name", info, f"amdgcn-amd-amdhsa--{processor}".encode())
        self._call("action_info_set_option_list", info, words, c_size_t(len(options)))
        self._call("action_info_set_logging", info, True)
        if self._library.amd_comgr_do_action(action, info, files, made):
            sys.exit(self.text_in(made, LOG))
        return made


def main(library: str, source: str, processors: str, *options: str) -> None:
    comgr = Comgr(library)
    text = comgr.source_set(Path(source).read_bytes())
    for processor in processors.split(","):
        bitcode = comgr.apply(COMPILE_WITH_DEVICE_LIBRARIES, text, processor, ["-O3", *options])
        assembly = comgr.apply(GENERATE_ASSEMBLY, bitcode, processor, ["-O3"])
        print(comgr.text_in(assembly, SOURCE))


if __name__ == "__main__":
    main(*sys.argv[1:])
