"""Run a program within limits of time and output."""

import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

from checks.sensors.hit import CouldNotRun

MAX_OUTPUT = 32_000_000
_CREDENTIALS = {"GH_TOKEN", "PRIVATE_KEY", "PRIVATE_KEY_PATH", "WEBHOOK_SECRET"}


@dataclass(frozen=True)
class Finished:
    name: str
    status: int
    output: str
    errors: str

    @property
    def text(self) -> str:
        return f"{self.output}\n{self.errors}".strip()

    def failure(self, what: str | None = None) -> CouldNotRun:
        ending = f"status {self.status}" if self.status >= 0 else f"signal {-self.status}"
        said = " ".join((self.errors.strip() or self.output).split())
        # Node puts the cause before its stack trace, and Python after.
        said = said if len(said) <= 600 else f"{said[:400]} ... {said[-200:]}"
        quote = f" It said: {said}" if said else ""
        return CouldNotRun(
            f"{self.name} {what or f'ended with {ending}'}. Check that it runs by hand.{quote}"
        )


def run(name: str, command: Sequence[str | Path], folder: Path, timeout: float) -> Finished:
    environment = {key: text for key, text in os.environ.items() if key.upper() not in _CREDENTIALS}
    environment.pop("FORCE_COLOR", None)
    environment |= {"NO_COLOR": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    # Files, since a pipe stays open for as long as any stray child holds it.
    with TemporaryFile() as output, TemporaryFile() as errors:
        try:
            process = subprocess.Popen(
                command,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=errors,
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise CouldNotRun(f"{name} could not be started: {error}.") from None
        try:
            _watch(name, process, (output, errors), timeout)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        return Finished(name, process.returncode, _text(output), _text(errors))


def _watch(
    name: str, process: subprocess.Popen[bytes], streams: Sequence[IO[bytes]], timeout: float
) -> None:
    deadline = time.monotonic() + timeout
    while process.returncode is None:
        if time.monotonic() > deadline:
            raise CouldNotRun(
                f"{name} did not finish in {timeout:g} s. Raise the sensor's timeout_seconds."
            )
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.02)
        if sum(os.fstat(stream.fileno()).st_size for stream in streams) > MAX_OUTPUT:
            raise CouldNotRun(f"{name} printed over {MAX_OUTPUT // 10**6} MB. Make it print less.")


def _text(stream: IO[bytes]) -> str:
    stream.seek(0)
    return stream.read(MAX_OUTPUT).decode(errors="replace")
