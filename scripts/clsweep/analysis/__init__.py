# SPDX-License-Identifier: BSD-3-Clause
"""From rows to a decision: ranks, reports, comparisons and exports."""
