"""Writes the table `terms`, which gives each distinct term of the graph an integer id."""

import duckdb
import msgspec
from more_itertools import chunked
from pyoxigraph import RdfFormat, Store

from kb.columnar.terms import SECTION_SQL, Kind, encode_term

_CANONICALIZATION_BATCH_SIZE = 50_000
# A blank node, or a literal that needs no unescaping and no canonicalization.
_IS_PLAIN_SQL = r"""(prefix(term, '<') AND NOT contains(term, '\') AND NOT prefix(term, '<<')) OR prefix(term, '_')
    OR (prefix(term, '"') AND NOT contains(term, '\') AND regexp_matches(term, '"(@[a-z]+(-[a-z0-9]+)*)?$'))"""
_PARSE_PLAIN_TERMS_SQL = f"""
SELECT hash,
    CAST(CASE WHEN prefix(term, '<') THEN {Kind.IRI} WHEN prefix(term, '_') THEN {Kind.BLANK}
        WHEN suffix(term, '"') THEN {Kind.STRING} ELSE {Kind.LANGUAGE_STRING} END AS TINYINT) AS kind,
    CASE WHEN prefix(term, '<') THEN term[2:-2] WHEN prefix(term, '_') THEN term[3:]
        ELSE split_part(term, '"', 2) END AS text,
    CASE WHEN prefix(term, '"') THEN split_part(term, '"', 3)[2:] ELSE '' END AS tag
FROM serialized_terms WHERE is_plain
"""
# Spellings with different hashes, such as 1.0 and 1.00, can be one term. All but one of them are aliases.
_ASSIGN_IDS_SQL = f"""
CREATE TEMP VIEW parsed_terms AS {_PARSE_PLAIN_TERMS_SQL} UNION ALL FROM canonicalized_terms;
CREATE TEMP TABLE aliases AS
    SELECT hash, min(hash) OVER (PARTITION BY kind, text, tag) AS main_hash
    FROM parsed_terms SEMI JOIN canonicalized_terms USING (kind, text, tag) QUALIFY hash <> main_hash;
CREATE TEMP VIEW main_terms AS
    SELECT CAST({SECTION_SQL} AS TINYINT) AS section, * FROM parsed_terms ANTI JOIN aliases USING (hash);
CREATE TEMP TABLE term_ids AS SELECT hash, id FROM main_terms JOIN terms USING (section, kind, text, tag);
SET VARIABLE first_id = (SELECT coalesce(max(id), 0) + 1 FROM terms);
CREATE TEMP TABLE new_terms AS
    SELECT hash, section, kind, text, tag FROM main_terms ANTI JOIN term_ids USING (hash) ORDER BY section, text;
DROP TABLE serialized_terms;
CREATE TEMP VIEW numbered_terms AS SELECT rowid + getvariable('first_id') AS id, * FROM new_terms;
INSERT INTO terms SELECT id, section, kind, text, tag FROM numbered_terms WHERE kind <= {Kind.IRI};
CHECKPOINT graph;
-- A result's literals are spread over the table, and reading one compressed string decompresses its whole segment.
SET force_compression = 'uncompressed';
INSERT INTO terms SELECT id, section, kind, text, tag FROM numbered_terms WHERE kind > {Kind.IRI};
CHECKPOINT graph;
RESET force_compression;
INSERT INTO term_ids SELECT hash, id FROM numbered_terms;
INSERT INTO term_ids SELECT aliases.hash, id FROM aliases JOIN term_ids ON term_ids.hash = main_hash;
DROP TABLE new_terms;
"""


class HashCollisionError(ValueError):
    """Two different terms have the same hash."""


def create_dictionary(connection: duckdb.DuckDBPyConnection) -> None:
    """Create the empty table `terms`."""
    connection.execute("CREATE TABLE terms (id INTEGER, section TINYINT, kind TINYINT, text VARCHAR, tag VARCHAR)")


def add_terms(connection: duckdb.DuckDBPyConnection, terms_paths: list[str]) -> None:
    """Add the terms of a change log to `terms`, and create the temporary table `term_ids` with the id of each hash."""
    connection.execute(
        f"CREATE TEMP TABLE serialized_terms AS SELECT *, {_IS_PLAIN_SQL} AS is_plain "
        "FROM (SELECT DISTINCT hash, term FROM read_parquet($paths))",
        {"paths": terms_paths},
    )
    _reject_hash_collisions(connection)
    _canonicalize_terms(connection)
    connection.execute(_ASSIGN_IDS_SQL)


def _reject_hash_collisions(connection: duckdb.DuckDBPyConnection) -> None:
    colliding_terms = connection.execute(
        "SELECT term FROM serialized_terms "
        "WHERE hash = (SELECT hash FROM serialized_terms GROUP BY hash HAVING count(*) > 1 LIMIT 1)"
    ).fetchall()
    if colliding_terms:
        raise HashCollisionError(f"the terms {colliding_terms[0][0]} and {colliding_terms[1][0]} have the same hash")


def _canonicalize_terms(connection: duckdb.DuckDBPyConnection) -> None:
    """Parse typed and escaped terms by loading them into Oxigraph, which converts them to the form that it returns."""
    connection.execute("CREATE TEMP TABLE canonicalized_terms (hash UBIGINT, kind TINYINT, text VARCHAR, tag VARCHAR)")
    rows = connection.execute("SELECT hash, term FROM serialized_terms WHERE NOT is_plain").fetchall()
    for batch in chunked(rows, _CANONICALIZATION_BATCH_SIZE):
        store = Store()
        lines = "".join(f"<hash:{term_hash}> <hash:of> {term} .\n" for term_hash, term in batch)
        store.load(lines, RdfFormat.N_TRIPLES, lenient=True)
        records = [
            {"hash": int(str(quad.subject).removeprefix("<hash:")[:-1]), **encode_term(quad.object)._asdict()}
            for quad in store
        ]
        # DuckDB converts one JSON string much faster than a list of Python objects.
        connection.execute(
            "INSERT INTO canonicalized_terms SELECT unnest(from_json($records, $schema), recursive := true)",
            {
                "records": msgspec.json.encode(records).decode(),
                "schema": '[{"hash": "UBIGINT", "kind": "TINYINT", "text": "VARCHAR", "tag": "VARCHAR"}]',
            },
        )
