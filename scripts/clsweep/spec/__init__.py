# SPDX-License-Identifier: BSD-3-Clause
"""What users state: op.toml, profiles, and the options of the API."""
