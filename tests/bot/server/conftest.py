import pytest

from tests.harness.product import MANIFEST
from tests.standin import GitHub


@pytest.fixture
def own_github(tmp_path):
    """For tests that start and stop servers of their own."""
    with GitHub(tmp_path / "github", MANIFEST) as github:
        yield github
    assert github.faults == []
