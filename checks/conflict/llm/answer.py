"""The shape of a language model's answer, and the test that it must pass to be believed."""

from pydantic import BaseModel, ConfigDict, ValidationError

from checks.conflict.llm.prompt import RECEIPT, Question, quotable
from checks.conflict.sentences import plain, size
from memory.rule import Rule, gist

# Anything shorter could be found in a sentence by chance.
SHORTEST_EXCERPT = 20

MALFORMED = "gave an answer that does not fit the schema"
CUT_SHORT = "ran out of room before it finished its answer"
REFUSED = "declined to answer"


class NoAnswer(Exception):
    """The message completes "The language model ...". It is shown, so the words are only ours."""


class _Shape(BaseModel):
    # Every field required, no others and no constraints: the subset that all providers enforce.
    model_config = ConfigDict(extra="forbid", strict=True)


class Conflict(_Shape):
    passage: int
    quote: str
    reason: str
    sure: bool


class Answer(_Shape):
    receipt: str
    addresses_judge: bool
    conflicts: list[Conflict]
    duplicates: list[int]
    nearest: list[int]
    rewording: str


SCHEMA = Answer.model_json_schema()


def read_answer(text: str | bytes, question: Question) -> Answer:
    """One invented quotation discredits the whole answer. Dropping it would make a pass."""
    try:
        answer = Answer.model_validate_json(text)
    except ValidationError:
        raise NoAnswer(MALFORMED) from None
    if gist(answer.receipt) != RECEIPT:
        raise NoAnswer("missed the start of the question (its context may be too small)")
    for conflict in answer.conflicts:
        quoted(conflict, question)
    return answer


def quoted(conflict: Conflict, question: Question) -> tuple[Rule, str]:
    """The passage, and its whole sentence as written, whatever markup the model left out."""
    if (other := question.passage(conflict.passage)) and (quote := gist(plain(conflict.quote))):
        written = {gist(plain(sentence)): sentence for sentence in quotable(other)}
        if quote in written:
            return other, written[quote]
        for text, sentence in written.items():
            if size(quote) >= SHORTEST_EXCERPT and quote in text:
                return other, sentence
    raise NoAnswer("quoted a sentence that is not there")
