"""A stage's documents, taken together, cite each artifact that the stage was given."""

import re

from checks.sensors.hit import CouldNotRun, Hit
from checks.sensors.native.subject import Subject, is_scaffolding, listed
from checks.sensors.stages import Stage
from memory.layout import SPACES
from memory.tree import names


def sense(subject: Subject) -> list[Hit]:
    if (paths := subject.deliverables) is None:
        raise CouldNotRun(
            f"Nothing says what the stage {subject.slug} consumes. "
            "Commit its stage file or AI-DLC's stage-graph.json."
        )
    if not is_scaffolding(subject.path) and subject.path not in paths:
        paths = [*paths, subject.path]
    texts = [text for path in paths if (text := subject.read(path)) is not None]
    body = "\n".join(texts).lower()
    uncited = []
    for artifact in subject.stages[subject.slug].consumes if texts else ():
        producer = _producer(subject, artifact)
        if not _cites(body, artifact, producer) and _exists(subject, artifact, producer):
            uncited.append(artifact)
    # One hit for all, since every file of the stage repeats it.
    problem = f"The stage {subject.slug} consumes, but never cites, {listed(uncited)}."
    remedy = "Name each, or the folder of the stage that wrote it, in one of the deliverables."
    return [Hit(1, f"{problem} {remedy}")] if uncited else []


def _producer(subject: Subject, artifact: str) -> Stage | None:
    stages = subject.stages.values()
    return next((one for one in stages if artifact in one.produces + one.optional_produces), None)


def _cites(body: str, artifact: str, producer: Stage | None) -> bool:
    forms = [rf"(?<![\w-]){re.escape(artifact.lower())}(?![\w-])"]
    if producer:
        folder = re.escape(producer.slug.lower())
        forms += [rf"(?<![\w-]){folder}/", rf"/{folder}(?![\w-])"]
    # ASCII, because Japanese and Chinese put no space around a name.
    return any(re.search(form, body, re.ASCII) for form in forms)


def _exists(subject: Subject, artifact: str, producer: Stage | None) -> bool:
    """A skipped stage leaves nothing to cite. What no stage produces is taken to exist."""
    if producer is None:
        return True
    phase = f"{subject.record}/{producer.phase}"
    folders = [f"{phase}/{producer.slug}"]
    if producer.phase == "construction":
        units = [subject.unit] if subject.unit else names(subject.tree, phase)
        folders += [f"{phase}/{unit}/{producer.slug}" for unit in units]
    elif producer.slug == "reverse-engineering":
        # Its output describes a code base, so the intents of a space share it.
        shared = f"{subject.root}{SPACES}/{subject.space}/codekb"
        folders += [f"{shared}/{repository}" for repository in names(subject.tree, shared)]
    return any(subject.has(f"{folder}/{artifact}.md") for folder in folders)
