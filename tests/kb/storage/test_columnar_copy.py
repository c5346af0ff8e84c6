"""The columnar copy of a generation has exactly the triples of its default graph."""

import shutil
from random import Random

import pytest
from pyoxigraph import DefaultGraph, RdfFormat, Store, parse

from kb.columnar.catalog import read_catalog
from kb.columnar.database import ColumnarDatabase
from kb.columnar.writer import ColumnarWriter
from kb.rdf.iris import DEFAULT_BASE
from kb.sparql.engines import QueryEngine
from kb.storage.generation import COLUMNAR_DIRECTORY
from tests.support.engines import assert_same_answers, create_engine
from tests.support.query_generator import generate_graph


def assert_same_triples(directory, store):
    catalog = read_catalog(directory)
    quads = list(parse(b"".join(ColumnarDatabase(directory, catalog).iter_ntriples()), RdfFormat.N_TRIPLES))
    assert set(quads) == set(store.quads_for_pattern(None, None, None, DefaultGraph()))
    assert len(quads) == len(set(quads)) == catalog.triple_count


def assert_copy_is_current(kb):
    snapshot = kb.snapshot()
    assert_same_triples(snapshot.generation.path / COLUMNAR_DIRECTORY, snapshot.store)


@pytest.mark.parametrize("max_unsorted_share", [0, 100])
def test_last_change_of_a_triple_decides(tmp_path, monkeypatch, max_unsorted_share):
    monkeypatch.setattr("kb.columnar.writer._MAX_UNSORTED_SHARE", max_unsorted_share)
    monkeypatch.setattr("kb.columnar.tables.MIN_TRIPLES_FOR_PARTITIONING", 0)
    monkeypatch.setattr("kb.columnar.tables.MIN_TRIPLES_PER_TABLE", 12)
    random = Random(1)
    lines = generate_graph(random).splitlines(keepends=True)
    store, _ = create_engine(tmp_path / "0", "".join(lines[:70]))
    for generation in (1, 2):
        writer = ColumnarWriter(tmp_path / str(generation), tmp_path / str(generation - 1))
        for _ in range(3):
            added, removed = ("".join(random.sample(lines, 25)).encode() for _ in range(2))
            store.load(added, RdfFormat.N_TRIPLES)
            writer.log.record_additions(added)
            for quad in parse(removed, RdfFormat.N_TRIPLES):
                store.remove(quad)
            writer.log.record_removals(removed)
        writer.write_copy()
        assert_same_triples(tmp_path / str(generation), store)


def test_node_table_follows_changes_and_loses_a_column_that_gets_two_values(tmp_path, monkeypatch):
    monkeypatch.setattr("kb.columnar.writer._MAX_UNSORTED_SHARE", 100)
    monkeypatch.setattr("kb.columnar.tables.MIN_TRIPLES_FOR_PARTITIONING", 0)
    monkeypatch.setattr("kb.columnar.tables.MIN_TRIPLES_PER_TABLE", 1)
    initial = '<a:w1> <a:gloss> "go" .\n<a:w1> <a:tag> "V" .\n<a:tier> <a:item> <a:w1> .\n<a:tier> <a:item> <a:w2> .\n'
    store, _ = create_engine(tmp_path / "0", initial)
    sparql = "SELECT * { ?tier <a:item> ?word . ?word <a:gloss> ?gloss ; <a:tag> ?tag }"
    changes = [  # the removed triples, the added ones, and the numbers of tables that are read and of solutions
        ("", '<a:w2> <a:gloss> "dog" .\n<a:w2> <a:tag> "N" .\n', 1, 2),
        ("<a:tier> <a:item> <a:w1> .\n", "", 1, 1),
        ("", '<a:w2> <a:tag> "V" .\n', 2, 2),
    ]
    for generation, (removed, added, table_count, solution_count) in enumerate(changes, 1):
        writer = ColumnarWriter(tmp_path / str(generation), tmp_path / str(generation - 1))
        for quad in parse(removed, RdfFormat.N_TRIPLES):
            store.remove(quad)
        store.load(added, RdfFormat.N_TRIPLES)
        writer.log.record_removals(removed.encode())
        writer.log.record_additions(added.encode())
        writer.write_copy()
        engine = QueryEngine(store, tmp_path / str(generation), DEFAULT_BASE)
        assert engine.compile_query(sparql).sql.count(" graph.") == table_count
        assert len(assert_same_answers(store, engine, sparql)) == 1 + solution_count


def test_any_text_is_kept_and_named_graphs_are_not(tmp_path):
    literals = [
        '"a\x1fb\x00\tc"',
        '"x <a:g>"',
        '"a  b ."@en',
        r'"\u00e9\\"',
        '"é\\\\"',
        '"a <b"^^<a:t>',
        f'"{"é" * 3_000_000}"',
    ]
    nquads = "".join(f"<a:s> <a:p> {literal} .\n<a:s> <a:q> {literal} <a:g> .\n" for literal in literals).encode()
    store, writer = Store(), ColumnarWriter(tmp_path / "it's [a] copy", None)
    store.load(nquads, RdfFormat.N_QUADS)
    writer.log.record_additions(nquads)
    writer.write_copy()
    assert_same_triples(tmp_path / "it's [a] copy", store)


def test_hash_collision_leaves_queries_to_oxigraph(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr("kb.columnar.change_log.HASH_FUNCTION", "strlen")
    _, engine = create_engine(tmp_path / "columnar", "<a:s> <a:p> <a:o> .\n")
    assert "have the same hash" in caplog.text
    assert "no columnar copy" in engine.plan_query("ASK { ?s ?p ?o }").reason
    assert engine.execute_query("ASK { ?s ?p ?o }")


def test_copy_follows_every_change(kb, write_examples):
    kb.add(write_examples("a.jsonl", "ev-de / house-LOC / in the house", "ev-ler / house-PL / houses"))
    kb.add(write_examples("b.jsonl", "zurafa-lar / giraffe-PL / giraffes"))
    assert_copy_is_current(kb)
    kb.add(write_examples("b.jsonl", "zurafa-da / giraffe-LOC / on the giraffe"))
    assert_copy_is_current(kb)
    kb.remove("b.jsonl")
    assert_copy_is_current(kb)
    cursor = kb.snapshot().engine.open_database().open_cursor()
    assert not cursor.execute("FROM graph.terms WHERE contains(text, 'zurafa')").fetchall()

    shutil.rmtree(kb.snapshot().generation.path / COLUMNAR_DIRECTORY)
    kb.add(write_examples("c.jsonl", "kedi-ler / cat-PL / cats"))
    assert_copy_is_current(kb)


@pytest.mark.parametrize("last_limit_bytes", [10**9, 10**6])
def test_lack_of_memory_is_retried_and_then_leaves_queries_to_oxigraph(tmp_path, monkeypatch, caplog, last_limit_bytes):
    monkeypatch.setattr("kb.columnar.writer._MEMORY_LIMITS_BYTES", (10**6, last_limit_bytes))
    store, engine = create_engine(tmp_path / "columnar", "<a:s> <a:p> <a:o> .\n")
    if last_limit_bytes > 10**6:
        assert_same_triples(tmp_path / "columnar", store)
    else:
        assert "Out of Memory" in caplog.text and not list((tmp_path / "columnar").iterdir())
    assert engine.execute_query("ASK { ?s ?p ?o }")
