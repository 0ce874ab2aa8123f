"""Errors in what users wrote. Each message says what to do about it."""


class InputError(Exception):
    """A request that cannot be carried out as given."""


class FileError(InputError):
    """A fault at one line of a file."""

    def __init__(self, path: str, line: int, problem: str) -> None:
        super().__init__(f"{path}:{line}: {problem}")
        self.path = path
        self.line = line
        self.problem = problem
