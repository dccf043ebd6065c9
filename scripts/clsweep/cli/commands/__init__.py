# SPDX-License-Identifier: BSD-3-Clause
"""The subcommands of `clsweep`. Each module's `register` adds that module's commands.

Modules import NumPy and the like inside their actions, so that no other command waits for them.
"""

import argparse
from collections.abc import Callable
from typing import Protocol

Action = Callable[[argparse.Namespace], int]


class AddCommand(Protocol):
    def __call__(self, name: str, action: Action, text: str) -> argparse.ArgumentParser: ...
