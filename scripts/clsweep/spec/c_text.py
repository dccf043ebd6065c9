# SPDX-License-Identifier: BSD-3-Clause
"""Tells the comments and strings of a kernel from its code."""

import re

_COMMENT = r"//(?:\\\n|[^\n])*|/\*[\s\S]*?(?:\*/|\Z)"
COMMENT_OR_TEXT = _COMMENT + r"""|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""


def without_comments(text: str) -> str:
    return re.sub(COMMENT_OR_TEXT, lambda found: " " if found[0][0] == "/" else found[0], text)
