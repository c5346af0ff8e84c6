"""DuckDB gives the answers that Oxigraph gives."""

import re
from contextlib import suppress
from contextvars import copy_context
from random import Random

import duckdb
import pytest

from kb.rdf.iris import DEFAULT_BASE
from kb.sparql.deadline import DeadlineExceededError, set_deadline
from kb.sparql.evaluation import evaluate_query
from kb.sparql.sql.errors import UnsupportedQueryError
from tests.support.engines import assert_same_answers, create_engine, list_rows
from tests.support.query_generator import QueryGenerator, generate_graph, generate_single_valued_graph

QUERIES_PER_GRAPH = 60


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    return create_engine(tmp_path_factory.mktemp("graph") / "columnar", generate_graph(Random(0)))


@pytest.mark.parametrize("seed", range(4))
def test_generated_queries_have_the_same_answers(tmp_path, monkeypatch, seed):
    if seed % 2:
        monkeypatch.setattr("kb.columnar.tables.MIN_TRIPLES_FOR_PARTITIONING", 0)
        monkeypatch.setattr("kb.columnar.tables.MIN_TRIPLES_PER_TABLE", 10)
    store, engine = create_engine(tmp_path / "columnar", generate_graph(Random(seed)))
    row_counts = []
    for index in range(QUERIES_PER_GRAPH):
        sparql, is_ordered = QueryGenerator(seed * QUERIES_PER_GRAPH + index).generate_query()
        with suppress(UnsupportedQueryError):
            row_counts.append(len(assert_same_answers(store, engine, sparql, is_ordered)) - 1)
    assert len(row_counts) > 0.75 * QUERIES_PER_GRAPH
    assert sum(map(bool, row_counts)) > 0.3 * QUERIES_PER_GRAPH


@pytest.mark.parametrize("seed", range(2))
def test_patterns_about_one_node_have_the_same_answers_from_the_node_table(tmp_path, monkeypatch, seed):
    monkeypatch.setattr("kb.columnar.tables.MIN_TRIPLES_FOR_PARTITIONING", 0)
    monkeypatch.setattr("kb.columnar.tables.MIN_TRIPLES_PER_TABLE", 1)
    store, engine = create_engine(tmp_path / "columnar", generate_single_valued_graph(Random(seed)))
    star = "SELECT * { ?a gg:p ?b ; gg:integer ?n ; gg:text ?text . ?c gg:q ?a }"
    assert engine.compile_query(star).sql.count(" graph.") == 1
    assert len(assert_same_answers(store, engine, star)) > 1
    checked_count = 0
    for index in range(2 * QUERIES_PER_GRAPH):
        sparql, is_ordered = QueryGenerator(f"{seed} {index}").generate_query()
        with suppress(UnsupportedQueryError):
            if "graph.nodes" in engine.compile_query(sparql).sql:
                checked_count += len(assert_same_answers(store, engine, sparql, is_ordered)) > 1
    assert checked_count > 5


@pytest.mark.parametrize(
    "sparql",
    [
        "SELECT * { ?a gg:p ?b FILTER (false) }",
        "SELECT * { ?a gg:p ?b VALUES ?c { } }",
        "SELECT ?a (EXISTS { ?a gg:q ?a } AS ?loop) { ?a gg:p [] }",
        "SELECT ?a (COUNT(*) AS ?n) { ?a gg:p ?b } GROUP BY ?a HAVING (?a != <http://e.org/n1>)",
        "SELECT (COUNT(*) AS ?n) (SUM(?x) AS ?sum) (AVG(?x) AS ?mean) (MIN(?x) AS ?min) { ?a gg:absent ?b }",
        "SELECT (COUNT(?n + 1) AS ?x) (COUNT(COALESCE(?n)) AS ?y) { VALUES ?n { 1 2 UNDEF } }",
        "SELECT (COUNT(*) AS ?n) { ?a gg:text ?text } GROUP BY LANG(?text) (STRLEN(?text))",
        "SELECT ?a { ?a gg:integer -3 ; gg:decimal 0.50 } VALUES ?a { <http://e.org/n1> <http://e.org/n2> }",
        "BASE <http://e.org/> PREFIX : <n> SELECT $b { <n1> gg:p $b . :2 gg:q* ?b } # }",
        "SELECT * { ?a gg:p ?b OPTIONAL { { ?b gg:q ?c FILTER (BOUND(?a)) } } }",
        "SELECT * { ?a gg:integer ?n FILTER (?n NOT IN () && ?n-1 < 2) }",
        "SELECT * { ?a gg:integer 1 ; gg:p ?b . ?c gg:q ?b ; gg:p* ?d }",
        "SELECT * { VALUES (?p ?n) { (gg:p 1) (gg:p 2) (gg:text 3) (gg:absent 4) ('x' 5) } ?a ?p ?o }",
        "SELECT * { ?a ?p ?o OPTIONAL { ?o gg:q ?b } VALUES ?p { gg:p UNDEF } }",
        "SELECT * { ?a ?p ?o FILTER (isLiteral(?o) && ?o = 1) }",
        "SELECT ?t (UCASE(?t) AS ?upper) (LCASE(?t) AS ?lower) (SUBSTR(?t, 2, 2) AS ?part) { ?a gg:text ?t }",
        r"""SELECT * { ?a gg:text ?t FILTER (?t != "'); DROP TABLE terms; -- $p0 \u0000") }""",
    ],
)
def test_corner_case_has_the_same_answer(graph, sparql):
    assert_same_answers(*graph, sparql)


@pytest.mark.parametrize(
    "sparql",
    [
        "CONSTRUCT { ?b gg:q ?a ; gg:text $t, ?absent } { ?a gg:p ?b OPTIONAL { ?b gg:text ?t } }",
        "PREFIX : <http://e.org/> construct { ?a :r '}' } where { ?a gg:p ?b } ORDER BY DESC(?a) LIMIT 3",
        "CONSTRUCT WHERE { ?a gg:p ?b . ?b gg:any ?c }",
        "CONSTRUCT { gg:s gg:p gg:o } { ?a gg:p ?b }",
        "DESCRIBE ?b <http://e.org/n1> WHERE { ?a gg:p ?b ; gg:integer ?n FILTER (?n > 1) }",
        "DESCRIBE * { ?a gg:p <http://e.org/n1> }",
    ],
)
def test_graph_query_has_the_same_triples(graph, monkeypatch, sparql):
    monkeypatch.setattr("kb.sparql.engines._QUERY_SECONDS", -1)
    store, engine = graph
    plan = engine.plan_query(sparql)
    inlined_query = plan.graph_query.inline_solutions(plan.statement.execute())
    expected = list_rows(evaluate_query(store, sparql, DEFAULT_BASE))
    assert list_rows(evaluate_query(store, inlined_query, DEFAULT_BASE)) == expected != []
    assert list_rows(engine.execute_query(sparql)) == expected


def test_order_of_a_subquery_is_kept(graph):
    ordered = "{ SELECT DISTINCT ?text { ?a gg:string ?text } ORDER BY DESC(?text) }"
    assert_same_answers(*graph, f"SELECT ?text {ordered}", is_ordered=True)
    assert_same_answers(*graph, f"SELECT (GROUP_CONCAT(?text) AS ?all) (SAMPLE(?text) AS ?first) {ordered}")


def test_samples_of_a_group_come_from_one_solution(graph):
    _, engine = graph
    pairs = set(list_rows(engine.execute_query("SELECT ?a ?b ?n { ?a gg:p ?b . ?b gg:integer ?n }")))
    sparql = "SELECT ?a (SAMPLE(?x) AS ?b) (SAMPLE(?y) AS ?n) { ?a gg:p ?x . ?x gg:integer ?y } GROUP BY ?a"
    assert set(list_rows(engine.compile_query(sparql).execute())) < pairs


def test_pages_of_an_unordered_result_are_disjoint(graph):
    _, engine = graph
    sparql = "SELECT * { ?a gg:p ?b . ?b gg:q ?c }"
    rows = list_rows(engine.compile_query(sparql).execute())[1:]
    pages = [engine.compile_query(f"{sparql} LIMIT 4 OFFSET {start}").execute() for start in range(0, len(rows), 4)]
    assert [row for page in pages for row in list_rows(page)[1:]] == rows


def test_terms_are_bound_parameters(graph):
    statement = graph[1].compile_query(
        'SELECT * { ?a gg:text ?t VALUES ?x { "one"@xx gg:two } FILTER REGEX(?t, "three") }'
    )
    assert not re.search("one|xx|two|three", statement.sql)
    assert {"one", "xx", "three"} <= set(statement.parameters.values())


def test_overflow_is_left_to_oxigraph(graph):
    with pytest.raises(UnsupportedQueryError, match="Overflow"):
        graph[1].compile_query("SELECT (?n * 9223372036854775807 AS ?x) { ?a gg:integer ?n }").execute()


@pytest.mark.parametrize(
    "sql",
    [
        "FROM read_text('{path}')",
        "COPY graph.terms TO '{path}'",
        "ATTACH '{path}.db'",
        "SET enable_external_access = true",
        "DELETE FROM graph.terms",
    ],
)
def test_database_cannot_reach_other_files_or_write(graph, tmp_path, sql):
    (tmp_path / "other.txt").write_text("text")
    with pytest.raises((duckdb.PermissionException, duckdb.InvalidInputException)):
        graph[1].open_database().open_cursor().execute(sql.format(path=tmp_path / "other.txt")).fetchall()


def test_query_stops_at_the_deadline(graph):
    patterns = " ".join(f"?s{index} ?p{index} ?o{index} ." for index in range(7))
    statement = graph[1].compile_query(f"SELECT (COUNT(*) AS ?n) {{ {patterns} }}")
    context = copy_context()
    context.run(set_deadline, 0.2)
    with pytest.raises(DeadlineExceededError):
        context.run(statement.execute)
