# SPDX-License-Identifier: BSD-3-Clause
"""What to ask Slurm for."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Cluster:
    """None leaves a setting to the partition."""

    partition: str | None = None
    memory: str | None = None
    time: str | None = None
    gpus: int | None = None
    cpus: int | None = None
    max_jobs: int | None = None
    designs_per_job: int | None = None
    sbatch: Sequence[str] = ()
    wait: bool = False
