# SPDX-License-Identifier: BSD-3-Clause
"""From a space of knobs to rendered designs."""
