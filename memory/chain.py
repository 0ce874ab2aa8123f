"""Every memory file of a tree, and the additive chain that an agent is given."""

from collections.abc import Mapping
from dataclasses import dataclass

from memory import layout
from memory.document import Document
from memory.errors import FileError
from memory.layout import Slot
from memory.parse import parse
from memory.rule import Layer, Rule
from memory.tree import Tree, follow, read_text


@dataclass(frozen=True)
class Memory:
    documents: Mapping[Slot, Document]
    """By space, broadest first."""
    unreadable: Mapping[Slot, FileError]
    """A space whose folder cannot be read is listed under its org slot."""

    @property
    def spaces(self) -> list[str]:
        return sorted({slot.space for slot in (*self.documents, *self.unreadable)})

    @property
    def passages(self) -> list[Rule]:
        return [rule for document in self.documents.values() for rule in document.passages]

    def chain(self, space: str, phase: str | None = None) -> list[Rule]:
        """The space's rules, broadest first. With no phase named, every phase's come last."""
        self.require_readable(space)
        return [
            rule
            for slot, document in self.documents.items()
            if slot.space == space and (phase is None or slot.phase in (None, phase))
            for rule in document.rules
        ]

    def require_readable(self, space: str) -> None:
        for slot, error in self.unreadable.items():
            if slot.space == space:
                raise error


def load(tree: Tree) -> Memory:
    documents: dict[Slot, Document] = {}
    unreadable: dict[Slot, FileError] = {}
    for slot in find_slots(tree, unreadable):
        try:
            document = read_document(tree, slot)
            if document is None:
                raise FileError(slot.path, 1, "This symlink leads nowhere. Point it at a file.")
            documents[slot] = document
        except FileError as error:
            unreadable[slot] = error
    return Memory(documents, unreadable)


def find_slots(tree: Tree, unreadable: dict[Slot, FileError]) -> list[Slot]:
    """The slots that hold a file, reading none. Folders that lead out go into `unreadable`."""
    found: list[Slot] = []
    space = layout.DEFAULT_SPACE
    try:
        spaces = layout.space_names(tree)
    except FileError as error:
        spaces, unreadable[Slot(space, Layer.ORG)] = [], error
    for space in spaces:
        try:
            found += layout.slots(tree, space)
        except FileError as error:
            unreadable[Slot(space, Layer.ORG)] = error
    return found


def read_document(tree: Tree, slot: Slot) -> Document | None:
    text = read_text(tree, slot.path)
    return None if text is None else parse_in(slot, text, follow(tree, slot.path).path)


def open_document(tree: Tree, slot: Slot) -> Document:
    """The slot's document, or the title that AI-DLC would start it with."""
    title = f"# {slot.layer.title()}-Level Rules\n"
    return read_document(tree, slot) or parse_in(slot, title, follow(tree, slot.path).path)


def parse_in(slot: Slot, text: str, path: str) -> Document:
    return parse(text, path=path, layer=slot.layer, space=slot.space, phase=slot.phase)
