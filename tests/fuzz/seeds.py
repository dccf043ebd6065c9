# SPDX-License-Identifier: BSD-3-Clause
"""Writes small valid files for the fuzzers to start from: seeds.py FOLDER -> FOLDER/TARGET/."""

import bz2
import gzip
import io
import lzma
import struct
import sys
import tarfile
import zipfile
from pathlib import Path

MARKET = [
    "%%MatrixMarket matrix " + rest
    for rest in (
        "coordinate real general\n% note\n3 4 4\n1 1 .5\n3 4 -2e3\n\n1 1 1D-2\n2 2 +3e38 % x\n",
        "coordinate integer symmetric\r\n3 3 3\r\n2 1 7\r\n1 3 1e+05\r\n3 3 -4",
        "coordinate pattern skew-symmetric\n4 4 2\n2 1\n4 3\n",
        "coordinate pattern general\n1 999 70\n" + "".join(f"1 {999 - k}\n" for k in range(70)),
        "array real general\n2 2\n1\n2\n3\n1.5-100\n",
        "array real skew-symmetric\n3 3\n1\n2\n3\n",
    )
] + ["%%MatrixMarket vector coordinate real general\n% 9 9\n4 2\n1 1.5\n4 2\n"]
OPENDWARFS = "2\n\n2 3 3 500000 50.0 1.5 0.5\n0 2 3\n2 0 1\n0.5 -1.5 2e3\n\n0 0 0 0 nan 0 0 0\n"
BOEING = [
    "title\n" + rest
    for rest in (
        "3 1 1 1\nrua 3 2 3 0\n(3I1) (3I2) (1P,3D8.1)\n134\n 1 3 2\n 1.0D+00-2.0E 01     3.5\n",
        "3 1 1 1 1\nRZA 2 2 1\n(3I2) (2(1X,I2)) (2F4.1)\nF 1\n 1 2 2\n  2\n  15\n 1.0 2.0\n",
        "2 1 1 0\npsa 3 3 3 0\n(9I3) (9I3)\n1 3 4 4\n1 3 2\n",
        "3 1 1 1\nise 3 2 4 6\n(3I2) (4I2) (6I2)\n 1 3 5\n 1 2 3 2\n 1 2 3 4 5 6\n",
    )
]
SMTX = "3, 4, 3\n0 2 2 3 \n3 0 1 \n"
EDGES = "# Directed graph\n# FromNodeId\tToNodeId\n0\t1\n4\t4\n"


def npy(numpy_type, shape, data, fortran_order=False):
    header = repr({"descr": numpy_type, "fortran_order": fortran_order, "shape": shape}).encode()
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(header)) + header + data


def vector(*values):
    return npy("|i1", (len(values),), bytes(values))


def sparse_members(layout, **indices):
    members = {"format": npy("|S3", (), layout), "shape": vector(2, 2), "data": vector(5, 6, 7)}
    return {f"{name}.npy": content for name, content in (members | indices).items()}


def zip_of(members, compression):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


def tar_of(name, content):
    entry = tarfile.TarInfo(name)
    entry.size = len(content)
    return entry.tobuf() + content + bytes(-len(content) % 512 + 1024)


def containers():
    text = MARKET[0].encode()
    for name in ("m/m.mtx", "other.txt"):
        yield from (tar_of(name, text), gzip.compress(tar_of(name, text)))
    for other in (*BOEING, SMTX, EDGES, OPENDWARFS):
        yield other.encode()
    yield tar_of("m/m.rb", BOEING[0].encode())
    yield from (gzip.compress(text), bz2.compress(text), lzma.compress(text))
    for members in (
        sparse_members(b"csr", indptr=vector(0, 2, 3), indices=vector(1, 0, 1)),
        sparse_members(b"csc", indptr=vector(0, 2, 3), indices=vector(1, 1, 0)),
        sparse_members(b"coo", row=vector(0, 1, 1), col=vector(1, 0, 0)),
        sparse_members(b"coo", coords=npy("|i1", (2, 3), bytes([0, 1, 1, 1, 0, 1]))),
    ):
        yield from (zip_of(members, zipfile.ZIP_STORED), zip_of(members, zipfile.ZIP_DEFLATED))
        yield b"<|>".join(name.encode() + b"<|>" + content for name, content in members.items())


def main(folder):
    encodings = ("utf-8", "utf-8-sig", "utf-16", "utf-32")
    types = ("|b1", "|u1", ">i2", "<u4", "<i8", "<f2", ">f4", "<f8", "<f16")
    seeds = {
        "matrix_market_fuzz": [text.encode(name) for text in MARKET for name in encodings],
        "opendwarfs_fuzz": [OPENDWARFS.encode(name) for name in encodings],
        "rutherford_boeing_fuzz": [text.encode() for text in BOEING],
        "smtx_fuzz": [SMTX.encode(name) for name in encodings],
        "npy_fuzz": [
            npy(name, (2, 3), bytes(6 * int(name[2:])), order)
            for name in types
            for order in (False, True)
        ],
        "containers_fuzz": containers(),
    }
    for target, contents in seeds.items():
        (folder / target).mkdir(parents=True, exist_ok=True)
        for number, content in enumerate(contents):
            (folder / target / f"seed-{number}").write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
