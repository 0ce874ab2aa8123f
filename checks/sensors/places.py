"""Where sensor manifests are, from listings alone."""

from checks.sensors.stages import HARNESSES
from memory.tree import Tree, reachable_names

SENSORS = ".github/rulekeeper/sensors"


def manifest_paths(tree: Tree) -> list[str]:
    theirs = [
        path
        for harness in HARNESSES
        for path in _paths(tree, f"{harness}/sensors")
        if path.startswith(f"{harness}/sensors/aidlc-") and path.endswith(".md")
    ]
    ours = [path for path in _paths(tree, SENSORS) if not _is_beside_the_point(path)]
    return [*theirs, *ours]


def manifest_id(path: str) -> str:
    stem = path.rpartition("/")[2].rsplit(".", 1)[0]
    return stem if path.startswith(SENSORS) else stem.removeprefix("aidlc-")


def _paths(tree: Tree, folder: str) -> list[str]:
    return [f"{folder}/{name}" for name in reachable_names(tree, folder)]


def _is_beside_the_point(path: str) -> bool:
    """A README, or a script that a manifest runs."""
    name = path.rpartition("/")[2].casefold()
    return name == "readme.md" or not name.endswith((".yml", ".yaml", ".md", ".json", ".toml"))
