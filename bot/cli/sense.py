"""`rulekeeper sense`"""

from pathlib import Path
from typing import Annotated

import typer

from bot.cli.terminal import FormatOption, OnlyOption, Repository


def sense(
    path: Repository = Path(),
    base: Annotated[
        str | None, typer.Option(metavar="REF", help="Only what changed since; by default all.")
    ] = None,
    only: OnlyOption = None,
    output_format: FormatOption = "text",
    audit: Annotated[
        bool, typer.Option("--audit", help="Write AI-DLC's audit rows and detail files.")
    ] = False,
) -> None:
    """Run the sensors on the working tree, those with programs too. Exits 1 if one blocks."""
    from bot.cli.formats import detail_lines, plain_lines
    from bot.cli.local_gate import finish
    from bot.cli.local_sensors import log_locally, sense_locally

    root, report = sense_locally(path, base, only)
    if audit:
        log_locally(root, report)
    finish(report, output_format, plain_lines(detail_lines(report)) or "No sensor applies here.")
