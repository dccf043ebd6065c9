# SPDX-License-Identifier: BSD-3-Clause
"""An operation from the launches of a running program."""
