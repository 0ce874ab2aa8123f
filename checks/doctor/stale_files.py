"""Files that say that they are out of date, and that agents are given all the same."""

from collections.abc import Iterator
from datetime import date

from checks.doctor.diagnosis import Diagnosis, count, of_line
from checks.doctor.front_matter import settings
from checks.finding import Ailment
from memory.chain import Memory


def stale_files(memory: Memory, today: date) -> Iterator[Diagnosis]:
    for document in memory.documents.values():
        found = settings(document)
        if "status" in found and found["status"].value == "deprecated":
            key, state, renewal = "status", "is deprecated", "make it active again"
        elif "stale_after" in found and found["stale_after"].value < today.isoformat():
            key, state, renewal = "stale_after", "is past its date", "set a later date"
        else:
            continue
        yield of_line(
            Ailment.STALE,
            document.path,
            found[key].line,
            quote=f"{key}: {found[key].value}",
            message=f"This file {state}, but agents are still given its "
            f"{count(len(document.rules), 'rule')}. It was left out of the search for drift.",
            remedy=f"Remove the rules that no longer hold, and {renewal}.",
        )
