import gzip

import pytest
import rdflib
from pyoxigraph import DefaultGraph, NamedNode, RdfFormat, Store, parse

from kb.exports import list_export_formats
from kb.storage.remote_endpoint import ExternalStore
from ontology.namespaces import PREFIXES
from tests.support import virtuoso

FORMATS = {"ntriples": RdfFormat.N_TRIPLES, "turtle": RdfFormat.TURTLE}


def load_triples(path, format):
    store = Store()
    store.load(path.read_bytes(), FORMATS[format])
    return store


def get_all_triples(kb):
    return set(kb.snapshot().store.quads_for_pattern(None, None, None, DefaultGraph()))


@pytest.mark.parametrize("format", FORMATS)
def test_everything_is_the_whole_graph_once(format, examples_kb, exported):
    path = exported(examples_kb, format)
    assert set(load_triples(path, format)) == get_all_triples(examples_kb)
    assert sum(1 for _ in parse(path.read_bytes(), FORMATS[format])) == len(get_all_triples(examples_kb))
    assert path.read_text("utf-8").count("@prefix gg:") == (format == "turtle")


@pytest.mark.parametrize("format", FORMATS)
def test_a_search_gives_its_examples_whole_with_what_they_refer_to(format, examples_kb, exported):
    criteria = {"family": "Turkic", "construction": "negation"}
    path, iris = exported(examples_kb, format, **criteria), examples_kb.search(**criteria).iris()
    store = load_triples(path, format)
    assert sum(1 for _ in parse(path.read_bytes(), FORMATS[format])) == len(store)
    example_triples = {quad for quad in get_all_triples(examples_kb) if quad.subject.value.startswith(tuple(iris))}
    assert example_triples < set(store) < get_all_triples(examples_kb)
    named = {quad.object.value for quad in store if isinstance(quad.object, NamedNode)}
    assert {iri for iri in named if iri.startswith(examples_kb.base)} <= {quad.subject.value for quad in store}
    cited = """SELECT DISTINCT ?example {
        ?work ligt:hasUtterances/ligt:utterance ?example ; dct:bibliographicCitation "Model-written examples" .
        ?example dct:language/gg:topFamily/rdfs:label "Turkic" }"""
    assert sorted(row[0].value for row in store.query(cited, prefixes=PREFIXES)) == iris


@pytest.mark.parametrize("name", ["awkward", "extreme"])
def test_both_formats_hold_the_same_for_rdflib_too(name, request, exported):
    kb = request.getfixturevalue(name)
    turtle, ntriples = (exported(kb, format, format, language="Turkish") for format in ("turtle", "ntriples"))
    assert set(load_triples(turtle, "turtle")) == set(load_triples(ntriples, "ntriples"))
    assert len(rdflib.Graph().parse(turtle, format="turtle")) == len(load_triples(ntriples, "ntriples"))


@pytest.mark.parametrize("name", ["examples_kb", "awkward", "extreme"])
def test_scanning_the_columnar_copy_gives_the_triples_of_the_store(name, request, exported, monkeypatch):
    kb = request.getfixturevalue(name)
    expected = set(load_triples(exported(kb, "ntriples", "store", language="Turkish"), "ntriples"))
    assert kb.snapshot().engine.open_database()
    monkeypatch.setattr("kb.exports.triple_batches._MIN_SCANNED_SUBJECTS", 1)
    assert set(load_triples(exported(kb, "ntriples", "copy", language="Turkish"), "ntriples")) == expected


def test_a_name_that_ends_in_gz_compresses(awkward, exported):
    plain, compressed = (exported(awkward, "ntriples", name).read_bytes() for name in ("it.nt", "it.nt.gz"))
    assert gzip.decompress(compressed) == plain


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory, examples_kb, cli):
    if not virtuoso.find_executable():
        pytest.skip("Virtuoso (virtuoso-t) is not on PATH")
    with (
        virtuoso.run_server(tmp_path_factory.mktemp("virtuoso")) as (address, _),
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("GLOSSGRAPH_PASSWORD", "dba")
        result = cli(
            "publish", f"{address}/sparql-graph-crud-auth", "--user", "dba", "--kb", examples_kb.directory.path
        )
        assert result.exit_code == 0, result.stderr
        yield f"{address}/sparql"


@pytest.mark.parametrize("criteria", [{}, {"language": "Basque"}], ids=["everything", "search"])
def test_an_external_store_gives_the_same_triples(criteria, endpoint, examples_kb, exported):
    there = exported(ExternalStore(endpoint).snapshot(), "ntriples", "there", **criteria)
    assert set(load_triples(there, "ntriples")) == set(
        load_triples(exported(examples_kb, "ntriples", **criteria), "ntriples")
    )


@pytest.mark.parametrize("format", sorted({*list_export_formats()} - {*FORMATS, "xlsx"}))
def test_an_external_store_gives_the_same_files(format, endpoint, examples_kb, exported, cli, tmp_path):
    def read_content(path):
        return {file.name: file.read_bytes() for file in path.iterdir()} if path.is_dir() else path.read_bytes()

    result = cli("export", "--endpoint", endpoint, "--format", format, "--language", "Welsh", "-o", tmp_path / "there")
    assert result.exit_code == 0, result.stderr
    assert read_content(tmp_path / "there") == read_content(exported(examples_kb, format, language="Welsh"))
