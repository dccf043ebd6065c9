# SPDX-License-Identifier: BSD-3-Clause
"""The process that calls the library stays the caller's."""

import pytest

from calling import in_a_process


@pytest.mark.parametrize("driver", [None, pytest.param("current_pocl", marks=pytest.mark.slow)])
def test_its_handlers_environment_and_affinity_stay(tmp_path, monkeypatch, request, driver):
    if driver:
        request.getfixturevalue(driver)
    monkeypatch.setenv("POCL_CACHE_DIR", str(tmp_path))  # So that the compiler starts too.
    in_a_process("""
        import ctypes, os, signal, subprocess

        def state():
            handlers = {}
            for number in range(1, 32):
                action = ctypes.create_string_buffer(256)
                ctypes.CDLL(None).sigaction(number, None, action)
                handlers[number] = action.raw[:8]
            environment = sorted(subprocess.check_output(["env"]).split())
            return handlers, environment, os.sched_getaffinity(0)

        got = []
        signal.signal(signal.SIGUSR1, lambda *_: got.append(1))
        before = state()
        operator = clsweep.aslinearoperator(scipy.sparse.eye_array(100, format="csr"))
        assert (operator @ np.ones(100)).sum() == 100
        assert state() == before
        signal.raise_signal(signal.SIGUSR1)
        assert got == [1]
    """)


def test_a_forked_child_is_refused_and_does_not_hang():
    in_a_process("""
        import os

        matrix = scipy.sparse.eye_array(100, format="csr")
        operator = clsweep.aslinearoperator(matrix)
        for use in (lambda: operator @ np.ones(100), lambda: clsweep.aslinearoperator(matrix)):
            if (child := os.fork()) == 0:
                try:
                    use()
                except clsweep.RefusalError as error:
                    del operator
                    os._exit(0 if "spawn" in str(error) else 1)
                os._exit(1)
            assert os.waitpid(child, 0)[1] == 0
        assert (operator @ np.ones(100)).sum() == 100
    """)
