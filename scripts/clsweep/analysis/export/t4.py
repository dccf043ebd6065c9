# SPDX-License-Identifier: BSD-3-Clause
"""The T4 format of autotuning results, as Kernel Tuner writes it."""

import json
from collections.abc import Sequence
from pathlib import Path

from clsweep.analysis import ranks, verdict
from clsweep.search.tuner_json import T4_INVALIDITY
from clsweep.support import outputs
from clsweep.support.columns import CONTEST, Row, knobs_of
from clsweep.support.errors import RefusalError

_MEASUREMENTS = {
    "time_ms": ("time", "ms"),
    "final_ms": ("final_time", "ms"),
    "gflops": ("gflops", "GFLOP/s"),
    "gbps": ("gbps", "GB/s"),
    "sol_percent": ("sol_percent", "%"),
    "layout_ms": ("layout_time", "ms"),
    "fmax_mhz": ("fmax", "MHz"),
    "registers": ("registers", ""),
    "ram_blocks": ("ram_blocks", ""),
    "dsp": ("dsp", ""),
    "logic": ("logic", ""),
    "initiation_interval": ("initiation_interval", "cycles"),
}

T4_KIND = "t4"


def export_t4(records: Sequence[Row], file: Path) -> None:
    """T4 has no word for a library, a design that has not run, or an emulator's time."""
    records = [record for record in records if not ranks.is_library(record)]
    ran = [r for r in records if r.get("status") in T4_INVALIDITY and not r.get("emulated")]
    if not ran:
        raise RefusalError("found no design that has run on hardware")
    # T4 describes one problem on one device, so any column that varies becomes a parameter.
    varying = ranks.varying(ran)
    shared = [name for name in CONTEST if name not in varying and name in ran[0]]
    note = next(filter(None, map(verdict.off_target, ran)), None)
    caveats = {"note": note} if note else {}
    document = {
        "schema_version": "1.0.0",
        "metadata": {"timeunit": "milliseconds"}
        | {name: ran[0][name] for name in shared}
        | caveats,
        "results": [_result_of(record, varying) for record in ran],
    }
    outputs.write({file: f"{json.dumps(document, indent=1)}\n".encode()}, T4_KIND)


def _result_of(record: Row, varying: list[str]) -> dict[str, object]:
    parameters = ["variant", *knobs_of(record), *varying]
    # T4's schema has the first name, and the tools that use T4 have the second name.
    times = dict.fromkeys(("compilation_time", "compilation"), record.get("build_ms"))
    times["runtimes"] = record.get("samples_ms")
    return {
        **({"timestamp": record["measured_at"]} if "measured_at" in record else {}),
        "design": record["design"],  # The name tells apart designs with the same knobs.
        "configuration": {name: record[name] for name in parameters if name in record},
        "times": {name: value for name, value in times.items() if value is not None},
        "invalidity": T4_INVALIDITY[record["status"]],
        "correctness": int(record["status"] == "ok"),
        "objectives": ["time"],
        "measurements": [
            {
                "name": name,
                "value": record[column],
                "unit": record.get("logic_unit", "") if column == "logic" else unit,
            }
            for column, (name, unit) in _MEASUREMENTS.items()
            if column in record
        ],
    }
