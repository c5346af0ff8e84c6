"""The worker process that runs clients' queries. The store cannot interrupt a query, but a process can be killed."""

import io
import logging
from collections.abc import Sequence
from dataclasses import dataclass
from multiprocessing.connection import Connection
from typing import Any

from kb.parallel.worker_pool import start_parent_watchdog
from kb.sparql.client import SparqlClient
from kb.sparql.engines import set_process_memory_limit
from kb.sparql.evaluation import Dataset, QueryError
from kb.sparql.result_formats import list_result_formats, write_results
from ontology.errors import GlossgraphError

# The response to any unexpected exception, in a worker or in a view. It reveals nothing about the server.
INTERNAL_ERROR_MESSAGE = "internal error; the server log has the details"
_CHUNK_BYTES = 1 << 20
_IDLE_SECONDS = 0.05  # a worker that has had no task for this long prepares for large queries

_logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class QueryTask:
    """A query to run in a worker."""

    graph: SparqlClient
    sparql: str
    accepted_formats: Sequence[str]  # in the client's order of preference
    dataset: Dataset


@dataclass(frozen=True)
class TaskCompletion:
    """A worker's last message about a task. Large results precede it, as chunks of bytes."""

    format: str | None = None  # None if the client accepts none of `supported_formats`
    supported_formats: Sequence[str] = ()
    last_chunk: bytes = b""  # of the serialized results
    query_error: str | None = None  # the message, if the query is invalid or not allowed
    server_error: str | None = None  # the message, if the store or the worker failed


class _ConnectionWriter(io.RawIOBase):
    """A binary stream that sends each full chunk to `connection`, and holds the rest in `unsent_bytes`."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self.unsent_bytes = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.unsent_bytes += data
        if len(self.unsent_bytes) >= _CHUNK_BYTES:
            self._connection.send(self.unsent_bytes)
            self.unsent_bytes.clear()
        return len(data)


def serve_tasks(connection: Connection, parent_pid: int, memory_bytes: int) -> None:
    """Run the tasks received on `connection` until it closes or the process `parent_pid` exits."""
    start_parent_watchdog(parent_pid)
    set_process_memory_limit(memory_bytes)
    is_preloaded = False
    while True:
        try:
            task = connection.recv()
        except EOFError:
            return
        connection.send(_run_task(task, connection))
        if not is_preloaded and not connection.poll(_IDLE_SECONDS):
            task.graph.preload_engines()
            is_preloaded = True


def _run_task(task: QueryTask, connection: Connection) -> TaskCompletion:
    """Run `task`, send its serialized results to `connection`, and return the completion message."""
    try:
        results = task.graph.execute_query(task.sparql, task.dataset)
        supported_formats = list_result_formats(results)
        format = next((name for name in task.accepted_formats if name in supported_formats), None)
        writer = _ConnectionWriter(connection)
        if format:
            with io.BufferedWriter(writer) as output:
                write_results(results, format, output)
        return TaskCompletion(format, supported_formats, bytes(writer.unsent_bytes))
    except QueryError as error:
        return TaskCompletion(query_error=str(error))
    except GlossgraphError as error:
        return TaskCompletion(server_error=str(error))
    except (OSError, RuntimeError, ValueError) as error:  # the store evaluates lazily, during serialization
        return TaskCompletion(server_error=f"query evaluation failed: {error}")
    except Exception:
        _logger.exception("internal error in a query worker")
        return TaskCompletion(server_error=INTERNAL_ERROR_MESSAGE)
