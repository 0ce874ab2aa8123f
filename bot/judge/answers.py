"""What the models have already answered, kept between runs."""

import json
import logging
import sqlite3
from collections.abc import Callable, Sequence
from hashlib import sha256
from pathlib import Path
from threading import Lock

log = logging.getLogger(__name__)


class Answers:
    """Only a cache: if the file cannot be used, the answers are worked out again."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._lock = Lock()
        self._database: sqlite3.Connection | None = None

    def recall(self, question: Sequence[str], work_out: Callable[[], bytes]) -> bytes:
        # Only a hash is stored, so the cache holds no repository's text.
        key = sha256(json.dumps(question).encode()).digest()
        if rows := self._execute("SELECT answer FROM answers WHERE question = ?", key):
            return rows[0][0]
        answer = work_out()
        self._execute("INSERT OR IGNORE INTO answers VALUES (?, ?)", key, answer)
        return answer

    def _execute(self, statement: str, *values: bytes) -> list[tuple[bytes]]:
        with self._lock:
            try:
                self._database = self._database or self._connect()
                return self._database.execute(statement, values).fetchall()
            except (sqlite3.Error, OSError) as error:
                log.warning("Cannot use %s (%s). Deleting it is safe.", self._path, error)
                self._database = _with_table(sqlite3.connect(":memory:", check_same_thread=False))
                return []

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        database = sqlite3.connect(self._path, timeout=30, check_same_thread=False)
        database.execute("PRAGMA journal_mode = WAL")
        database.execute("PRAGMA synchronous = NORMAL")
        return _with_table(database)


def _with_table(database: sqlite3.Connection) -> sqlite3.Connection:
    database.isolation_level = None
    database.execute("CREATE TABLE IF NOT EXISTS answers (question BLOB PRIMARY KEY, answer BLOB)")
    return database
