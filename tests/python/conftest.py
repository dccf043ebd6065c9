# SPDX-License-Identifier: BSD-3-Clause
"""What every test shares."""

from collections.abc import Iterator

import pytest

pytest.register_assert_rewrite("sweeping")


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Keep the tests away from the user's caches, and from the locks of the user's sweeps."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CLSWEEP_CACHE_DIR", "CLSWEEP_LOCK_DIR", "POCL_CACHE_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        yield
