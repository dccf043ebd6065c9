# SPDX-License-Identifier: BSD-3-Clause
"""Users' text in the encodings that editors and spreadsheets save."""

from pathlib import Path

import pytest

from clsweep.support.files import read_text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_even_short_text_keeps_its_characters(encoding: str, tmp_path: Path) -> None:
    for character in "aµé²€°\N{MULTIPLICATION SIGN}\N{NO-BREAK SPACE}":
        for text in (character, f"# {character}\n", f"time ({character}s),x\n1,2\n"):
            (tmp_path / "a").write_text(text, encoding, newline="\r\n")
            assert read_text(tmp_path / "a") == text
