"""Long columns of numbers, fetched as one row.

`sqlite3` gives up the interpreter's lock for every row. Beside a busy thread, getting it back is most of the time.
"""

import json

from organizer.library.db.clauses import Clause
from organizer.library.db.store import Store


def gathered(store: Store, query: Clause, *columns: str) -> list[list[int]]:
    """Some of a query's columns, in its order."""
    arrays = ", ".join(f"json_group_array({column})" for column in columns)
    [row] = store.rows(f"SELECT {arrays} FROM ({query.sql})", query.values)
    return list(map(json.loads, row))
