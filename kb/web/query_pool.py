"""Run queries in worker processes, and kill a worker whose query exceeds a limit.

Results are buffered until they are complete, so a response is never truncated.
"""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from tempfile import SpooledTemporaryFile
from typing import IO

import psutil
from loky.backend import get_context
from werkzeug.exceptions import (
    BadRequest,
    InternalServerError,
    RequestEntityTooLarge,
    ServiceUnavailable,
    UnprocessableEntity,
)

from kb.sparql.client import SparqlClient
from kb.web.limits import MEGABYTE, Limits
from kb.web.query_worker import QueryTask, TaskCompletion, serve_tasks
from kb.web.timeouts import acquire_before_deadline

_POLL_INTERVAL_SECONDS = 0.05
_QUEUE_TIMEOUT_SECONDS = 5
_STARTUP_SECONDS = 10  # how long a worker may take to start on a loaded machine
# After this CPU time a query's process priority is lowered, in favour of short queries and the pages.
# Such a worker is not reused, so this must exceed the time that a new worker takes to start and to load DuckDB.
_NORMAL_PRIORITY_SECONDS = 3
_LOW_PRIORITY = getattr(psutil, "IDLE_PRIORITY_CLASS", 15)  # a priority class on Windows, a nice value elsewhere
_MAX_IN_MEMORY_RESULT_BYTES = MEGABYTE  # larger results are buffered on disk


@dataclass(frozen=True)
class QueryResult:
    """The serialized results of a query."""

    format: str | None  # None if the client accepts none of `supported_formats`
    supported_formats: Sequence[str]
    body: IO[bytes]
    size_bytes: int


class _Worker:
    """A worker process that runs queries on one snapshot, `graph`."""

    def __init__(self, graph: SparqlClient, memory_bytes: int) -> None:
        self.graph = graph
        self.has_low_priority = False
        context = get_context("loky")
        self.connection, child_connection = context.Pipe()
        self._process = context.Process(
            target=serve_tasks, args=(child_connection, os.getpid(), memory_bytes), daemon=True
        )
        self._process.start()
        child_connection.close()
        self._process_info = psutil.Process(self._process.pid)

    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    def get_memory_bytes(self) -> int:
        return int(self._process_info.memory_info().rss)

    def get_cpu_seconds(self) -> float:
        times = self._process_info.cpu_times()
        return float(times.user + times.system)

    def reduce_priority(self) -> None:
        if not self.has_low_priority:
            self.has_low_priority = True
            priority = max(_LOW_PRIORITY, self._process_info.nice())
            # On Linux each thread has its own priority, and DuckDB has several.
            ids = [thread.id for thread in self._process_info.threads()] if psutil.LINUX else [self._process_info.pid]
            for process_id in ids:
                with suppress(psutil.NoSuchProcess):
                    psutil.Process(process_id).nice(priority)

    def terminate_process(self) -> None:
        self._process.terminate()
        self._process.join()
        self.connection.close()


class QueryPool:
    """A thread-safe pool of worker processes that enforces `limits`."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self._admission_slots = threading.Semaphore(limits.running + limits.waiting)
        self._execution_slots = threading.Semaphore(limits.running)
        self._idle_workers: list[_Worker] = []
        self._idle_workers_lock = threading.Lock()

    def run_task(self, task: QueryTask, is_client_disconnected: Callable[[], bool]) -> QueryResult:
        """Run `task` in a worker and return its complete results.

        Raise an HTTPException if the query fails or exceeds a limit, or if `is_client_disconnected()` becomes true.
        """
        if len(task.sparql.encode()) > self._limits.query_bytes:
            raise RequestEntityTooLarge(f"the query exceeds the size limit of {self._limits.query_bytes:,} bytes")
        body = SpooledTemporaryFile(_MAX_IN_MEMORY_RESULT_BYTES)  # noqa: SIM115 (the response closes it)
        with self._acquire_slot(), self._acquire_worker(task.graph) as worker:
            try:
                worker.connection.send(task)
                completion = self._receive_results(worker, body, is_client_disconnected)
            except (EOFError, ConnectionError, psutil.NoSuchProcess):
                raise BadRequest("the query crashed the SPARQL engine; it may be nested too deeply") from None
        if completion.query_error:
            raise BadRequest(completion.query_error)
        if completion.server_error:
            raise InternalServerError(completion.server_error)
        size_bytes = body.tell()
        body.seek(0)
        return QueryResult(completion.format, completion.supported_formats, body, size_bytes)

    def _receive_results(
        self, worker: _Worker, body: IO[bytes], is_client_disconnected: Callable[[], bool]
    ) -> TaskCompletion:
        """Write the result chunks from `worker` to `body` until the task completes, enforcing the limits."""
        limits = self._limits
        start_time, start_cpu_seconds = time.monotonic(), worker.get_cpu_seconds()
        while True:
            message = worker.connection.recv() if worker.connection.poll(_POLL_INTERVAL_SECONDS) else b""
            body.write(message.last_chunk if isinstance(message, TaskCompletion) else message)
            if body.tell() > limits.result_bytes:
                raise UnprocessableEntity(
                    f"the results exceed the size limit of {limits.result_bytes / MEGABYTE:g} MB; add a LIMIT clause"
                )
            if isinstance(message, TaskCompletion):
                return message
            elapsed_seconds = time.monotonic() - start_time
            cpu_seconds = worker.get_cpu_seconds() - start_cpu_seconds
            # The client gets its error at the request's deadline. A worker that has had little CPU time continues, or
            # an overloaded server would terminate every new worker before it had finished starting.
            is_timed_out = min(elapsed_seconds, cpu_seconds) > limits.seconds
            if is_timed_out or elapsed_seconds > limits.seconds + _STARTUP_SECONDS or is_client_disconnected():
                raise ServiceUnavailable(f"the query exceeded the time limit of {limits.seconds:g} s")
            if elapsed_seconds > _POLL_INTERVAL_SECONDS and worker.get_memory_bytes() > limits.memory_bytes:
                raise ServiceUnavailable(
                    f"the query exceeded the memory limit of {limits.memory_bytes / MEGABYTE:g} MB"
                )
            if cpu_seconds > _NORMAL_PRIORITY_SECONDS:
                worker.reduce_priority()

    @contextmanager
    def _acquire_slot(self) -> Iterator[None]:
        """Wait for an execution slot. Raise ServiceUnavailable if the queue is full or the wait times out."""
        busy_error = ServiceUnavailable(
            "the server is busy with other queries; retry later", retry_after=_QUEUE_TIMEOUT_SECONDS
        )
        if not self._admission_slots.acquire(blocking=False):
            raise busy_error
        try:
            if not acquire_before_deadline(self._execution_slots, _QUEUE_TIMEOUT_SECONDS):
                raise busy_error
            try:
                yield
            finally:
                self._execution_slots.release()
        finally:
            self._admission_slots.release()

    @contextmanager
    def _acquire_worker(self, graph: SparqlClient) -> Iterator[_Worker]:
        """Yield an idle or new worker for `graph`. Return it to the pool afterwards if it is reusable."""
        with self._idle_workers_lock:
            self._terminate_stale_workers(graph)
            worker = self._idle_workers.pop() if self._idle_workers else _Worker(graph, self._limits.memory_bytes)
        try:
            yield worker
        except BaseException:
            worker.terminate_process()
            raise
        if worker.has_low_priority:  # an unprivileged process cannot raise its priority again
            worker.terminate_process()
        else:
            with self._idle_workers_lock:
                self._idle_workers.append(worker)

    def _terminate_stale_workers(self, graph: SparqlClient) -> None:
        # A worker on an earlier snapshot would keep that snapshot's deleted files on disk.
        stale_workers = [worker for worker in self._idle_workers if worker.graph != graph or not worker.is_alive()]
        for worker in stale_workers:
            self._idle_workers.remove(worker)
            worker.terminate_process()
