# SPDX-License-Identifier: BSD-3-Clause
"""Reads an edge list as an adjacency matrix, whose indices are the nodes' ids."""

import bisect
import contextlib
import re
import sys
from collections.abc import Iterator
from typing import Any, TextIO

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array

from clsweep.importers.edge_columns import Columns
from clsweep.importers.edge_header import SIZE_LINE, Comments, Layout, cells_of, layout_of
from clsweep.importers.matrices import INDEX_LIMIT, MAX_INDEX, joined
from clsweep.support.errors import RefusalError

_EDGE = np.dtype([("source", "i4"), ("target", "i4"), ("weight", "f8"), ("undirected", "?")])
_BATCH_BYTES = 1 << 18
# Excel may name the delimiter, and saves an empty row as delimiters. DOS ends a file with Ctrl-Z.
_NO_EDGE = re.compile(r'\s*[#%]|sep=.$|[\s,;"\x1a]*$')
# A comment may follow an edge only where blanks separate the columns, as labels may hold a #.
_LAST_COMMENT = re.compile(r'^([^,;|"{#%]*)(?: [#%]|\t[#%] ).*')


def _filled(lines: list[str], first_number: int) -> dict[int, str]:
    """The lines that hold more than a comment, by their numbers."""
    numbered = enumerate(lines, first_number)
    return {number: line for number, line in numbered if not _NO_EDGE.match(line)}


def _with_weights(lines: list[str], key: str) -> Iterator[str]:
    """Puts the weight in place of each dictionary of NetworkX, for which a missing weight is 1."""
    attribute = re.compile(rf"""['"]{re.escape(key)}['"]: ?(?:np\.\w+\()?([^,)}}]*)""")
    for line in lines:
        ends, brace, attributes = line.partition("{")
        found = attribute.search(attributes)
        yield ends + (found[1] if found else "1") if brace else line


def _with_either_mark(cell: str, layout: Layout) -> float:
    layout.decimal_marks.update(mark for mark in ".," if mark in cell)
    return float(cell.replace(",", "."))


def _parse(lines: list[str], layout: Layout) -> NDArray[Any]:
    """Raises ValueError unless each line is a sound edge."""
    columns, types = layout.columns, ["U1"] * layout.count
    converters: dict[int | str, Any] = {}
    types[columns.source] = types[columns.target] = "f8"  # R writes the id 100000 as 1e+05.
    if columns.weight is not None:
        types[columns.weight] = "f8"
        if layout.delimiter == ";":  # R's write.csv2 and spreadsheets then use decimal commas.
            converters[columns.weight] = lambda cell: _with_either_mark(cell, layout)
    if (type_column := layout.type_column) is not None:
        types[type_column] = "?"
        converters[type_column] = lambda cell: cell.strip().lower() in ("undirected", "mutual")
    table = np.loadtxt(
        _with_weights(lines, layout.attribute) if layout.attribute else lines,
        ",".join(types),
        comments=None,
        delimiter=layout.delimiter,
        converters=converters,
        encoding="utf-8",
        quotechar='"',
        ndmin=1,
    )
    edges = np.zeros(len(lines), _EDGE)
    if len(table) != len(lines):
        raise ValueError("a line is blank, or a quote is not closed")
    for end, column in (("source", columns.source), ("target", columns.target)):
        ids = table[f"f{column}"]
        if not np.all((ids >= 0) & (ids < MAX_INDEX) & (ids == np.trunc(ids))):
            raise ValueError("an id is out of range")
        edges[end] = ids
    edges["weight"] = 1 if columns.weight is None else table[f"f{columns.weight}"]
    edges["undirected"] = type_column is not None and table[f"f{type_column}"]
    if not np.isfinite(edges["weight"]).all():
        raise ValueError("a weight is not finite")
    return edges


def _fails(lines: list[str], layout: Layout) -> bool:
    with contextlib.suppress(ValueError):
        _parse(lines, layout)
        return False
    return True


def _fault_in(line: str, layout: Layout) -> str:
    if layout.attribute:
        line = next(_with_weights([line], layout.attribute))
    cells, columns = cells_of(line, layout.delimiter), layout.columns
    if len(cells) != layout.count:
        advice = "" if layout.names else f" ({SIZE_LINE})"
        return f"found {len(cells)} columns, expected {layout.count} as on the first line{advice}"
    for cell in (cells[columns.source], cells[columns.target]):
        if not cell or _fails([f"0;{cell}"], Layout(";", [], 2, Columns(0, 1))):
            limit = "the limit of 32-bit indices; number the nodes from 0"
            return f"found {cell[:48]!r}, expected a node id from 0 to {MAX_INDEX - 1} ({limit})"
    if columns.weight is None or not _fails([line], layout):
        return "found an edge inside quotes, expected the line before to close its quote"
    expected = "a finite weight such as 2 or 0.5 (--columns SOURCE,TARGET leaves it out)"
    return f"found {cells[columns.weight][:48]!r}, expected {expected}"


def _parse_batch(lines: list[str], first_number: int, layout: Layout, file: str) -> NDArray[Any]:
    text = "".join(lines)
    if "#" not in text and "%" not in text and text.strip():
        with contextlib.suppress(ValueError):  # Most batches hold nothing but sound edges.
            return _parse(lines, layout)
    filled = _filled(lines, first_number)
    lines = list(filled.values())
    if layout.delimiter is None:
        lines = [_LAST_COMMENT.sub(r"\1", line) for line in lines]
    with contextlib.suppress(ValueError):
        return _parse(lines, layout) if lines else np.zeros(0, _EDGE)
    bad = bisect.bisect(range(len(lines)), False, key=lambda end: _fails(lines[: end + 1], layout))
    raise RefusalError(f"{file}:{list(filled)[bad]}: {_fault_in(lines[bad], layout)}")


def _require_no_size_line(edges: NDArray[Any], layout: Layout, file: str) -> None:
    """The line "ROWS COLUMNS ENTRIES" or "NODES EDGES" would pass for an edge."""
    (rows, second, third, _), rest = edges[0], edges[1:]
    if layout.count == 2:
        sizes = second == len(rest) and rows >= max(rest["source"].max(), rest["target"].max())
    else:
        bounds = rows >= rest["source"].max() and second >= rest["target"].max()
        in_order = layout.count == 3 and (layout.columns.source, layout.columns.target) == (0, 1)
        sizes = in_order and bounds and third >= 1 and third % 1 == 0
    if sizes:
        raise RefusalError(
            f"{file}: found a first line that looks like a size line, expected an edge (add the "
            "%%MatrixMarket banner or remove that line, or else put '# Directed graph' above it)"
        )


def _adjacency(edges: NDArray[Any], shape: tuple[int, int]) -> coo_array:
    return coo_array((edges["weight"], (edges["source"], edges["target"])), shape)


def _in_both_directions(listed: coo_array, weighted: bool, file: str) -> coo_array:
    """An edge may be listed in one direction or in both, and then counts once."""
    # Both matrices get one symmetric pattern. The imaginary parts count the lines of each edge.
    counted = coo_array((listed.data + 1j, listed.coords), listed.shape)
    forward = joined(counted, 0 * listed.T).tocsr()
    there, back = forward.data, forward.T.tocsr().data
    twice = (there.imag > 0) & (back.imag > 0)
    there, back, matrix = there.real, back.real, forward.tocoo(copy=False)
    for entry in np.flatnonzero(twice & (there != back) & weighted)[:1]:
        found = f"the weight {there[entry]} from node {matrix.row[entry]} to {matrix.col[entry]}"
        expected = "one weight in an undirected graph"
        raise RefusalError(f"{file}: found {found} and {back[entry]} back, expected {expected}")
    values = np.where(twice, np.maximum(there, back), there + back)
    return coo_array((values, matrix.coords), listed.shape)


def _matrix_of(edges: NDArray[Any], comments: Comments, weighted: bool, file: str) -> coo_array:
    rows = max(int(edges["source"].max(initial=-1)) + 1, comments.nodes[0])
    cols = max(int(edges["target"].max(initial=-1)) + 1, comments.nodes[1])
    if (count := max(rows, cols, len(edges), comments.edges or 0)) > MAX_INDEX:
        raise RefusalError(f"{file}: found {count} nodes or edges, expected {INDEX_LIMIT}")
    if len(edges) < (comments.edges or 0):
        found = f"the end of the file after {len(edges)} edges"
        raise RefusalError(f"{file}: found {found}, expected the {comments.edges} that it states")
    if comments.konect == "bip":
        if comments.undirected:
            raise RefusalError(f"{file}: found a bipartite graph, expected no --undirected")
        return _adjacency(edges, (rows, cols))
    shape = (max(rows, cols), max(rows, cols))
    if comments.konect == "sym":  # KONECT lists each edge once, so "2 1" after "1 2" is another.
        mirrored = _adjacency(edges[edges["source"] != edges["target"]], shape).T
        return joined(_adjacency(edges, shape), mirrored)
    undirected = edges["undirected"] | bool(comments.undirected)
    if not undirected.any():
        return _adjacency(edges, shape)
    both_ways = _in_both_directions(_adjacency(edges[undirected], shape), weighted, file)
    return joined(_adjacency(edges[~undirected], shape), both_ways)


def _assumptions(edges: NDArray[Any], layout: Layout, comments: Comments) -> Iterator[str]:
    if comments.undirected is None and not edges["undirected"].any():
        yield "without --undirected, the edges are directed"
    for column in range(layout.count):
        name = repr(layout.names[column][:48]) if any(layout.names[column:][:1]) else column + 1
        if column == layout.columns.weight:
            yield f"column {name} gives the weights"
        elif column not in (layout.columns.source, layout.columns.target, layout.type_column):
            yield f"column {name} is left out"
    # Some undirected files list both directions and count them as one edge.
    if comments.edges and len(edges) > comments.edges * (2 if comments.undirected else 1):
        yield f"its comment states only {comments.edges} edges"


def read_edge_list(
    text: TextIO, file: str, columns: str = "", undirected: bool = False
) -> coo_array:
    """The flags --columns and --undirected are the last arguments. Repeats are not yet summed."""
    comments, sample, number = Comments(), dict[int, str](), 0
    while len(sample) < 2 and (line := text.readline()):
        number += 1
        if not _NO_EDGE.match(line):
            sample[number] = _LAST_COMMENT.sub(r"\1", line)
        elif not sample and line.lstrip().startswith(("#", "%")):
            comments.add(line.strip())
    described = comments.undirected is not None or comments.nodes != (0, 0)
    comments.undirected = undirected or comments.undirected
    if not sample:
        if comments.edges is None:
            raise RefusalError(f"{file}: found only comments, expected a matrix or edges")
        return _matrix_of(np.zeros(0, _EDGE), comments, False, file)
    layout = layout_of(sample, comments, columns, file)
    first_edges = list(sample.items())[layout.has_header :]
    batches = [_parse_batch([line], at, layout, file) for at, line in first_edges]
    while lines := text.readlines(_BATCH_BYTES):
        batches.append(_parse_batch(lines, number + 1, layout, file))
        number += len(lines)
    edges = np.concatenate([np.zeros(0, _EDGE), *batches])
    del batches
    if len(layout.decimal_marks) > 1:
        expected = "one decimal mark, and none between the thousands"
        raise RefusalError(f"{file}: found weights with points and commas, expected {expected}")
    if not described and not layout.names and len(edges) > 1:
        _require_no_size_line(edges, layout, file)
    matrix = _matrix_of(edges, comments, layout.columns.weight is not None, file)
    if assumptions := "; ".join(_assumptions(edges, layout, comments)):
        nodes = f"the nodes 0 to {max(matrix.shape) - 1}"
        print(f"{file}: read as {len(edges)} edges between {nodes}; {assumptions}", file=sys.stderr)
    return matrix
