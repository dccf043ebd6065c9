# SPDX-License-Identifier: BSD-3-Clause
"""The settings of the vendors' compilers, from flags and from a file."""

import argparse
import pickle

import pytest

from clsweep.spec.tool_settings import Capacity, ToolSettings, add_tool_flags, settings_from
from clsweep.support.errors import RefusalError


def settings_of(tmp_path, text, *flags):
    (tmp_path / "board.toml").write_text(text)
    parser = argparse.ArgumentParser()
    add_tool_flags(parser, "--seed")
    return settings_from(parser.parse_args(["--settings", str(tmp_path / "board.toml"), *flags]))


def test_flags_win_over_the_file(tmp_path):
    text = """
    tool = "bin/v++"
    platform = "card.xpfm"
    board = "old"
    seed = 4
    tool_flags = ["-a"]
    link_flags = ["-b", "c d"]
    capacity = { lut = 1_000 }
    """
    flags = ["--board", "new", "--seed", "0", "--tool-flag=-x", "--tool-flag=-y"]
    settings = settings_of(tmp_path, text, *flags, "--clock-mhz", "250")
    assert pickle.loads(pickle.dumps(settings)) == ToolSettings(
        tool=str(tmp_path / "bin/v++"),
        platform=str(tmp_path / "card.xpfm"),
        board="new",
        seed=0,
        clock_mhz=250,
        tool_flags=("-x", "-y"),
        link_flags=("-b", "c d"),
        capacity=Capacity(lut=1000),
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("bord = 'b'", "did you mean board"),
        ("board = ''", "board: found '', expected a string that is not empty"),
        ("seed = -1", "seed: found -1"),
        ("clock_mhz = 3e8", "found 300000000.0, expected a number <= 2000"),
        ("tool_flags = '-g'", "tool_flags: found '-g', expected a list"),
        ("emulation = 'hw'", "expected one of sw_emu, hw_emu"),
        ("[capacity]\nluts = 5", "capacity.luts: .*did you mean lut"),
        ("banks = 'HBM[3:1]'", "banks: found .*, expected banks such as"),
        ("banks = 'HBM'", "banks: found 'HBM', expected banks such as"),
        ("board = b", "line 1"),
    ],
)
def test_bad_settings_are_refused(tmp_path, text, cause):
    with pytest.raises(RefusalError, match=f"board.toml: .*{cause}"):
        settings_of(tmp_path, text)
