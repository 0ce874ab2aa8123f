"""A small record to run a sensor on."""

from checks.sensors.native.catalogue import NATIVE, Subject
from memory.tree import EditedTree

SPACE = "aidlc/spaces/shop"
RECORD = f"{SPACE}/intents/270104-cart"


def tree(files):
    """Paths are within the record, or from the root if they start with a slash."""
    return EditedTree(
        {
            path[1:] if path[0] == "/" else f"{RECORD}/{path}": text.encode()
            for path, text in files.items()
            if text is not None
        }
    )


def sense(sensor, files, path, stages=(), policy=None):
    by_slug = {stage.slug: stage for stage in stages}
    return NATIVE[sensor].sense(
        Subject(tree(files), tree(policy or {}), f"{RECORD}/{path}", by_slug)
    )


def changed(files, path, old, new):
    assert old in files[path]
    return files | {path: files[path].replace(old, new, 1)}


def from_windows(files):
    return {path: "\ufeff" + text.replace("\n", "\r\n") for path, text in files.items()}


def assert_hit(hits, line, words):
    assert [hit.line for hit in hits] == [line], hits
    assert words in hits[0].message
