from pathlib import Path

import pytest


@pytest.fixture
def root(tmp_path):
    return tmp_path / "my repo"


@pytest.fixture
def write(root):
    """A `Path` makes a symlink to it."""

    def write(files):
        for name, content in files.items():
            file = root / name
            file.parent.mkdir(parents=True, exist_ok=True)
            if isinstance(content, Path):
                file.symlink_to(content)
            else:
                file.write_bytes(content.encode())

    root.mkdir()
    return write
