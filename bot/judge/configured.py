"""The judge that the operator chose."""

from bot.judge.local import local_judge
from bot.settings import Settings
from checks.conflict.judge import Judge


def configured_judge(settings: Settings) -> Judge:
    return local_judge(settings.cache, settings.rulekeeper_models)
