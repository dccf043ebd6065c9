# SPDX-License-Identifier: BSD-3-Clause
"""One stage of one design, and its attempts.

Each attempt has a numbered folder, STAGE/N, that no other attempt touches, and leaves its manifest
there. STAGE.json is a copy of the manifest that stands. So no build can damage a finished binary,
and going back to an earlier source or seed brings its binary back.
"""

import dataclasses
import shutil
import threading
import time
from pathlib import Path
from typing import Any

from clsweep.fpga.area import Columns
from clsweep.fpga.compiler import EMCONFIG, LOG, Compiler
from clsweep.fpga.manifest import Manifest, hash_of_file, read_manifest
from clsweep.fpga.outcome import Outcome, outcome_of
from clsweep.fpga.processes import run_commands

_ATTEMPT_MANIFEST = "manifest.json"


class Stage:
    def __init__(self, compiler: Compiler, name: str) -> None:
        self.name = name
        self._compiler = compiler
        self._design = compiler.design
        self._root = compiler.design.build_folder
        self._published = self._root / f"{name}.json"
        compiler.commands(name)  # Refuses bad settings before any work.

    def recipe(self, release: str) -> dict[str, Any]:
        compiler = dataclasses.replace(self._compiler, release=release)
        recipe: dict[str, Any] = {"commands": compiler.commands(self.name)}
        if self.name == "estimate":
            recipe["fit_percent"] = compiler.settings.fit_percent
            recipe["capacity"] = dataclasses.asdict(compiler.settings.capacity)
        return recipe

    def standing(self) -> Manifest | None:
        """Returns this design and recipe's latest intact build, or else their latest failure."""
        files = [self._folder(number) / _ATTEMPT_MANIFEST for number in self._attempts()]
        # A design that was copied without its work files has only the published manifest.
        manifests = [
            manifest
            for manifest in map(read_manifest, [*files, self._published])
            if manifest
            and manifest.design_hash == self._design.hash
            # A build by another release of the compiler, with the same settings, still stands.
            and manifest.recipe == self.recipe(manifest.tool_release)
        ]
        for manifest in manifests:
            if manifest.status == "built" and self._is_intact(manifest):
                return manifest
        return manifests[0] if manifests and manifests[0].status != "built" else None

    def is_published(self, manifest: Manifest) -> bool:
        return read_manifest(self._published) == manifest

    def publish(self, manifest: Manifest) -> None:
        if not self.is_published(manifest):
            manifest.write(self._published)

    def next_folder(self) -> Path:
        return self._folder(max(self._attempts(), default=0) + 1)

    def attempt(self, timeout_s: float, stop: threading.Event, estimate: Columns) -> Manifest:
        """Runs the compiler. `estimate` is the area to record if the reports give none."""
        release = self._compiler.installed_release(stop)
        compiler = dataclasses.replace(self._compiler, release=release)
        recipe = self.recipe(release)
        commands = [each for each in compiler.preparation(self.name) if shutil.which(each[0])]
        commands += recipe["commands"]
        work = self.next_folder()
        work.mkdir(parents=True)
        binary, emconfig = work / compiler.binary, work / EMCONFIG
        # The copy is what was hashed, however the design is edited in the hours to come.
        (work / self._design.source_file).write_bytes(self._design.source)
        start = time.monotonic()
        exit_status = run_commands(commands, work / LOG, timeout_s, stop)
        build_ms = round(1000 * (time.monotonic() - start))
        if exit_status is None:
            outcome = Outcome("timeout", f"the {self.name} stage took over {timeout_s:g} s")
        elif exit_status and len(commands) > len(recipe["commands"]) and not emconfig.exists():
            outcome = Outcome("build_error", f"{commands[0][0]} failed, and wrote no {EMCONFIG}")
        else:
            outcome = outcome_of(compiler, self.name, work, exit_status)
        area = outcome.area or estimate
        if self.name != "emulate" and (intervals := compiler.intervals(work)):
            area = area | {"initiation_interval": max(intervals)}
        elif "initiation_interval" in estimate:
            area = area | {"initiation_interval": estimate["initiation_interval"]}
        has_binary = outcome.status == "built" and self.name != "estimate"
        has_emconfig = has_binary and emconfig.exists()
        manifest = Manifest(
            stage=self.name,
            status=outcome.status,
            message=outcome.message,
            build_ms=build_ms,
            design_hash=self._design.hash,
            area=area,
            recipe=recipe,
            timeout_s=timeout_s,
            log=str((work / LOG).relative_to(self._root)),
            binary=str(binary.relative_to(self._root)) if has_binary else "",
            binary_hash=hash_of_file(binary) if has_binary else "",
            emconfig=str(emconfig.relative_to(self._root)) if has_emconfig else "",
            tool_release=release,
        )
        manifest.write(work / _ATTEMPT_MANIFEST)
        return manifest

    def adopt(self, twin: "Stage", theirs: Manifest) -> Manifest:
        """Makes an attempt of the files that a design of the same circuit has built."""
        work = self.next_folder()
        work.mkdir(parents=True)
        files: dict[str, Any] = {}
        for field in ("log", "binary", "emconfig"):
            if (name := getattr(theirs, field)) and (twin._root / name).is_file():
                copy = work / Path(name).name
                try:
                    copy.hardlink_to(twin._root / name)  # A binary takes tens of megabytes.
                except OSError:
                    shutil.copyfile(twin._root / name, copy)
                files[field] = str(copy.relative_to(self._root))
        manifest = dataclasses.replace(
            theirs,
            **files,
            design_hash=self._design.hash,
            recipe=self.recipe(theirs.tool_release),
            shared_with=theirs.shared_with or twin._design.folder.name,
        )
        manifest.write(work / _ATTEMPT_MANIFEST)
        return manifest

    def _folder(self, attempt: int) -> Path:
        return self._root / self.name / str(attempt)

    def _attempts(self) -> list[int]:
        """Returns the attempts' numbers, with the latest first."""
        names = (folder.name for folder in (self._root / self.name).glob("*"))
        return sorted((int(name) for name in names if name.isdecimal()), reverse=True)

    def _is_intact(self, manifest: Manifest) -> bool:
        if self.name == "estimate":
            return True
        if manifest.emconfig and not (self._root / manifest.emconfig).is_file():
            return False
        try:
            return hash_of_file(self._root / manifest.binary) == manifest.binary_hash
        except OSError:
            return False
