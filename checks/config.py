"""A repository's `.github/rulekeeper.yml`."""

import re
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict

from checks.finding import USUAL_LEVELS
from checks.yaml_file import parse_model, suggestion
from memory.tree import Tree, read_text

CONFIG_PATH = ".github/rulekeeper.yml"
OWNER = re.compile(r"@?([A-Za-z0-9][\w-]*(?:/[\w.-]+)?)", re.ASCII)


def _owner(name: str) -> str:
    if match := OWNER.fullmatch(name):
        return match[1]
    raise ValueError("Name a GitHub user as `login` or a team as `organisation/team`")


def _code(code: str) -> str:
    if code in USUAL_LEVELS:
        return code
    raise ValueError(f"There is no such code. {suggestion(code, map(str, USUAL_LEVELS))}")


def as_list(value: object) -> object:
    return [value] if isinstance(value, str) else value


class Config(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    mode: Literal["enforce", "observe"] = "enforce"
    owners: Annotated[list[Annotated[str, AfterValidator(_owner)]], BeforeValidator(as_list)] = []
    levels: dict[
        Annotated[str, AfterValidator(_code)], Literal["failure", "warning", "notice", "off"]
    ] = {}


def read_config(tree: Tree) -> Config:
    """The defaults if there is no file; a `FileError` if it is unreadable or invalid."""
    return parse_model(Config, read_text(tree, CONFIG_PATH) or "", CONFIG_PATH)
