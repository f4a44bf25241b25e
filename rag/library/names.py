"""The table from a method's name or an acronym to the papers that use it."""

from rag.library.database import Connection, Database, meta, raise_meta, set_meta, storable
from rag.text.names import NAMES_VERSION, Name, paper_names

_BATCH = 500


def replace(connection: Connection, number: int, names: list[Name]) -> None:
    connection.execute("DELETE FROM names WHERE paper = ?", (number,))
    connection.executemany(
        "INSERT OR IGNORE INTO names VALUES (?, ?, ?, ?, ?)",
        [(name.key, name.introduced, number, name.text, name.expansion) for name in names],
    )


def find(title: str, title_derived: bool, abstract: str) -> list[Name]:
    return paper_names("" if title_derived else title, abstract)


def refresh(database: Database, *, force: bool = False) -> None:
    """Find all names again if other rules found them, in steps that let other writers in."""
    with database.read() as connection:
        if meta(connection, "names_version") == NAMES_VERSION and not force:
            return
    sql = "SELECT number, title, title_derived, abstract FROM papers WHERE number"
    after = 0
    while True:
        with database.read() as connection:
            rows = connection.execute(f"{sql} > ? ORDER BY 1 LIMIT ?", (after, _BATCH)).fetchall()
        found = [find(*row[1:]) for row in rows]
        with database.write() as connection:
            if not rows:
                set_meta(connection, "names_version", NAMES_VERSION)
                raise_meta(connection, "generation")
                return
            for row, names in zip(rows, found, strict=True):
                if connection.execute(f"{sql} = ?", row[:1]).fetchone() == row:
                    replace(connection, row[0], names)
        after = rows[-1][0]


def named(connection: Connection, key: str, limit: int) -> list[tuple[str, Name]]:
    rows = connection.execute(
        """SELECT id, text, introduced, expansion FROM names JOIN papers ON number = paper
        WHERE key = ? ORDER BY introduced DESC, paper LIMIT ?""",
        (storable(key), limit),
    )
    return [(id_, Name(key, text, bool(own), long)) for id_, text, own, long in rows]


def introduced(connection: Connection) -> dict[str, str]:
    return dict(connection.execute("SELECT key, text FROM names WHERE introduced GROUP BY key"))
