"""A repository's labels, whose names ignore case."""

import re

from .refusals import Refused, Violation, invalid, limit


class Labels:
    def __init__(self, repo):
        self.repo, self._by_name = repo, {}

    def __iter__(self):
        return iter(list(self._by_name.values()))

    def find(self, name):
        return self._by_name.get(name.lower())

    def ensure(self, name):
        return self.find(name) or self.create(name)

    def create(self, name, color="ededed", description=None):
        limit("Label", "name", name, 50)
        limit("Label", "description", description, 100)
        if not re.fullmatch("[0-9a-fA-F]{6}", color):
            raise invalid("Label", "color is invalid", kind=Violation)
        if self.find(name):
            error = {"resource": "Label", "code": "already_exists", "field": "name"}
            raise Refused(422, "Validation Failed", [error])
        label = {"name": name, "color": color, "description": description}
        self._by_name[name.lower()] = label | {"id": self.repo.github.next_id()}
        return self.find(name)
