import pytest

from bot.git.removed import removed_paths

FILES = {"src/old/a.py": "a", "src/kept.py": "b", "package.json": "{}", ".env": "", "dist/x": ""}


@pytest.fixture
def clone(clone):
    clone.commit(FILES)
    return clone


def test_a_deleted_file_and_its_emptied_folder_are_gone(clone):
    asked = ["src/old/a.py", "src/old", "src", "src/never.py", "src/[o]ld", ":(odd)"]
    assert removed_paths(clone.path, asked).commits == {}
    sha = clone.commit({"src/old/a.py": None, "src/new/a.py": "a"})
    clone.commit({})
    removals = removed_paths(clone.path, asked)
    assert (set(removals.commits), removals.gap) == ({"src/old/a.py", "src/old"}, None)
    assert sha[:7] in removals.commits["src/old"]
    assert set(removed_paths(clone.path / "src", ["old/a.py"]).commits) == {"old/a.py"}


@pytest.mark.parametrize(
    ("files", "gone"),
    [
        ({}, {"package.json", ".env", "dist"}),
        ({"web/package.json": "{}"}, {".env", "dist"}),
        ({".gitignore": ".env\ndist/\n"}, {"package.json"}),
    ],
)
def test_a_name_that_still_means_something_is_not_gone(clone, files, gone):
    clone.commit({"package.json": None, ".env": None, "dist/x": None} | files)
    (clone.path / "dist").rmdir()
    assert set(removed_paths(clone.path, ["package.json", ".env", "dist"]).commits) == gone


def test_a_shallow_clone_says_so(clone, tmp_path):
    clone.git("clone", "--quiet", "--depth=1", clone.path.as_uri(), tmp_path / "shallow")
    assert "shallow" in removed_paths(tmp_path / "shallow", ["src/gone.py"]).gap
