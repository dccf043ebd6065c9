# SPDX-License-Identifier: BSD-3-Clause
"""Designs whose source holds a case's shapes and index tables."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

from clsweep.spec.expressions import value_of
from clsweep.support.toml_table import Table

# What `clsweep-host structure` says of a case: its `dimensions`, and its index `tables`.
Structure = dict[str, Any]


@dataclass(frozen=True)
class Specialization:
    """Holds the sizes and index tables that a design is specialized on, and never any values."""

    dimensions: dict[str, int]
    hashes: dict[str, str]
    tables: dict[str, list[int]]

    def describe(self) -> dict[str, object]:
        return {"dimensions": self.dimensions, "operands": self.hashes}

    @property
    def tag(self) -> str:
        return hashlib.sha256(json.dumps(self.describe()).encode()).hexdigest()[:6]


@dataclass(frozen=True)
class SpecializationRule:
    """A variant's table `specialize`."""

    dimensions: tuple[str, ...]
    operands: tuple[str, ...]
    where: tuple[str, ...]
    fallback: str
    origin: Table

    @staticmethod
    def read(table: Table) -> "SpecializationRule":
        table.allow_only(["dimensions", "operands", "where", "fallback"])
        return SpecializationRule(
            table.value("dimensions", tuple[str, ...], ()),
            table.value("operands", tuple[str, ...], ()),
            table.value("where", tuple[str, ...], ()),
            table.value("fallback", str, ""),
            table,
        )

    def obstacle(self, case: Structure) -> str | None:
        """Says why the case is too large to be rendered, or returns None."""
        sizes, tables = case["dimensions"], case["tables"]
        self.origin.require_among("dimensions", self.dimensions, sizes)
        self.origin.require_among("operands", self.operands, tables)
        broken = (f"breaks {t}" for t in self.where if not value_of(t, sizes, is_exact=True))
        long = (f"has too long a {name}" for name in self.operands if "indices" not in tables[name])
        return next(broken, None) or next(long, None)

    def apply(self, case: Structure) -> Specialization:
        return Specialization(
            {name: case["dimensions"][name] for name in self.dimensions},
            {name: case["tables"][name]["hash"] for name in self.operands},
            {name: case["tables"][name]["indices"] for name in self.operands},
        )
