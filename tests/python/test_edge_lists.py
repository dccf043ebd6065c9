# SPDX-License-Identifier: BSD-3-Clause
"""Edge lists as people's programs save them. These tests call the importer in this process."""

import io
import os
from pathlib import Path
from typing import Any

import pandas as pd
import pytest

from clsweep.importers.edge_list import read_edge_list
from clsweep.support.errors import RefusalError

Entries = dict[tuple[int, int], float]

WEIGHTS: Entries = {(0, 2): 1.5, (1, 3): 2, (2, 4): 0.25, (4, 1): 3, (3, 5): 7, (5, 0): 4.5}
ONES: Entries = dict.fromkeys(WEIGHTS, 1)
ROWS = [(*ends, weight) for ends, weight in WEIGHTS.items()]


def entries(text: str, **flags: Any) -> Entries:
    matrix = read_edge_list(io.StringIO(text), "m", **flags)
    matrix.sum_duplicates()
    return {(i, j): value for i, j, value in zip(*matrix.coords, matrix.data, strict=True)}


def refusal(text: str, **flags: Any) -> str:
    with pytest.raises(RefusalError) as raised:
        entries(text, **flags)
    return str(raised.value)


def table(header: str, line: str) -> str:
    """The six edges, each as `line` with its number n, source s, target t and weight w."""
    lines = (line.format(n=n, s=s, t=t, w=w) for n, (s, t, w) in enumerate(ROWS, 1))
    return "\n".join([header, *lines, ""])


def both_ways(listed: Entries) -> Entries:
    return listed | {(target, source): value for (source, target), value in listed.items()}


@pytest.mark.parametrize("index", [False, True])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(
    "names",
    [
        "source,target,weight",
        "Source Node,Target Node,Edge Weight",
        "source_account,target_account,amount",
        "src,dst,travel_time",
        "fromId,toId,bytes",
        "node_1,node_2,w",
        "origin,destination,distance (km)",
        "row,col,value",
        "i,j,v",
        "i,j,x",
        "u,v,cost",
        "userId,movieId,rating",
    ],
)
def test_pandas_columns_are_known_by_their_names(names: str, separator: str, index: bool) -> None:
    frame = pd.DataFrame(ROWS, columns=names.split(","))
    assert entries(frame.to_csv(sep=separator, index=index)) == WEIGHTS
    assert entries(frame.iloc[:, :2].to_csv(sep=separator, index=index)) == ONES


def test_other_forms_of_pandas() -> None:
    frame = pd.DataFrame(ROWS, columns=["source", "target", "weight"])
    for text in (
        frame.iloc[:, ::-1].to_csv(),
        frame.astype(float).to_csv(quoting=1),
        frame.to_csv(sep=";", decimal=","),
        frame.to_string(index=False),
        frame.reset_index().to_csv(),
        pd.read_csv(io.StringIO(frame.to_csv())).to_csv(),
        frame.assign(label='Zoë, "#1" at 5%', when=pd.Timestamp(0), source_type="a").to_csv(),
    ):
        assert entries(text) == WEIGHTS, text
    unnamed = pd.DataFrame(ROWS)
    assert entries(unnamed[[0, 1]].to_csv()) == ONES
    assert entries(unnamed.to_csv(), columns="2,3,4") == WEIGHTS


@pytest.mark.parametrize("delimiter", " ,\t")
def test_networkx_files(delimiter: str) -> None:
    networkx = pytest.importorskip("networkx")

    def written(graph: Any, **options: Any) -> str:
        return "\n".join(networkx.generate_edgelist(graph, delimiter, **options))

    graph = networkx.DiGraph()
    for source, target, weight in ROWS:
        graph.add_edge(source, target, color="dark red, #1", weight=weight, length=1)
    assert entries(written(graph)) == WEIGHTS
    assert entries(written(graph), columns="1,2,length") == ONES
    assert entries(written(graph, data=False)) == ONES
    assert entries(written(graph, data=["weight"]), columns="1,2,3") == WEIGHTS
    assert entries(written(networkx.Graph(list(ONES))), undirected=True) == both_ways(ONES)
    assert entries(networkx.to_pandas_edgelist(graph).to_csv()) == WEIGHTS
    keyed = networkx.to_pandas_edgelist(networkx.MultiDiGraph(list(ONES)), edge_key="key")
    assert entries(keyed.to_csv(index=False)) == ONES


@pytest.mark.parametrize(
    ("header", "line", "expected"),
    [
        ("", "{s} {t} {{}}", ONES),  # NetworkX
        ("", "{s} {t} {{'weight': np.float64({w})}}", WEIGHTS),
        ("", "{s} {t}", ONES),  # igraph
        ("edge ID,source,target,weight", "{n},{s},{t},{w}", WEIGHTS),
        ('"","V1","V2"', '"{n}",{s},{t}', ONES),  # R
        ('"","from","to","weight"', '"{n}","{s}","{t}",{w}', WEIGHTS),
        ('"from" "to" "weight"', '"{n}" {s} {t} {w}', WEIGHTS),
        ('"V1"\t"V2"', '"{n}"\t{s}e+00\t{t}', ONES),
        ("Source,Target,Type,Id,Label,timeset,Weight", "{s},{t},Directed,{n},,,{w}", WEIGHTS),
        ("Source,Target,Weight,Type", "{s},{t},{w},Undirected", both_ways(WEIGHTS)),  # Gephi
        ("% asym posweighted\n% 6 5 5", "{s} {t}\t{w} 1407470400 ", WEIGHTS),  # KONECT
        ("% sym unweighted", "{s} {t}", both_ways(ONES)),
        ("# Directed graph\n# FromNodeId\tToNodeId\tSign", "{s}\t{t}\t{w}", WEIGHTS),  # SNAP
        ("# Undirected graph: a.txt\n# FromNodeId\tToNodeId", "{s}\t{t}", both_ways(ONES)),
        ("# SRC DST UNIXTS", "{s} {t} {n}", ONES),
        ("# Format: target,source,weight", "{t:e},{s:e},{w:e}", WEIGHTS),  # numpy.savetxt
        ("# my graph", "{s}, {t}", ONES),
        ("time node1 node2", "{n} {s} {t}", ONES),
        ("source,target,date", "{s},{t},2004-04-15 10:00", ONES),
        ("source,target,weight\n,,", "{s},{t},{w}\n,,\n \n# 7,7,7", WEIGHTS),
        ("", "  {s}  {t} # an edge, as {n} says\n", ONES),
    ],
)
def test_files_of_other_programs(header: str, line: str, expected: Entries) -> None:
    assert entries(table(header, line)) == expected


def test_values_never_change_the_meaning_of_a_column() -> None:
    assert entries("source,target,bytes\n0,1,1500000000\n") == {(0, 1): 1.5e9}
    assert entries("0 1 1500000000\n", columns="1,2,3") == {(0, 1): 1.5e9}
    assert entries("source,target,time\n0,1,2.5\n") == {(0, 1): 1}


@pytest.mark.parametrize(
    ("header", "line", "columns"),
    [
        ("", "{s} {t} {w}", "1,2,3"),
        ("", "{n},{s},{t},{w}", "2,3,4"),
        ("# Directed graph", "{s} {t} {w}", "1,2,3"),
        ("# edges from to", "{w} {s} {t}", "from,to,edges"),
        ('"","V1","V2","V3"', '"{n}",{s},{t},{w}', "V1,V2,V3"),
        ("X,from,to", "{w},{s},{t}", "from,to,1"),
        ("source,target,length,lanes", "{s},{t},{w},2", "source, target, Length"),
        ("id,neighbor,distance", "{s},{t},{w}", "1,2,3"),
        ("s,t,cost", "{s},{t},{w}", "s,t,cost"),
        ("buyer,seller,price", "{t},{s},{w}", "seller,buyer,price"),
    ],
)
def test_unknown_columns_need_the_flag(header: str, line: str, columns: str) -> None:
    assert "as in --columns 1,2,3" in refusal(table(header, line))
    assert entries(table(header, line), columns=columns) == WEIGHTS


@pytest.mark.parametrize("columns", ["1", "1,1", "0,1", "1,4", "a,d", "1,2,3,1", "1,,2"])
def test_bad_flag_is_refused_with_the_choices(columns: str) -> None:
    assert "among 1 to 3 or 'a', 'b', 'c'" in refusal("a,b,c\n0,1,2\n", columns=columns)


@pytest.mark.parametrize(
    ("text", "shape"),
    [
        ("# Nodes: 2 Edges: 1\n3 1\n", (4, 4)),
        ("# Nodes: 1,000 Edges: 1\n0 1\n", (1000, 1000)),
        ("# Nodes: 2 Edges: 0\n", (2, 2)),
        ("% bip unweighted\n% 2 2 7\n1 1\n2 5\n", (3, 8)),
    ],
)
def test_ids_are_the_indices(text: str, shape: tuple[int, int]) -> None:
    assert read_edge_list(io.StringIO(text), "m").shape == shape


def test_an_undirected_edge_counts_once_in_each_direction() -> None:
    expected = both_ways({(0, 1): 1, (2, 0): 2, (2, 2): 1})
    assert entries("# Undirected\n0 1\n2 0\n2 0\n2 2\n") == expected
    assert entries("# Directed\n0 1\n1 0\n2 0\n2 0\n0 2\n2 2\n", undirected=True) == expected
    assert entries("% sym positive\n0 1\n2 0\n0 2\n2 2\n") == expected
    signed = {(0, 1): 0.0, (1, 2): -2.0}
    assert entries("u v w\n0 1 0\n1 2 -2\n", undirected=True) == both_ways(signed)
    mixed = "Source,Target,Type\n0,1,Directed\n1,2,Undirected\n"
    assert entries(mixed) == {(0, 1): 1, (1, 2): 1, (2, 1): 1}


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("# Directed graph\n# Nodes: 2 Edges: 1\n0 1\n", ""),
        ("0 1\n", "the edges are directed"),
        ("from,to,time\n0,1,5\n", "column 'time' is left out"),
        ("from,to,amount\n0,1,5\n", "column 'amount' gives the weights"),
        ("# Nodes: 2 Edges: 1\n0 1\n1 0\n", "states only 1 edges"),
    ],
)
def test_assumptions_are_noted(text: str, note: str, capsys: pytest.CaptureFixture[str]) -> None:
    entries(text)
    printed = capsys.readouterr().err
    assert note in printed if note else not printed


@pytest.mark.parametrize(
    "text",
    [
        "2 2 2\n1 1 5\n2 2 6\n",
        "% made by hand\n3 3 9\n1 1 5\n",
        "3 3 2\n1 2\n3 1\n",
        "3 2\n0 1\n1 2\n",
        "# my graph\n3 2\n0 1\n1 2\n",
        "3 1\n0 1 .5\n",
        "4 4\n2 3\n1 3\n1 2 4\n3\n",
        "5 6 0\n2 3 4 5\n1 3\n",
    ],
)
@pytest.mark.parametrize("columns", ["", "1,2", "1,2,3"])
def test_a_size_line_is_never_an_edge(text: str, columns: str) -> None:
    message = refusal(text, columns=columns)
    assert "%%MatrixMarket banner" in message or "found --columns" in message


def test_a_comment_makes_an_edge_of_what_looks_like_a_size_line() -> None:
    assert entries("# Directed graph\n3 2\n0 1\n1 2\n") == {(3, 2): 1, (0, 1): 1, (1, 2): 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("# a\n\n0 1\n1 -2\n", "m:4: found '-2', expected a node id from 0"),
        ("0 x\n1 2\n", "m:1: found 'x', expected a node id"),
        ("from,to\n0,1\n1,2.5\n", "m:3: found '2.5', expected a node id"),
        ("from,to\n0,1\n,2\n", "m:3: found '', expected a node id"),
        ("0 1\n0 2147483647\n", "m:2: found '2147483647', expected a node id from 0 to 2147483646"),
        ("0 1\n0 2\n1 2 3\n", "m:3: found 3 columns, expected 2"),
        ("from to\n0 1 7\n", "m:2: found 3 columns, expected 2"),
        ("from,to,weight\n0,1,\n", "m:2: found '', expected a finite weight"),
        ("from,to,weight\n0,1,2\n1,2,inf\n", "m:3: found 'inf', expected a finite weight"),
        (
            "from to weight\n0 1 1,5\n",
            "m:2: found '1,5', expected a finite weight such as 2 or 0.5",
        ),
        ("from,to,color\n0,1,red\n", "m:2: found 'red', expected a finite weight"),
        ("0 1 {'weight': 'a'}\n", "m:1: found \"'a'\", expected a finite weight"),
        ('from,to,label\n0,1,a\n1,2,"b\n2,3,c\n', "m:4: found an edge inside quotes"),
        ("from,to\nann,bob\n", "m:2: found 'ann,bob', expected an edge between nodes"),
        ("<html>\n", "m:1: found '<html>', expected an edge"),
        ("id,value\n0,1\n", "m:1: found the columns 'id', 'value'"),
        ("1 0 0\n0 1 0\n0 0 1\n", "m:1: found 3 unnamed columns"),
        ("# a\n", "m: found only comments"),
        ("source;target;weight\n0;1;1.234\n1;2;2,5\n", "m: found weights with points and commas"),
        ("# Nodes: 3 Edges: 2\n0 1\n", "m: found the end of the file after 1 edges"),
        ("% asym unweighted\n% 2 3 3\n1 2\n", "m: found the end of the file after 1 edges"),
        ("# Nodes: 3000000000\n0 1\n", "m: found 3000000000 nodes or edges"),
        ("# Undirected\n# u v w\n0 1 2\n1 0 3\n", "m: found the weight 2.0 from node 0 to 1 and 3"),
    ],
)
def test_a_fault_is_refused_by_its_line(text: str, message: str) -> None:
    assert refusal(text).startswith(message)


def test_lines_are_counted_across_batches() -> None:
    text = "100 200\n\n# a\n" * 50_000
    assert entries(text) == {(100, 200): 50_000}
    assert refusal(text + "1 x\n").startswith("m:150001: found 'x'")


@pytest.mark.skipif("CLSWEEP_TEST_DATA" not in os.environ, reason="CLSWEEP_TEST_DATA is not set")
def test_samples_of_the_test_data() -> None:
    def sample(name: str) -> str:
        return Path(os.environ["CLSWEEP_TEST_DATA"], "faults/edge-lists", name).read_text()

    for name in (
        "igraph_frame",
        "names_with_spaces",
        "pandas_semicolons",
        "accounts",
        "travel_time",
    ):
        assert entries(sample(f"{name}.csv")) == WEIGHTS
    expected = {
        "r_write_csv.csv": ONES,
        "networkx_keys.csv": ONES,
        "large_weights.csv": {ends: 1e9 * weight for ends, weight in WEIGHTS.items()},
        "networkx_default.edgelist": dict.fromkeys([(0, 1), (0, 3), (1, 2), (2, 3)], 1),
        "gephi_undirected.csv": both_ways({(0, 1): 2, (1, 2): 3}),
        "gephi_empty_label.csv": {(0, 1): 2, (1, 2): 3},
        "konect.txt": both_ways(dict.fromkeys([(1, 2), (2, 3), (3, 4), (1, 3)], 1)),
        "time_first.txt": {(0, 1): 2, (1, 2): 1, (2, 0): 1},
    }
    assert {name: entries(sample(name)) for name in expected} == expected
    assert "row numbers, --columns 2,3" in refusal(sample("pandas_index_no_header.csv"))
    assert "METIS" in refusal(sample("metis_three_numbers.graph"))


@pytest.mark.parametrize("columns", ["1,2", "1,2,3"])
def test_pandas_numbered_heading_is_never_taken_for_an_edge(columns: str) -> None:
    saved = pd.DataFrame(ROWS).iloc[:, : columns.count(",") + 1].to_csv(index=False)
    assert "which pandas writes above" in refusal(saved, columns=columns)
    assert "which pandas writes above" in refusal(f"# My graph\n{saved}", columns=columns)
    for heading in ("source,target", "# source,target", "# Nodes: 2 Edges: 1"):
        assert entries(f"{heading}\n0,1\n") == {(0, 1): 1}


def test_excels_line_that_names_the_delimiter_is_no_heading() -> None:
    assert entries(table("sep=;\nsource;target;weight", "{s};{t};{w}")) == WEIGHTS
