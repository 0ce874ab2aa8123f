"""Where a tool runs, and which copy of it."""

import shutil
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bot.programs.process import Finished, run
from checks.sensors.hit import CouldNotRun


@dataclass(frozen=True)
class Project:
    """Files with equal projects share one run."""

    program: Path
    folder: Path
    configuration: Path | None = None

    def run(self, arguments: Sequence[str | Path], timeout: float) -> Finished:
        return run(self.program.name, [self.program, *arguments], self.folder, timeout)


def upwards(root: Path, file: Path, names: Iterable[str]) -> list[Path]:
    """The files of these names in the folders from `file`'s up to the root, nearest first."""
    folders = [folder for folder in file.parents if folder.is_relative_to(root)]
    return [folder / name for folder in folders for name in names if (folder / name).is_file()]


def find_program(name: str, installed_in: str, root: Path, file: Path) -> Path:
    if own := upwards(root, file, [f"{installed_in}/{name}"]):
        return own[0]
    if on_path := shutil.which(name):
        return Path(on_path).absolute()
    raise CouldNotRun(
        f"Found no {name} in {installed_in} or on the PATH. Install the project's dependencies."
    )
