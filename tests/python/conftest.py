# SPDX-License-Identifier: BSD-3-Clause
"""What every test shares."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

import pytest

from gpus import Gpus

# NumPy's idle threads would spin at the start of every command.
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
pytest.register_assert_rewrite("sweeping", "odd_designs", "gpu_designs")

DOUBLES = Path(__file__).parents[1] / "doubles"


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Keep the tests away from the user's caches, and from the locks of the user's sweeps."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("CLSWEEP_CACHE_DIR", "CLSWEEP_LOCK_DIR"):
            patch.setenv(name, str(tmp_path_factory.mktemp(name.lower())))
        # The run's processes share PoCL's cache, since many tests build the same kernels.
        own = tmp_path_factory.getbasetemp()
        shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
        patch.setenv("POCL_CACHE_DIR", str(shared / "pocl"))
        yield


@pytest.fixture(scope="session")
def measured_ceilings(private_folders):
    from sweeping import measure_ceilings  # See gpu_driver for why it is imported late.

    file = measure_ceilings(Path(os.environ["CLSWEEP_CACHE_DIR"]))
    return file, file.read_bytes()


@pytest.fixture(autouse=True)
def usable_ceilings(measured_ceilings):
    """An earlier test may have cleared the cache."""
    file, content = measured_ceilings
    file.parent.mkdir(exist_ok=True, parents=True)
    file.write_bytes(content)


def installed(variable, name):
    data = Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share")
    return Path(os.environ.get(variable) or data / "clsweep" / name)


@pytest.fixture
def emulator(monkeypatch):
    """Adds Intel's FPGA emulator to the devices, by the script that a user would source."""
    script = installed("CLSWEEP_FPGA_EMULATOR", "fpga-emulator") / "activate"
    if not script.exists():
        pytest.skip("there is no FPGA emulator; scripts/setup.sh --fpga-emulator installs it")
    for setting in shlex.split(script.read_text(), comments=True)[1:]:
        monkeypatch.setenv(*setting.split("=", 1))


@pytest.fixture
def intel_cpu_runtime(emulator, monkeypatch, tmp_path_factory):
    """Makes it the only device. It comes with the emulator, and has sub-groups."""
    folder = tmp_path_factory.mktemp("icd")
    entry = Path(os.environ["OCL_ICD_VENDORS"], "intel-fpga-emulator.icd").read_text()
    (folder / "intel.icd").write_text(entry.replace("libintelocl_emu", "libintelocl"))
    monkeypatch.setenv("OCL_ICD_VENDORS", str(folder))
    monkeypatch.delenv("CL_CONFIG_USE_VECTORIZER")  # Its sub-groups are the vectorizer's lanes.


@pytest.fixture
def current_pocl(monkeypatch):
    """Makes PoCL 7.1 the only device."""
    prefix = installed("CLSWEEP_POCL", "pocl")
    if not (prefix / "activate").exists():
        pytest.skip("there is no PoCL 7.1; scripts/setup.sh --current-pocl installs it")
    monkeypatch.setenv("OCL_ICD_VENDORS", str(prefix / "etc/OpenCL/vendors"))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{prefix / 'bin'}")


@pytest.fixture
def gpu_compilers():
    prefix = installed("CLSWEEP_GPU_COMPILERS", "gpu-compilers")
    if not (prefix / "intel").exists():
        pytest.skip("there is no ocloc or comgr; scripts/setup.sh --gpu-compilers installs them")
    return prefix


@pytest.fixture(scope="session")
def gpu_driver(tmp_path_factory):
    from sweeping import build_double  # Its assertions are rewritten only if it is imported late.

    return build_double("gpu_driver", tmp_path_factory.mktemp("driver"))


@pytest.fixture
def gpu(gpu_driver, tmp_path):
    return Gpus(gpu_driver, tmp_path / "driver.log")


@pytest.fixture
def board(tmp_path_factory, usable_ceilings):
    from ssh_board import Board  # See gpu_driver for why it is imported late.

    with Board(tmp_path_factory.mktemp("board")) as started:
        yield started


@pytest.fixture
def arm_host():
    prefix = installed("", "hosts/aarch64")
    if not [*prefix.glob("root/usr/lib/**/liboclgrind-rt-icd.so")]:
        pytest.skip("there is no host for Arm with Oclgrind; scripts/setup.sh --boards builds it")
    return prefix


@pytest.fixture
def hls_headers(monkeypatch):
    if not (prefix := installed("", "hls")).exists():
        pytest.skip("there are no headers of AMD's; scripts/setup.sh --boards installs them")
    monkeypatch.setenv("XILINX_HLS", str(prefix))


@pytest.fixture
def vendor_tools(monkeypatch):
    """Puts the stand-ins for aoc and v++ on the path, with PoCL to make their binaries."""
    monkeypatch.setenv("PATH", f"{DOUBLES}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CLSWEEP_DOUBLE_BINARY_COMMAND", "build_binary cpu")
