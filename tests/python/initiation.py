# SPDX-License-Identifier: BSD-3-Clause
"""Bounds the initiation interval of a design's pipelined loops, from their LLVM IR.

No iteration can start before the values that it needs from earlier ones are ready. So the interval
is at least the largest ratio of latency to iterations around any cycle of dependences. The
latencies are assumed and the ports of on-chip memories are ignored: it is a model, not a schedule.
"""

import itertools
import re
import subprocess
from collections import Counter
from dataclasses import dataclass, field

CLANG = (
    "clang-14 -x cl -cl-std=CL1.2 -target spir64 -O2 -fno-vectorize -fno-slp-vectorize "
    "-fno-unroll-loops -fno-discard-value-names -ffp-contract=off -w -DINTELFPGA_CL "
    "-Xclang -finclude-default-header -mllvm -inline-threshold=100000 "
    "-mllvm -disable-loop-idiom-all -S -emit-llvm -o - -"
)
# In cycles. Anything else is logic that chains within one.
LATENCIES = {"fadd": 8, "fsub": 8, "fmul": 4, "fdiv": 16, "store": 1}
LATENCIES |= dict.fromkeys(("sdiv", "udiv", "srem", "urem"), 8)
ON_CHIP_READ, GLOBAL_READ = 2, 100

HINTS = re.compile(
    r"(?:#ifdef INTELFPGA_CL\s+#pragma ivdep .*safelen\((\d+)\)\n#endif\s+"
    r"|#if __has_attribute\(xcl_dependence\)\n.*distance=(\d+).*\n#endif\s+)?"
    r"(?:#pragma unroll 1|__attribute__\(\(xcl_pipeline_loop\(1\)\)\))\n"
)
NAME = r"%[\w.]+"


@dataclass
class Instruction:
    name: str
    block: str
    text: str

    def __post_init__(self):
        words = self.text.removeprefix("tail ").split()
        builtin = re.search(r"@_Z\d+v(load|store)", self.text)
        self.opcode = builtin[1] if builtin else words[0]
        self.operands = re.findall(NAME, self.text)

    @property
    def is_global(self):
        return "addrspace(1)" in self.text

    @property
    def latency(self):
        if self.opcode == "load":
            return GLOBAL_READ if self.is_global else ON_CHIP_READ
        return LATENCIES.get(self.opcode, 0)


@dataclass
class Function:
    values: dict = field(default_factory=dict)
    ends: dict = field(default_factory=dict)  # The last instruction of each block.

    def successors(self, block):
        return re.findall(rf"label ({NAME})", self.ends[block].text)

    def predecessors(self, block):
        return [other for other in self.ends if block in self.successors(other)]

    def blocks_between(self, first, last):
        """Backwards from `last`, and not past `first`."""
        found, pending = {first}, [last]
        while pending:
            if (block := pending.pop()) not in found:
                found.add(block)
                pending += self.predecessors(block)
        return found

    def header_of(self, latch):
        """The successor that every way to the latch passes. None if the loop was optimized away."""
        entry = next(iter(self.ends))
        headers = (b for b in self.successors(latch) if entry not in self.blocks_between(b, latch))
        return next(headers, None)

    def array_of(self, access):
        """The kernel's parameter or the variable that a load or a store goes to."""
        text = access.text
        while True:
            pointer = re.findall(r"\*(?: noundef| nonnull)* ([%@][\w.]+)", text)[-1]
            if pointer not in self.values or self.values[pointer].opcode == "alloca":
                return pointer
            text = self.values[pointer].text


class Loop:
    def __init__(self, function, latch, promised):
        self.function, self.promised = function, promised
        self.header = function.header_of(latch)
        self.latch = latch
        self.blocks = function.blocks_between(self.header, latch)
        self.body = {n: each for n, each in function.values.items() if each.block in self.blocks}
        assert not any(re.search("@llvm.mem(cpy|move)", each.text) for each in self.body.values())
        self.accesses = [each for each in self.body.values() if each.opcode in ("load", "store")]
        self.additions = sum(each.opcode == "fadd" for each in self.body.values())

    def global_accesses(self):
        """In an iteration, by pointer. Each needs a turn at that pointer's port."""
        return Counter(self.function.array_of(each)[1:] for each in self.accesses if each.is_global)

    def interval(self):
        edges = [*self._through_values(), *self._through_memory()]
        return next(n for n in itertools.count(1) if self._can_start_every(n, edges))

    def _through_values(self):
        """Each edge has a source, a target, and the iterations between them."""
        for each in self.body.values():
            is_carried = each.opcode == "phi" and each.block == self.header
            sources = [name for name in each.operands if name in self.body]
            if is_carried:
                sources.append(self.function.ends[self.latch].name)
            elif each.opcode == "phi":
                sources += self._branches_before(each.block)
            yield from ((source, each.name, int(is_carried)) for source in sources)

    def _branches_before(self, block):
        """Those that choose the way into it, from the last block that every such way passes."""
        ways = (self.function.blocks_between(first, block) for first in self.blocks - {block})
        between = min((each for each in ways if each <= self.blocks), key=len)
        return [self.function.ends[each].name for each in between - {block}]

    def _through_memory(self):
        stores = [each for each in self.accesses if each.opcode == "store"]
        loads = [each for each in self.accesses if each.opcode == "load"]
        for store, load in itertools.product(stores, loads):
            if self.function.array_of(store) != self.function.array_of(load):
                continue
            address = load.operands[-1:]
            if address != store.operands[-1:] or not address or not self._advances(address[0]):
                yield store.name, load.name, self.promised

    def _advances(self, name):
        """Whether it is a counter's linear function, and so differs in every iteration."""
        if (each := self.body.get(name)) is None:
            return False
        varying = [operand for operand in each.operands if operand in self.body]
        if len(varying) != 1:
            return False
        if each.opcode == "phi":
            step = rf"add( n[su]w)* i\d+ {re.escape(name)}, [1-9]\d*"
            return bool(re.fullmatch(step, self.body[varying[0]].text))
        linear = ("getelementptr", "bitcast", "sext", "zext", "trunc", "add", "shl")
        return each.opcode in linear and self._advances(varying[0])

    def _can_start_every(self, interval, edges):
        """Bellman and Ford: the earliest times settle, unless a cycle takes longer than it has."""
        earliest = dict.fromkeys(self.body, 0)
        for _ in range(sum(distance > 0 for *_, distance in edges) + len(self.blocks) + 2):
            before = dict(earliest)
            for source, target, distance in edges:
                ready = earliest[source] + self.body[source].latency - interval * distance
                earliest[target] = max(earliest[target], ready)
            if earliest == before:
                return True
        return False


def _function_from(text):
    function, block = Function(), ""
    for number, line in enumerate(text.splitlines()):
        if label := re.match(r"([\w.]+):", line):
            block = f"%{label[1]}"
        elif line.startswith("  "):
            name, statement = re.fullmatch(rf"  (?:({NAME}) = )?(.*)", line).groups()
            each = Instruction(name or str(number), block, statement)
            function.values[each.name] = function.ends[block] = each
    return function


def pipelined_loops(source):
    """Of all kernels. Clang knows neither vendor's hints, so one of its own carries them."""
    marked = HINTS.sub(
        lambda hint: (
            f"#pragma clang loop pipeline_initiation_interval({hint[1] or hint[2] or 1})\n"
        ),
        source,
    )
    done = subprocess.run(CLANG.split(), input=marked, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    metadata = dict(re.findall(r"^(!\d+) = (.*)", done.stdout, re.MULTILINE))
    loops = []
    for text in re.findall(
        r"^define [^\n]*spir_kernel.*?^}", done.stdout, re.MULTILINE | re.DOTALL
    ):
        function = _function_from(text)
        for block, end in function.ends.items():
            identity = re.search(r"!llvm.loop (!\d+)", end.text)
            if identity and function.header_of(block):
                hints = " ".join(metadata[n] for n in re.findall(r"!\d+", metadata[identity[1]]))
                if promise := re.search(r'initiationinterval", i32 (\d+)', hints):
                    loops.append(Loop(function, block, int(promise[1])))
    return loops
