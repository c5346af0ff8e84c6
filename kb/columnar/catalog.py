"""The catalog of a columnar copy: the table and statistics of each predicate. Reading it does not import DuckDB."""

from pathlib import Path

import msgspec
from msgspec import Struct

from kb.columnar.terms import Kind

DATABASE_FILENAME = "triples.duckdb"
CATALOG_FILENAME = "catalog.json"
SHARED_TABLE = "other_triples"  # holds every predicate that has no table of its own
NODE_TABLE = "nodes"
LAYOUT_VERSION = 1  # a copy with another layout is ignored, and replaced at the next write


class Predicate(Struct, frozen=True):
    """One predicate of the graph. The sets of kinds can include kinds whose last triple has been deleted."""

    id: int
    table: str
    triple_count: int
    subject_kinds: frozenset[Kind]
    object_kinds: frozenset[Kind]
    # Means over triples rather than over terms, since a join reaches a frequent term more often than a rare one.
    objects_per_subject: float
    subjects_per_object: float


class NodeColumn(Struct, frozen=True):
    """A column of `NODE_TABLE`, with each node's only object of the predicate, or its only subject if `is_inverse`."""

    predicate: str  # an IRI
    is_inverse: bool
    has_integers: bool = False  # whether a second column has the values of these objects
    incomplete_objects: frozenset[int] = frozenset()  # the ids of the objects of the triples that the column lacks


class Catalog(Struct, frozen=True):
    """The predicates of a columnar copy, by IRI."""

    layout: int = LAYOUT_VERSION
    predicates: dict[str, Predicate] = {}
    changes_since_sort: int = 0  # the number of triples added or removed since the tables were last sorted
    node_columns: tuple[NodeColumn, ...] = ()

    @property
    def triple_count(self) -> int:
        return sum(predicate.triple_count for predicate in self.predicates.values())

    def get_column_name(self, column: NodeColumn) -> str:
        return f"{'subject' if column.is_inverse else 'object'}_{self.predicates[column.predicate].id}"

    def list_tables(self) -> list[str]:
        """Return the names of the tables of triples."""
        return sorted({SHARED_TABLE, *(predicate.table for predicate in self.predicates.values())})


def read_catalog(directory: Path) -> Catalog | None:
    """Return the catalog of the columnar copy in `directory`, or None if there is no copy with the current layout."""
    try:
        catalog = msgspec.json.decode((directory / CATALOG_FILENAME).read_bytes(), type=Catalog)
    except (OSError, msgspec.DecodeError):
        return None
    return catalog if catalog.layout == LAYOUT_VERSION else None
