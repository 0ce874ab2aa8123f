"""The judge that the operator chose."""

from bot.judge.llm.settings import JudgeSettings
from bot.judge.local import local_judge
from bot.settings import Settings, from_environment
from checks.conflict.judge import Judge


def configured_judge(settings: Settings) -> Judge:
    local = local_judge(settings.cache, settings.rulekeeper_models)
    chosen = from_environment(JudgeSettings)
    if chosen.rulekeeper_judge == "local":
        return local
    from bot.judge.llm.judge import language_model_judge

    return language_model_judge(chosen, settings.cache, local)
