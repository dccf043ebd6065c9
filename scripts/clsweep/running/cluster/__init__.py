# SPDX-License-Identifier: BSD-3-Clause
"""Compiling and running as Slurm job arrays.

DIR/cluster/WORK/jobs.json     which job has which designs
DIR/cluster/WORK/done/         a receipt for each design that is finished
DIR/cluster/WORK/results/JOB/  a job's own records, until they are merged into DIR
DIR/cluster/WORK/logs/
"""
