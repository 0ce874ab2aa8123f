"""The real command, with the scripted judge and short pauses between a job's attempts."""

import sys

from bot.cli.main import main
from bot.judge import configured
from tests.harness.scripted_judge import ScriptedJudge

if __name__ == "__main__":
    configured.configured_judge = lambda settings: ScriptedJudge()
    if sys.argv[1:2] == ["serve"]:
        from bot.server import worker

        worker.RETRY_SECONDS = (0.05, 0.1)
    main()
