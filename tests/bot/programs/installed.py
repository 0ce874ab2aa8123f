"""Find the real programs that tests drive."""

import os
import shutil
import sys
from pathlib import Path

import pytest

from tests.harness.product import ROOT

_PROGRAMS = ROOT / ".venv/programs"
_FOLDERS = [_PROGRAMS / "node_modules/.bin", _PROGRAMS / "conda/bin", Path(sys.executable).parent]


def installed(name):
    if found := shutil.which(name, path=os.pathsep.join(map(str, _FOLDERS))) or shutil.which(name):
        return Path(found)
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return give_up(f"{name} is not installed: run .ci/install-programs")
