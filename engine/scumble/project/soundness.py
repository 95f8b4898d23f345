"""Whether a project's rows are ones that Scumble could have written. SQLite checks only its own pages."""

from collections.abc import Callable, Iterator
from typing import Any

from scumble.images import MOST_CHANNELS, MOST_PIXELS

Rows = Callable[[str], list[Any]]
COLUMNS = "SELECT m.type, m.name, c.name, c.type FROM sqlite_master m LEFT JOIN pragma_table_info(m.name) c"
FAULTS = (
    f"images WHERE min(height, width, channels) < 1 OR height * width > {MOST_PIXELS} OR channels > {MOST_CHANNELS}"
    " OR plane NOT BETWEEN 0 AND planes - 1 OR instr(CAST(path AS BLOB), x'00') OR path = ''",
    "tiles LEFT JOIN images ON image = id WHERE id IS NULL OR top % 256 OR left % 256"
    " OR top NOT BETWEEN 0 AND height - 1 OR left NOT BETWEEN 0 AND width - 1",
    f"classes WHERE id NOT BETWEEN 0 AND 254 OR colour NOT GLOB '#{'[0-9a-fA-F]' * 6}'"
    " OR length(CAST(colour AS BLOB)) != 7",
    "(SELECT count(*) AS n FROM facts WHERE name IN ('revision', 'next_class') AND typeof(value) = 'integer'"
    " AND value >= 0 OR name = 'settings' AND typeof(value) = 'text') WHERE n != 3",
    "facts WHERE name = 'folder' AND typeof(value) != 'text' OR name = 'next_class' AND value > 255",
    "runs WHERE NOT EXISTS (SELECT 1 FROM iterations WHERE run = id AND iteration = best)",
    "model WHERE run NOT IN (SELECT id FROM runs)",
)
OPTIONAL = ("accuracy", "class_accuracy", "inconsistency")


def sound(rows: Rows, blank: Rows) -> bool:
    """`blank` queries an empty project of the same format."""
    columns = blank(COLUMNS)
    return set(rows(COLUMNS)) >= set(columns) and not any(rows(f"SELECT 1 FROM {f} LIMIT 1") for f in _faults(columns))


def _faults(columns: list[Any]) -> Iterator[str]:
    for _, table, column, kind in columns:
        if kind:
            yield f"{table} WHERE typeof({column}) != '{kind.lower()}'" + f" AND {column} NOTNULL" * (
                column in OPTIONAL
            )
    yield from FAULTS
