"""Why a provider gave no answer, in our own words: theirs can hold a key or an account."""

from checks.conflict.llm.answer import NoAnswer

TIMED_OUT = "did not answer in time (see RULEKEEPER_JUDGE_TIMEOUT)"
UNREACHABLE = "could not be reached"


class Outage(NoAnswer):
    """The next question would fare no better."""


class Busy(Outage):
    """It may pass in a moment."""


def for_status(status: int) -> NoAnswer:
    if status in (400, 413, 422):
        return NoAnswer(
            f"rejected the question (HTTP {status}: the model may be unknown, "
            "or lack structured output or room for the rules)"
        )
    if status in (401, 403):
        return Outage(f"did not accept the credentials (HTTP {status})")
    if status == 404:
        return Outage("was not found (HTTP 404: see RULEKEEPER_JUDGE_MODEL and _URL)")
    kind = Busy if status == 429 or status >= 500 else Outage
    return kind(f"was unavailable (HTTP {status})")
