"""Trees made of texts, and the edits that tests apply to them."""

from datetime import UTC, datetime

from memory.chain import load
from memory.learning import Teaching, learn
from memory.parse import parse
from memory.rule import Layer
from memory.tree import EditedTree, read_text
from tests.harness.sample import FILES, PROJECT

NOW = datetime(2026, 3, 4, 5, 6, 7, tzinfo=UTC)


def edited(tree, files):
    encoded = {path: t.encode() if isinstance(t, str) else t for path, t in files.items()}
    return EditedTree(encoded, tree)


def tree_of(files=None):
    """The sample files with these on top. None takes one away."""
    return edited(None, FILES | (files or {}))


def document(text):
    return parse(text, path=PROJECT, layer=Layer.PROJECT)


def texts(source):
    return [rule.text for rule in document(source).rules]


def filed(tree, path=PROJECT):
    return [(rule.heading, rule.text) for rule in document(read_text(tree, path) or "").rules]


def rule_in(tree, text):
    [rule] = [rule for rule in load(tree).passages if rule.text == text]
    return rule


def taught(tree, text, **options):
    lesson, _ = Teaching(text=text, **options).lesson_in(tree)
    return edited(tree, learn(tree, lesson, now=NOW, writer=text)[1])
