"""What happens when a writer is killed, interrupted or out of disk, and when a server is overloaded."""

import json
import os
import random
import resource
import shutil
import signal
import sqlite3
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress

import psutil
import pytest
import requests

from kb import KnowledgeBase
from kb.parallel.worker_pool import MIN_EXAMPLES_FOR_PARALLELISM

COUNT = "SELECT (COUNT(*) AS ?n) { ?e a ligt:Utterance ; ligt:hasWords ?words ; dct:language/gg:exampleCount ?all }"
CAT = "Kedi uyu-du / cat sleep-PST / The cat slept."


def generate_examples(count):
    return [f"{n} kedi uyu-du / {n} cat sleep-PST / {n} cats slept." for n in range(2, count + 2)]


def read_quads(path):
    return set(KnowledgeBase(path).snapshot().store)


def wait_until(condition, process=None):
    deadline = time.monotonic() + 120
    while not condition() and (process is None or process.poll() is None):
        assert time.monotonic() < deadline
        time.sleep(0.005)


def count_cached_parses(kb):
    with (
        suppress(sqlite3.Error),
        closing(sqlite3.connect(f"file:{kb.directory.parse_cache}?mode=ro", uri=True)) as database,
    ):
        return database.execute("SELECT COUNT(*) FROM parses").fetchone()[0]
    return 0


def have_terminated(processes):
    def has_terminated(process):
        with suppress(psutil.NoSuchProcess):
            return process.status() == psutil.STATUS_ZOMBIE
        return True

    return all(map(has_terminated, processes))


@pytest.mark.parametrize("command", ["add", "remove", "rebuild"])
def test_kill_at_any_moment_leaves_a_consistent_state(kb, write_examples, start, tmp_path, command):
    more = write_examples("more.jsonl", *generate_examples(20), work="More model-written examples")
    kb.add(write_examples("a.jsonl", *generate_examples(30)), more)
    if command == "add":
        kb.remove(more)
    arguments = ["--base-iri", "http://example.org/"] if command == "rebuild" else [more]

    def start_on_copy(copy):
        shutil.copytree(kb.directory.path, copy)
        process = start(command, *arguments, "--kb", copy, stderr=subprocess.DEVNULL)
        wait_until((copy / "generations" / ".staging").exists, process)
        return process, time.monotonic()

    process, start_time = start_on_copy(tmp_path / "whole")
    assert process.wait() == 0
    duration, states = time.monotonic() - start_time, [read_quads(kb.directory.path), read_quads(tmp_path / "whole")]
    assert states[0] != states[1]
    rng = random.Random(command)
    for attempt in range(3):
        process, _ = start_on_copy(copy := tmp_path / f"killed{attempt}")
        time.sleep(duration * (attempt + rng.random()) / 3)
        process.kill()
        process.wait()
        assert read_quads(copy) in states
        KnowledgeBase(copy).add(write_examples("next.jsonl", CAT))
        assert not (copy / "generations" / ".staging").exists() and len(list((copy / "generations").iterdir())) == 1


@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGKILL])
def test_stopped_add_leaves_no_worker_and_finished_work_is_not_parsed_again(
    kb, write_examples, start, signal_number, monkeypatch
):
    kb.add(write_examples("a.jsonl", CAT))
    before, examples = read_quads(kb.directory.path), generate_examples(MIN_EXAMPLES_FOR_PARALLELISM)
    sources = write_examples("few.jsonl", *examples[:20]), write_examples("many.jsonl", *examples[20:])
    process = start(
        "add", *sources, "--kb", kb.directory.path, "--workers", 2, stderr=subprocess.PIPE, start_new_session=True
    )
    wait_until(lambda: count_cached_parses(kb) > 1, process)
    workers = psutil.Process(process.pid).children(recursive=True)
    (os.killpg if signal_number == signal.SIGINT else os.kill)(process.pid, signal_number)
    wait_until(lambda: have_terminated(workers))
    stderr_text = process.communicate()[1]
    assert len(workers) >= 2 and process.returncode != 0 and "Traceback" not in stderr_text
    assert read_quads(kb.directory.path) == before

    parsed = []
    monkeypatch.setattr("ingest.enrich.batches.parse_translations", lambda texts, _: parsed.extend(texts) or {})
    KnowledgeBase(kb.directory.path, workers=1).add(sources[0])
    assert parsed == []


@pytest.mark.parametrize("max_file_bytes", [2_000, 300_000])
def test_full_disk_leaves_the_published_state_intact(kb, write_examples, start, max_file_bytes):
    kb.add(write_examples("a.jsonl", *generate_examples(100)))
    before, more = (
        read_quads(kb.directory.path),
        write_examples("b.jsonl", *generate_examples(100), work="More model-written examples"),
    )

    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (max_file_bytes, max_file_bytes))

    process = start("add", more, "--kb", kb.directory.path, stderr=subprocess.PIPE, preexec_fn=fill_disk)
    stderr_text = process.communicate()[1]
    assert process.returncode == 1 and "File too large" in stderr_text and "Traceback" not in stderr_text
    assert read_quads(kb.directory.path) == before
    assert kb.add(more).added


def test_cluster_finishes_although_a_worker_is_killed(kb, write_examples):
    from distributed import LocalCluster

    sources = [
        write_examples(f"{n}.jsonl", *generate_examples(20), work=f"Model-written examples {n}") for n in range(8)
    ]
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None)
    with cluster, ThreadPoolExecutor() as pool:
        adding = pool.submit(KnowledgeBase(kb.directory.path, scheduler=cluster.scheduler_address).add, *sources)
        worker = cluster.workers[0]
        wait_until(lambda: cluster.scheduler.workers[worker.worker_address].processing or adding.done())
        assert not adding.done()
        os.kill(worker.pid, signal.SIGKILL)
        assert adding.result().counts["projected"] == 160
    from_cluster = read_quads(kb.directory.path)
    kb.rebuild()
    assert read_quads(kb.directory.path) == from_cluster


def test_overloaded_server_gives_right_answers_or_a_clear_503(kb, write_examples, serving, start):
    """Sixteen clients, runaway queries and an add, for LOAD_TEST_SECONDS (a minute in CI)."""
    kb.add(write_examples("a.jsonl", *generate_examples(50)))
    more = write_examples("b.jsonl", *generate_examples(70), work="More model-written examples")
    seconds, finished = float(os.environ.get("LOAD_TEST_SECONDS", 6)), []

    observed_counts = set()

    def run_client(number):
        query = "SELECT (COUNT(*) AS ?n) { ?a ?b ?c . ?d ?e ?f . ?g ?h ?i }" if number < 2 else COUNT
        answers = []
        with requests.Session() as session:
            while not finished:
                response = session.get(f"{address}/sparql", params={"query": query}, timeout=60)
                if response.status_code == 503:
                    assert "time limit" in response.text or "busy" in response.text
                else:
                    answers.append(int(json.loads(response.text)["results"]["bindings"][0]["n"]["value"]))
                    observed_counts.add(answers[-1])
                time.sleep(0.05)
        return answers

    with serving("--kb", kb.directory.path, "--timeout", 2) as address, ThreadPoolExecutor(16) as pool:
        clients = [pool.submit(run_client, number) for number in range(16)]
        try:
            time.sleep(seconds / 3)
            wait_until(lambda: 50 in observed_counts)
            children = [child for child in psutil.Process().children() if not have_terminated([child])]
            server = next(child for child in children if str(kb.directory.path) in child.cmdline())
            memory = server.memory_info().rss
            assert start("add", more, "--kb", kb.directory.path, stderr=subprocess.DEVNULL).wait() == 0
            time.sleep(2 * seconds / 3)
            wait_until(lambda: 120 in observed_counts)
            growth = server.memory_info().rss - memory
        finally:
            finished.append(True)
        answers = [item.result() for item in clients]
    assert all(client_answers == sorted(client_answers) for client_answers in answers)
    assert {count for client_answers in answers for count in client_answers} == {50, 120}
    assert growth < 50_000_000
