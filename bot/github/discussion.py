"""A pull request's comments, each list read when first needed and only once."""

from bot.github import comments
from bot.github.client import Api
from bot.github.comments import Comment


class Discussion:
    def __init__(self, api: Api, number: int) -> None:
        self._api = api
        self._number = number
        self._conversation: list[Comment] | None = None
        self._threads: list[Comment] | None = None

    async def conversation(self) -> list[Comment]:
        if self._conversation is None:
            self._conversation = await comments.in_conversation(self._api, self._number)
        return self._conversation

    async def threads(self) -> list[Comment]:
        if self._threads is None:
            self._threads = await comments.in_threads(self._api, self._number)
        return self._threads
