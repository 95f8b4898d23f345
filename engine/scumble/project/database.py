"""The project's SQLite file: its schema, and opening it safely."""

import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from scumble.errors import ScumbleError
from scumble.project.soundness import sound

APPLICATION = 0x53434D42  # "SCMB"
MAGIC = b"SQLite format 3\0"

SCHEMA = """
CREATE TABLE facts (name TEXT PRIMARY KEY, value NOT NULL);
INSERT INTO facts VALUES ('revision', 0), ('next_class', 0), ('settings', '{}');
CREATE TABLE classes (id INTEGER PRIMARY KEY CHECK (id BETWEEN 0 AND 254), name TEXT NOT NULL, colour TEXT NOT NULL);
CREATE TABLE images (
    id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL, hash TEXT NOT NULL,
    plane INTEGER NOT NULL, planes INTEGER NOT NULL,
    height INTEGER NOT NULL, width INTEGER NOT NULL, channels INTEGER NOT NULL, removed INTEGER NOT NULL
);
CREATE TABLE tiles (
    image INTEGER NOT NULL REFERENCES images, layer TEXT NOT NULL CHECK (layer IN ('labels', 'truth')),
    top INTEGER NOT NULL, left INTEGER NOT NULL, data BLOB NOT NULL, PRIMARY KEY (image, layer, top, left)
);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, started TEXT NOT NULL, settings TEXT NOT NULL,
    revision INTEGER NOT NULL, class_ids TEXT NOT NULL, best INTEGER NOT NULL
);
CREATE TABLE iterations (
    run INTEGER NOT NULL REFERENCES runs, iteration INTEGER NOT NULL, loss REAL NOT NULL, accuracy REAL,
    class_accuracy REAL, step REAL NOT NULL, seconds REAL NOT NULL, weights TEXT NOT NULL,
    PRIMARY KEY (run, iteration)
);
CREATE TABLE model (id INTEGER PRIMARY KEY CHECK (id = 1), run INTEGER NOT NULL REFERENCES runs, data BLOB NOT NULL);
"""
# The statements that take a project from each format to the next. New projects go through them too.
MIGRATIONS = (
    (
        "ALTER TABLE classes ADD COLUMN hidden INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE classes ADD COLUMN locked INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE images ADD COLUMN test INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE iterations ADD COLUMN confusion TEXT NOT NULL DEFAULT '[[]]'",
        "ALTER TABLE iterations ADD COLUMN inconsistency REAL",
        "ALTER TABLE iterations ADD COLUMN roc TEXT NOT NULL DEFAULT '[]'",
    ),
)
FORMAT = 1 + len(MIGRATIONS)


class StorageError(ScumbleError):
    """The project's file could not be read or written."""


def is_project(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def blank_project() -> bytes:
    with _blank(FORMAT) as connection:
        return connection.serialize()


def _blank(version: int) -> closing[sqlite3.Connection]:
    connection = sqlite3.connect(":memory:")
    later = "; ".join(statement for statements in MIGRATIONS[: version - 1] for statement in statements)
    connection.executescript(
        f"PRAGMA application_id = {APPLICATION}; PRAGMA user_version = {version}; {SCHEMA} {later}"
    )
    return closing(connection)


class Database:
    """One connection that threads take turns on.

    It keeps SQLite's rollback journal: a project at rest is then one file, and works on network drives.
    """

    def __init__(self, path: Path) -> None:
        if not is_project(path):
            raise StorageError(f"{path} {'is not a Scumble project' if path.exists() else 'does not exist'}.")
        self.path = path
        self._lock = threading.RLock()
        with self._guarded():
            self._connection = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
        try:
            self._check()
            try:
                self._migrate()
            except StorageError:
                self._migrate_a_copy()
        except StorageError:
            self.close()
            raise

    def _check(self) -> None:
        if self.rows("PRAGMA application_id") != [(APPLICATION,)]:
            raise StorageError(f"{self.path} is not a Scumble project.")
        if self._format() > FORMAT:
            raise StorageError(f"{self.path} was made by a newer Scumble. Update Scumble to open it.")
        with _blank(max(self._format(), 1)) as blank:
            whole = self._format() >= 1 and self.rows("PRAGMA quick_check(1)") == [("ok",)]
            if not (whole and sound(self.rows, lambda query: blank.execute(query).fetchall())):
                raise StorageError(f"{self.path} is damaged.")

    def _format(self) -> int:
        return int(self.rows("PRAGMA user_version")[0][0])

    def _migrate(self) -> None:
        if self._format() < FORMAT:
            with self.transaction():
                for statements in MIGRATIONS[self._format() - 1 :]:
                    for statement in statements:
                        self.rows(statement)
                self.rows(f"PRAGMA user_version = {FORMAT}")

    def _migrate_a_copy(self) -> None:
        """An older project that cannot be written to still opens, and refuses changes as any such project does."""
        with self._guarded(), closing(self._connection) as stored:
            self._connection = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
            stored.backup(self._connection)
        self._migrate()
        self.rows("PRAGMA query_only = 1")

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """For turning stored text into objects."""
        try:
            yield
        except StorageError:
            raise
        except (ScumbleError, ValueError, TypeError, LookupError, OverflowError, RecursionError) as error:
            raise StorageError(f"{self.path} is damaged: its settings or runs cannot be read.") from error

    def rows(self, statement: str, *values: object) -> list[Any]:
        with self._guarded():
            return self._connection.execute(statement, values).fetchall()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All of the block's changes or none. An inner block joins the outer one."""
        with self._guarded():
            if self._connection.in_transaction:
                yield
                return
            self._connection.execute("BEGIN IMMEDIATE")
            with self._connection:
                yield

    def count_revision(self) -> None:
        """Record that what training would learn from has changed."""
        self.rows("UPDATE facts SET value = value + 1 WHERE name = 'revision'")

    def snapshot(self) -> bytes:
        with self._guarded():
            return self._connection.serialize()

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._lock:
            try:
                yield
            except (sqlite3.Error, UnicodeError, OverflowError) as error:
                raise StorageError(f"Cannot use {self.path}: {error}.") from error
