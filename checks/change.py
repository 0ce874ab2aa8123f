"""A proposed change: the base, and what the base would become."""

from dataclasses import dataclass
from functools import cached_property

from checks.sensors.manifests import Sensors, read_sensors
from checks.sensors.patch import NO_PATCH, Patch
from checks.watched import RULINGS, File, watched_files
from memory.chain import Memory, load
from memory.diff import RuleChange, rule_changes
from memory.document import Document
from memory.layout import Slot
from memory.tree import MAX_FILE_BYTES, Tree, blob_id


@dataclass(frozen=True)
class Change:
    base: Tree
    result: Tree
    patch: Patch = NO_PATCH
    """What sensors look at. Without it, they see nothing."""

    @cached_property
    def _files(self) -> tuple[dict[str, File], dict[str, File]]:
        return watched_files(self.base), watched_files(self.result)

    @property
    def touches_ours(self) -> bool:
        """Decided from listings alone."""
        return self._files[0] != self._files[1]

    @cached_property
    def sensed_paths(self) -> list[str]:
        """Not rulings: recording one must neither alter the finding that it allows nor add one."""
        return [path for path in self.patch.paths if not path.startswith(f"{RULINGS}/")]

    @cached_property
    def concerns_us(self) -> bool:
        """Decided from listings and the sensors' manifests."""
        if self.touches_ours or self.sensors.broken:
            return True
        return any(sensor.among(self.sensed_paths) for sensor in self.sensors.usable.values())

    @cached_property
    def sensors(self) -> Sensors:
        return read_sensors(self.base)

    @cached_property
    def proposed_sensors(self) -> Sensors:
        return read_sensors(self.result) if self.touches_ours else self.sensors

    @cached_property
    def versions(self) -> dict[str, tuple[str, str]]:
        """For each watched file that changes, ids of its old and new text; empty where absent."""
        old, new = self._files
        pairs = {
            path: (_version(self.base, old.get(path)), _version(self.result, new.get(path)))
            for path in sorted(old.keys() | new.keys())
            if old.get(path) != new.get(path)
        }
        return {path: pair for path, pair in pairs.items() if pair[0] != pair[1]}

    @cached_property
    def before(self) -> Memory:
        return load(self.base)

    @cached_property
    def after(self) -> Memory:
        return load(self.result)

    @property
    def documents(self) -> list[tuple[Slot, Document | None, Document]]:
        """Each memory file that is added or edited, as it was and as it would be."""
        return [
            (slot, self.before.documents.get(slot), document)
            for slot, document in self.after.documents.items()
            if slot.path in self.versions
        ]

    @cached_property
    def rules(self) -> list[RuleChange]:
        # A file that can no longer be read has a finding of its own. Its rules were not removed.
        old = (rule for rule in self.before.passages if Slot.of(rule) not in self.after.unreadable)
        return rule_changes(old, self.after.passages)


def _version(tree: Tree, file: File | None) -> str:
    if file is None:
        return ""
    if not file.is_readable or tree.size(file.path) > MAX_FILE_BYTES:
        return f"{file.path} {file.digest}"
    # A checkout on Windows has other line ends than the commit that it came from.
    return f"{file.path} " + blob_id(tree.read(file.path).replace(b"\r\n", b"\n"))
