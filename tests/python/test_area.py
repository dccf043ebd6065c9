# SPDX-License-Identifier: BSD-3-Clause
"""`clsweep area`, on a small report of each layout and on real ones."""

import csv
import json
import os
from pathlib import Path

import pytest

from clsweep.fpga.area import FIGURES
from clsweep.fpga.reports import parse_area, read_area
from clsweep.support.errors import RefusalError
from sweeping import call

QUARTUS_REPORT = """\
ALUTs: 5120
Registers: 1,020,304
Logic utilization: 12,345 / 400,000 ( 3 % )
I/O pins: 10 / 800 ( 1 % )
DSP blocks: 12 / 1,500 ( < 1 % )
Memory bits: 4,096 / 50,000,000 ( < 1 % )
RAM blocks: 250 / 2,500 ( 10 % )
Actual clock freq: 240.625
Kernel fmax: 241.75
1x clock fmax: 241.75
2x clock fmax: Unused
Highest non-global fanout: 777
"""
CYCLONE_REPORT = QUARTUS_REPORT.replace("RAM blocks", "M10K blocks").replace(
    "( 3 % )", "( 3 % ) ( 3 % )"
)
FIT_SUMMARY = """\
Fitter Status : Successful - Mon Mar  3 10:20:30 2025
Family : Stratix V
Logic utilization (in ALMs) : 12,345 / 400,000 ( 3 % )
Total registers : 20400
Total block memory bits : 4,096 / 50,000,000 ( < 1 % )
Total RAM Blocks : 250 / 2,500 ( 10 % )
Total DSP Blocks : 12 / 1,500 ( < 1 % )
Total PLLs : 2 / 90 ( 2 % )
"""
ESTIMATE_LOG = """\
Compiler Command: aoc -rtl k.cl
+------------------------------------+
; Estimated Resource Usage Summary   ;
+---------------------------+--------+
; Resource                  + Usage  ;
+---------------------------+--------+
; Logic utilization         ;  134%  ;
; ALUTs                     ;   71%  ;
; Dedicated logic registers ;   66%  ;
; Memory blocks             ; 1203%  ;
; DSP blocks                ;    0%  ;
+---------------------------+--------;
System name: k
"""
OLD_ESTIMATE_LOG = ESTIMATE_LOG.replace("; ALUTs                     ;   71%  ;\n", "")
SUMMARY_JSON = """{"estimatedResources": {
  "columns": ["Kernel Name", "ALUTs ", "FFs  ", "RAMs ", "DSPs "],
  "children": [{"name": "k", "data": [1, 2, 3, 4]},
               {"name": "Total", "data": [900, 1800, 30, 4.5]},
               {"name": "Available", "data": [9000, 36000, 20, 0]}]}}
"""
MALFORMED_QUARTUS_JSON = """{
"quartusFitClockSummary": {"columns": ["", "Kernel fmax"], "children": [
  {"name": "Frequency (MHz)", "data":["Kernel fmax": 250.50 ,"2x clock fmax": 501.00]}]}
,"quartusFitResourceUsageSummary": {"columns": ["", "ALMs", "FFs", "RAMs", "DSPs"], "children": [
  {"name": "a", "data":["ALMs": 100.1 ,"FFs": 300 ,"RAMs": 1 ,"DSPs": 0]},
  {"name": "b", "data":["ALMs": 200.2 ,"FFs": 500 ,"RAMs": 2 ,"DSPs": 8]}]}}
"""
QUARTUS_JSON = """{
"quartusFitClockSummary": {"nodes": [{"kernel clock": "250.00", "kernel clock fmax": "251.30"}]},
"quartusFitResourceUsageSummary": {"nodes": [
  {"type": "system", "alm": "10.5", "reg": "20", "dsp": "3", "ram": "4"},
  {"type": "aclsystem", "alm": "70,100", "reg": "140,200", "dsp": "3", "ram": "1,004"}]}}
"""
SYSTEM_ESTIMATE = """\
Kernel Summary

Timing Information (MHz)
Compute Unit  Kernel Name  Module Name  Target Frequency  Estimated Frequency
------------  -----------  -----------  ----------------  -------------------
a_1           a            inner        300               390.5
a_1           a            a            300               380.25
b_1           b            b            300               401

Area Information
Compute Unit  Kernel Name  Module Name  FF    LUT  DSP  BRAM  URAM
------------  -----------  -----------  ----  ---  ---  ----  ----
a_1           a            inner        900   400  5    1     0
a_1           a            a            1000  500  5    2     0
b_1           b            b            200   100  3    10    0
------------------------------------------------------------------
"""
KERNEL_UTILIZATION = """\
Accelerator Utilization Design Information
+-------------------+--------------+--------------+-------------+--------------+
| Name              | LUT          | REG          | BRAM        | DSP          |
+-------------------+--------------+--------------+-------------+--------------+
| Platform          | 900 [ 9.00%] | 800 [ 4.00%] | 7 [  7.00%] |  1 [  1.00%] |
|    Used Resources | 455 [ 5.00%] | 192 [ 1.00%] | 9 [  9.68%] | 33 [ 33.33%] |
+-------------------+--------------+--------------+-------------+--------------+
"""
FULL_UTILIZATION = """\
Utilization Design Information
+----------------+-------+-------+-----------+
|   Site Type    |  Used | Fixed | Available |
+----------------+-------+-------+-----------+
| CLB LUTs*      | 41000 |    10 |    900000 |
| CLB Registers  | 52000 |    20 |   1800000 |
| Block RAM Tile | 120.5 |     0 |      2000 |
| DSPs           |    64 |     4 |      6000 |
+----------------+-------+-------+-----------+

+----------------+-------+
|   Site Type    |  Used |
+----------------+-------+
| CLB Registers  |  7000 |
+----------------+-------+
"""
DATA_CLOCK = "   Name:      DATA_CLK\n   Type:      DATA\n   Frequency: 233 MHz\n"
XCLBIN_INFO = f"""\
xclbin Information
------------------

Scalable Clocks
---------------
   Name:      KERNEL_CLK
   Type:      KERNEL
   Frequency: 500 MHz

{DATA_CLOCK}
System Clocks
------
   Name:           ulp_ucs_aclk_kernel_01
   Default Freq:   500 MHz
   Achieved Freq:  500 MHz

   Name:           ulp_ucs_aclk_kernel_00
   Default Freq:   300 MHz
   Requested Freq: 250 MHz
   Achieved Freq:  233.6 MHz

Memory Configuration
--------------------
"""

FITTED = {"logic_alm": 12345, "ram_blocks": 250, "dsp": 12}
REPORTED = FITTED | {"alut": 5120, "registers": 1020304, "fmax_mhz": 241.75, "clock_mhz": 240.625}
SHARES = {"logic_alm": 134, "registers": 66, "ram_blocks": 1203, "dsp": 0}


def counts(logic_name, logic, registers, ram_blocks, dsp, **clocks):
    return {
        logic_name: logic,
        "registers": registers,
        "ram_blocks": ram_blocks,
        "dsp": dsp,
    } | clocks


LAYOUTS = {
    "quartus report": (QUARTUS_REPORT, REPORTED),
    "cyclone report": (CYCLONE_REPORT, REPORTED),
    "fit summary": (FIT_SUMMARY, FITTED | {"registers": 20400}),
    "pro fit summary": (
        FIT_SUMMARY.replace("Total registers", "Total dedicated logic registers"),
        FITTED | {"registers": 20400},
    ),
    "log": (ESTIMATE_LOG, SHARES | {"alut": 71}),
    "old log": (OLD_ESTIMATE_LOG, SHARES),
    "log without a table": ("Compiler Command: aoc k.cl\nSystem name: k\n", {}),
    "summary.json": (SUMMARY_JSON, counts("alut", 900, 1800, 30, 4.5)),
    "malformed quartus.json": (
        MALFORMED_QUARTUS_JSON,
        counts("logic_alm", 300.3, 800, 3, 8, fmax_mhz=250.5),
    ),
    "quartus.json": (
        QUARTUS_JSON,
        counts("logic_alm", 70100, 140200, 1004, 3, fmax_mhz=251.3, clock_mhz=250),
    ),
    "system estimate": (SYSTEM_ESTIMATE, counts("lut", 600, 1200, 12, 8, fmax_mhz=380.25)),
    "kernel utilization": (KERNEL_UTILIZATION, counts("lut", 455, 192, 9, 33)),
    "full utilization": (FULL_UTILIZATION, counts("lut", 41000, 52000, 120.5, 64)),
    "scalable clocks": (XCLBIN_INFO, {"clock_mhz": 233}),
    "system clocks": (XCLBIN_INFO.replace(DATA_CLOCK, ""), {"clock_mhz": 233.6}),
    "clock of an emulation": (XCLBIN_INFO.replace(": 233 MHz", ": 0 MHz"), {}),
}
each_layout = pytest.mark.parametrize(("text", "figures"), LAYOUTS.values(), ids=LAYOUTS)


def assert_no_cut_is_misread(text, lengths):
    whole = parse_area(text)
    for length in lengths:
        try:
            assert parse_area(text[:length]) == whole, text[:length][-80:]
        except RefusalError:
            continue


@each_layout
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", " \r\n")]
)
def test_a_layout_is_known_by_its_content(tmp_path, text, figures, encoding, newline):
    (tmp_path / "renamed").write_bytes(text.replace("\n", newline).encode(encoding))
    assert read_area(tmp_path / "renamed").figures == figures


@each_layout
def test_a_cut_report_is_refused_unless_it_has_every_figure(text, figures):
    assert_no_cut_is_misread(text, range(len(text)))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (QUARTUS_REPORT, (12345, "ALM", "chip", "fitted")),
        (ESTIMATE_LOG, (134, "percent", "chip", "estimated")),
        (SUMMARY_JSON, (900, "ALUT", "chip", "estimated")),
        (MALFORMED_QUARTUS_JSON, (300.3, "ALM", "kernel", "fitted")),
        (SYSTEM_ESTIMATE, (600, "LUT", "kernel", "estimated")),
        (KERNEL_UTILIZATION, (455, "LUT", "kernel", "fitted")),
        (f"| Design State : Synthesized\n{FULL_UTILIZATION}", (41000, "LUT", "chip", "estimated")),
    ],
    ids=lambda value: "report" if isinstance(value, str) else None,
)
def test_logic_comes_with_its_unit_scope_and_stage(text, expected):
    columns = parse_area(text).columns()
    assert tuple(map(columns.get, ["logic", "logic_unit", "area_scope", "area_stage"])) == expected


def test_shares_need_a_total():
    assert parse_area(SUMMARY_JSON).percentages() == {"alut": 10, "registers": 5, "ram_blocks": 150}
    assert parse_area(SYSTEM_ESTIMATE).percentages() == {}


def test_the_last_estimate_of_a_log_counts():
    restarted = ESTIMATE_LOG + ESTIMATE_LOG.replace("1203%", "95%")
    assert parse_area(restarted).figures["ram_blocks"] == 95


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "found nothing"),
        ("Dear reader", "found 'Dear' at the start"),
        ('{"schema": 1}', "found other JSON"),
        (QUARTUS_REPORT.replace("12,345", "12,34"), "Logic utilization: found '12,34'"),
        (QUARTUS_REPORT.replace("241.75", "N/A"), "Kernel fmax: found 'N/A'"),
        (QUARTUS_REPORT + QUARTUS_REPORT.replace("5120", "6000"), "expected one report"),
        (FIT_SUMMARY.replace("Successful", "Failed"), "expected Successful"),
        (QUARTUS_JSON.replace("70,100", "TBD"), "alm: found 'TBD'"),
        (SUMMARY_JSON.replace("Total", "Sum"), "found no row 'Total'"),
        (SUMMARY_JSON.replace("[900, 1800, 30, 4.5]", "7"), "data: found 7"),
        (SYSTEM_ESTIMATE.replace("1000  500", "1000"), "expected 8 cells"),
    ],
    ids=lambda value: value[:20],
)
def test_a_refusal_names_the_file_and_the_cause(tmp_path, text, cause):
    (tmp_path / "report").write_text(text)
    with pytest.raises(RefusalError, match=f"report: .*{cause}"):
        read_area(tmp_path / "report")


def test_the_command_prints_null_for_what_is_absent(tmp_path):
    (tmp_path / "log").write_text(OLD_ESTIMATE_LOG)
    labels = {"unit": "percent", "area_scope": "chip", "area_stage": "estimated"}
    printed = json.loads(call("clsweep", "area", tmp_path / "log").stdout)
    assert printed == dict.fromkeys(FIGURES) | SHARES | labels


def test_the_command_refuses_a_cut_report(tmp_path):
    (tmp_path / "cut").write_text(QUARTUS_REPORT[:200])
    done = call("clsweep", "area", tmp_path / "cut", status=2)
    assert (done.stdout, "cut off" in done.stderr) == ("", True)


@pytest.fixture
def real_reports():
    table = Path(os.environ.get("CLSWEEP_TEST_DATA", "")) / "fpga-reports" / "expected.csv"
    if not table.exists():
        pytest.skip("CLSWEEP_TEST_DATA has no fpga-reports")
    return {
        table.parent / row["file"]: row for row in csv.DictReader(table.read_text().split("\n"))
    }


def test_real_reports_give_their_known_values(real_reports):
    for file, row in real_reports.items():
        area = read_area(file)
        assert area.figures == {name: float(row[name]) for name in FIGURES if row[name]}, file
        assert area.describe()["unit"] == (row["unit"] or None), file


@pytest.mark.slow
def test_no_cut_of_a_real_report_is_misread(real_reports):
    for file in real_reports:
        text = file.read_text()
        # The time grows with the square of the length, so long files are only sampled.
        dense = min(len(text), 3500)
        assert_no_cut_is_misread(text, [*range(dense), *range(dense, len(text), 41)])
