# SPDX-License-Identifier: BSD-3-Clause
"""What travels to a device in another machine, over a link or in a bundle."""
