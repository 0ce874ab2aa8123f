"""What a stage's claims may cite: the sources, answers and assumptions in its questions file."""

import json
import re
from collections import defaultdict
from contextlib import suppress

from checks.sensors.hit import CouldNotRun, Hit
from checks.sensors.native.markdown import Section, blocks, sections
from checks.sensors.native.subject import STATE, Subject, quoted
from memory.layout import memory_folder

TAG = re.compile(r"desc|scope|assumption|Q[0-9]+|memory:[A-Za-z0-9][\w.-]*", re.ASCII)
CONFIRMATION = "Assumption Confirmation"
ACCEPT = "A. Accept assumptions"

_ENTRY = re.compile(r" {0,3}[-*+]\s++\[(desc|scope|memory:[\w.-]++)\]\s++(.+)")
_CITATION = re.compile(r"`([^`#]++)#([^`#]++)`:(.*)")
_QUESTION = re.compile(r"Q[0-9]++\b", re.ASCII)
_ANSWER = "[Answer]:"
_BULLET = re.compile(r"^\s*+(?:[-*+]|\d++[.)])\s+")
_CHOICE = re.compile(r"\[Answer\]:|[A-Z]\. ")


class Register:
    def __init__(self, subject: Subject, text: str) -> None:
        self.faults: list[Hit] = []
        self.sources: dict[str, bool] = {}
        """Whether each listed source says what it is quoted as saying."""
        self.answered: set[str] = set()
        self.accepted: set[str] | None = None
        """The assumptions that a person accepted, if they did."""
        self._subject = subject
        self._memory: dict[str, dict[str, set[str]]] = {}
        self._description, self._scope = _request(subject)
        seen: set[str] = set()
        for section in sections(text):
            name = question[0] if (question := _QUESTION.match(section.name)) else section.name
            if name in seen:
                self._fault(section.line, f"There are two sections for {name}. Keep one.")
            elif question or name in ("Sources", CONFIRMATION):
                seen.add(name)
                self._read(name, section)
        if "Sources" not in seen:
            self._fault(1, 'There is no "## Sources". Add it, with [desc] and [scope] as items.')

    @property
    def has_pasted_document(self) -> bool:
        return "<document>" in self._description or "</document>" in self._description

    def _fault(self, line: int, message: str) -> None:
        self.faults.append(Hit(line, message))

    def _read(self, name: str, section: Section) -> None:
        if name == "Sources":
            self._read_sources(section)
            return
        answers = [(at, line) for at, line in section.lines if line.startswith(_ANSWER)]
        if len(answers) > 1:
            self._fault(answers[1][0], f"{name} is answered twice. Keep one answer.")
        answer = answers[0][1].removeprefix(_ANSWER).strip() if answers else ""
        if name != CONFIRMATION and answer.strip("_"):
            self.answered.add(name)
        elif name == CONFIRMATION and answer == ACCEPT:
            # Markdown would read the choices as the last item's continuation.
            items = ("" if _CHOICE.match(line.strip()) else line for _, line in section.lines)
            listed = blocks("\n".join(items))
            self.accepted = {gist(item.text) for item in listed if "assumption" in item.labels}

    def _read_sources(self, section: Section) -> None:
        for number, line in section.lines:
            if not (entry := _ENTRY.match(line)):
                continue
            tag, value = entry[1], entry[2].strip()
            problem = (
                "is listed twice. Keep one." if tag in self.sources else self._check(tag, value)
            )
            self.sources.setdefault(tag, not problem)
            if problem:
                self._fault(number, f"The source {quoted(tag)} {problem}")
        for tag in ("desc", "scope"):
            if tag not in self.sources:
                self._fault(section.line, f"The sources lack [{tag}]. Add it as a list item.")

    def _check(self, tag: str, value: str) -> str | None:
        if tag == "desc":
            label, _, quote = value.partition(":")
            if label == "Initial description" and self._is_request(_json_string(quote)):
                return None
            return 'is not the recorded request. Write Initial description: "<its exact words>".'
        if tag == "scope":
            wanted = f"Workflow-selected scope: `{self._scope}`"
            problem = f"does not match {STATE}. Write {quoted(wanted)}."
            return None if value.removesuffix(".") == wanted else problem
        return self._check_rule(value)

    def _is_request(self, quote: str | None) -> bool:
        if not quote or not self.has_pasted_document:
            return bool(quote) and quote == self._description
        before, _, rest = self._description.partition("<document>")
        directions = before + rest.rpartition("</document>")[2]
        return "".join(quote.split()) == "".join(directions.split())

    def _check_rule(self, value: str) -> str | None:
        folder = memory_folder(self._subject.space)
        if not (cited := _CITATION.fullmatch(value)) or not (rule := _json_string(cited[3])):
            return f'is malformed. Write `{folder}/<file>.md#<heading>`: "<the exact rule>".'
        path, heading = cited[1], cited[2]
        if path not in (f"{folder}/{layer}.md" for layer in ("org", "team", "project")):
            return (
                f"cites a file that is not loaded. Cite org.md, team.md or project.md in {folder}."
            )
        if path not in self._memory:
            self._memory[path] = _rules(self._subject.read(self._subject.root + path) or "")
        if rule in self._memory[path][heading]:
            return None
        return f"quotes no line under {quoted(heading)} in {path}. Quote the rule as it now reads."


def gist(assumption: str) -> str:
    """What must stay the same between an assumption and its confirmation."""
    return " ".join(re.sub(rf"\[(?:{TAG.pattern})\]", "", assumption).lower().split())


def _rules(text: str) -> dict[str, set[str]]:
    rules: dict[str, set[str]] = defaultdict(set)
    for section in sections(text):
        lines = (_BULLET.sub("", line).strip() for _, line in section.lines)
        rules[section.heading].update(line for line in lines if not line.startswith(">"))
    return rules


def _json_string(text: str) -> str | None:
    with suppress(ValueError):
        return str(json.loads(text)) if text.lstrip().startswith('"') else None
    return None


def _request(subject: Subject) -> tuple[str, str]:
    """The description and the scope that the intent was started with."""
    state = subject.read(f"{subject.record}/{STATE}")
    if state is None:
        raise CouldNotRun(f"The sources cannot be verified without {STATE}. Commit it.")
    project, scope = (
        found[1].strip() if (found := re.search(rf"(?m)^- \*\*{name}\*\*:(.*)", state)) else ""
        for name in ("Project", "Scope")
    )
    # Later releases keep the whole request here, and only its start in the state file.
    whole = _json_string(subject.read(f"{subject.record}/project-description.json") or "")
    return (whole or project).strip(), scope
