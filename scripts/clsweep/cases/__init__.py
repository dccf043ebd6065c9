# SPDX-License-Identifier: BSD-3-Clause
"""The cases that users' scripts make."""
