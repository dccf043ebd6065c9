# SPDX-License-Identifier: BSD-3-Clause
"""The subcommands of `clsweep`. Each module's `register` adds that module's commands.

Modules import NumPy and the like inside their actions, so that no other command waits for them.
"""

import argparse
from collections.abc import Callable

Action = Callable[[argparse.Namespace], int]
# This function takes a command's name, its action and its line of help.
AddCommand = Callable[[str, Action, str], argparse.ArgumentParser]
