"""Writes the columnar copy of a new generation, from the previous copy and a log of changes."""

import logging
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path

import duckdb
import msgspec

from kb.columnar.catalog import CATALOG_FILENAME, DATABASE_FILENAME, SHARED_TABLE, Catalog, read_catalog
from kb.columnar.change_log import ChangeLog
from kb.columnar.database import ColumnarDatabase, connect_database
from kb.columnar.dictionary import add_terms, create_dictionary
from kb.columnar.errors import convert_duckdb_errors
from kb.columnar.node_table import update_node_table
from kb.columnar.tables import apply_changes, create_table

# Beyond its limit DuckDB spills to the log's directory, but some operators fail. The next limit is then tried.
_MEMORY_LIMITS_BYTES = (2_000_000_000, 4_000_000_000, 8_000_000_000)
_MAX_THREAD_COUNT = 4  # each thread needs memory that cannot be spilled
# New rows are appended. The tables are sorted again once the changes exceed this share of their rows.
_MAX_UNSORTED_SHARE = 0.3
_MIN_TRIPLES_FOR_THREADS = 1_000_000
_LOG_DIRECTORY = "log"

_logger = logging.getLogger(__name__)


def _read_usable_catalog(directory: Path) -> Catalog | None:
    """Return the catalog of the copy in `directory`, or None if there is no copy or it cannot be opened."""
    if catalog := read_catalog(directory):
        with suppress(duckdb.Error), connect_database(directory, is_read_only=True):
            return catalog
    return None


class ColumnarWriter:
    """Collects changes in `log`, and writes the copy to the new directory `directory`.

    The copy starts as the one in `base_directory`, if that is given and usable; `has_base` says whether it was.
    """

    def __init__(self, directory: Path, base_directory: Path | None) -> None:
        directory.mkdir()
        self._directory = directory
        self._base_directory = base_directory
        self._base_catalog = _read_usable_catalog(base_directory) if base_directory else None
        self.has_base = self._base_catalog is not None
        self.log = ChangeLog(directory / _LOG_DIRECTORY)
        # Copying a large database takes about a second, which overlaps with the transaction's other work.
        self._executor = ThreadPoolExecutor(max_workers=1)
        self._early_copy = self._executor.submit(self._copy_base_database) if self.has_base else None

    def discard_base(self) -> None:
        """Start again from an empty copy and an empty log, so that nothing of deleted triples remains."""
        self._base_catalog = None
        self._delete_log()
        self.log = ChangeLog(self._directory / _LOG_DIRECTORY)

    @convert_duckdb_errors()
    def write_copy(self) -> None:
        """Write the copy. A hash collision, an RDF 1.2 term or a lack of memory leaves all queries to Oxigraph."""
        try:
            catalog = self._write_database()
        except (ValueError, duckdb.OutOfMemoryException) as error:
            _logger.warning("no columnar copy of the graph was written, so large queries will be slow: %s", error)
            self._delete_database()
        else:
            (self._directory / CATALOG_FILENAME).write_bytes(msgspec.json.encode(catalog))
        self._delete_log()

    def close(self) -> None:
        self._executor.shutdown()
        self.log.close()

    def _write_database(self) -> Catalog:
        catalog = self._base_catalog
        self.log.flush()
        if (
            catalog
            and self._base_directory
            and catalog.changes_since_sort + self.log.line_count > _MAX_UNSORTED_SHARE * catalog.triple_count
        ):
            self.log.record_initial_triples(ColumnarDatabase(self._base_directory, catalog).iter_ntriples())
            catalog = None
        for memory_bytes in _MEMORY_LIMITS_BYTES[:-1]:
            with suppress(duckdb.OutOfMemoryException):
                return self._apply_log(catalog, memory_bytes)
        return self._apply_log(catalog, _MEMORY_LIMITS_BYTES[-1])

    def _apply_log(self, catalog: Catalog | None, memory_bytes: int) -> Catalog:
        """Write the database, starting from the base copy if its `catalog` is given."""
        early_copy, self._early_copy = self._early_copy, None
        if early_copy:
            early_copy.result()
        if not (catalog and early_copy):
            self._delete_database()
            if catalog:
                self._copy_base_database()
        self.log.flush()
        triple_count = self.log.line_count + (catalog.triple_count if catalog else 0)
        connection = connect_database(
            self._directory,
            is_read_only=False,
            memory_limit=f"{memory_bytes}B",
            temp_directory=str(self.log.directory / "spill"),
            enable_external_file_cache=False,
            checkpoint_threshold="1TB",
            threads=1 if triple_count < _MIN_TRIPLES_FOR_THREADS else min(os.cpu_count() or 1, _MAX_THREAD_COUNT),
        )
        with closing(connection):
            if not catalog:
                create_dictionary(connection)
                create_table(connection, SHARED_TABLE)
            catalog = catalog or Catalog()
            if self.log.line_count:
                add_terms(connection, self.log.terms_paths)
                catalog = update_node_table(connection, apply_changes(connection, self.log.changes_paths, catalog))
            connection.execute("CHECKPOINT graph")
        return catalog

    def _copy_base_database(self) -> None:
        assert self._base_directory
        path = shutil.copyfile(self._base_directory / DATABASE_FILENAME, self._directory / DATABASE_FILENAME)
        with path.open("r+b") as file:
            os.fsync(file.fileno())  # or DuckDB's checkpoint would wait for it

    def _delete_database(self) -> None:
        for path in self._directory.glob(f"{DATABASE_FILENAME}*"):  # with its write-ahead log
            path.unlink()

    def _delete_log(self) -> None:
        self.log.close()
        shutil.rmtree(self.log.directory)
