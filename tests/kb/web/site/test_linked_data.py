import gzip
import re
from urllib.parse import urljoin

import lxml.html
import pytest
from pyoxigraph import Literal, NamedNode, RdfFormat, parse
from rdflib import RDFS, Graph, URIRef
from rdflib.compare import isomorphic
from rdflib.namespace import VOID

from ingest.example import Example, Language, Work
from ingest.source_loader import Source
from kb import Configuration
from kb.web import create_app
from ontology.namespaces import expand_curie


def fetch_graph(client, path, accept="text/turtle"):
    response = client.get(path, headers={"Accept": accept})
    assert (response.status_code, response.mimetype) == (200, accept), path
    assert "Accept" in response.vary
    return Graph().parse(data=response.text, format=accept)


def fetch_dump(client):
    with client.get("/dump.nt.gz") as response:
        return [quad.triple for quad in parse(gzip.decompress(response.data), RdfFormat.N_TRIPLES)]


def test_minted_iris_are_dereferenceable(client, site_kb):
    triples = fetch_dump(client)
    terms = {term for triple in triples for term in triple if isinstance(term, NamedNode)}
    minted_iris = sorted(term.value for term in terms if term.value.startswith(site_kb.base))
    # One view serves all subjects that differ only in ids and numbers, so one of each pattern is requested.
    iris_by_pattern = {
        re.sub(r"\d+", "0", re.sub(r"(igt/\w+)/[^/]+|\b[0-9a-f]{8,}\b", r"\1/id", iri)): iri for iri in minted_iris
    }
    assert len(minted_iris) > 1000 and len(iris_by_pattern) > 25
    non_subjects = set(minted_iris) - {triple.subject.value for triple in triples}
    for iri in non_subjects.union(iris_by_pattern.values()):
        response = client.get("/" + iri.removeprefix(site_kb.base), headers={"Accept": "application/n-triples"})
        assert f"<{iri}>" in response.text, iri
    for iri in [*iris_by_pattern.values(), site_kb.base, site_kb.base + "records"]:
        path = "/" + iri.removeprefix(site_kb.base)
        assert client.get(path, headers={"Accept": "text/html"}).text.count("<h1") == 1, iri
        assert (URIRef(iri), None, None) in fetch_graph(client, path, "application/ld+json"), iri


def test_example_description_includes_its_parts_and_is_equal_in_every_format(client, find_example_path):
    path = find_example_path(form="kovaladı")
    turtle = fetch_graph(client, path)
    assert {"kedi", "yi", "chased"} <= {str(label) for label in turtle.objects(None, RDFS.label)}
    for media_type in ("application/ld+json", "application/rdf+xml", "application/n-triples"):
        assert isomorphic(turtle, fetch_graph(client, path, media_type))


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("*/*", "text/html"),
        ("text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "text/html"),
        ("text/html;q=0.3, text/turtle", "text/turtle"),
        ("text/turtle;q=0.5, application/ld+json;q=0.9", "application/ld+json"),
        ('application/ld+json; profile="http://www.w3.org/ns/json-ld#expanded"', "application/ld+json"),
        ("application/rdf+xml, */*;q=0.1", "application/rdf+xml"),
        ("text/turtle;q=0.2, text/html;q=0.8", "text/html"),
    ],
)
def test_format_is_negotiated(client, accept, expected):
    assert client.get("/language/nucl1301", headers={"Accept": accept}).mimetype == expected


def test_unsupported_media_type_returns_406(client):
    assert client.get("/language/nucl1301", headers={"Accept": "image/png"}).status_code == 406


def test_void_counts_agree_with_the_dump(client, site_kb):
    void, dataset = fetch_graph(client, "/.well-known/void"), URIRef(site_kb.base)
    assert void.value(dataset, VOID.triples).toPython() == len(fetch_dump(client))
    assert str(void.value(dataset, VOID.dataDump)) == "https://example.org/igt/dump.nt.gz"
    assert str(void.value(dataset, VOID.sparqlEndpoint)) == "https://example.org/igt/sparql"
    example_partition = void.value(None, VOID["class"], URIRef(expand_curie("ligt:Utterance")))
    assert void.value(example_partition, VOID.entities).toPython() == 29


def test_vocabulary_defines_every_term_that_the_graph_uses(client):
    used_terms = {term.value for triple in fetch_dump(client) for term in triple if not isinstance(term, Literal)}
    defined_terms = set(map(str, fetch_graph(client, "/vocabulary").subjects(RDFS.label)))
    assert {term for term in used_terms if term.startswith(expand_curie("gg:"))} - defined_terms == set()


def test_concurrent_downloads_are_limited(client, monkeypatch):
    monkeypatch.setattr("kb.web.downloads._QUEUE_TIMEOUT_SECONDS", 0)
    responses = [client.get("/dump.nt.gz") for _ in range(4)]
    assert [response.status_code for response in responses] == [200, 200, 200, 503]
    for response in responses:
        response.close()
    monkeypatch.undo()  # a slot is released by the download's thread, so the next request must wait for it
    assert fetch_dump(client)


@pytest.mark.parametrize(
    ("public_url", "path", "script_name"),
    [
        ("https://example.org/igt/language/nucl1301", "/igt/language/nucl1301", ""),
        ("https://proxy.example/a/b/language/nucl1301", "/language/nucl1301", ""),
        ("https://proxy.example/mounted/language/nucl1301", "/language/nucl1301", "/mounted"),
    ],
    ids=["prefix forwarded", "prefix removed", "mounted by the WSGI server"],
)
def test_links_resolve_behind_a_proxy(client, public_url, path, script_name):
    page = lxml.html.fromstring(client.get(path, base_url=f"http://localhost{script_name}").text)
    root_url = public_url.removesuffix("language/nucl1301")
    links = {urljoin(public_url, link) for link in page.xpath("//@href | //@src") if not link.startswith("https://")}
    assert {f"{root_url}static/site.css", f"{root_url}family/turk1311", root_url} <= links
    assert all(link.startswith(root_url) for link in links)


def test_prefix_without_trailing_slash_is_redirected(client):
    assert urljoin("https://example.org/igt", client.get("/igt").location) == "https://example.org/igt/"


def test_withheld_example_is_in_no_page_dump_or_query(kb):
    cited = Example(("kedi",), ("cat",), "a cat", Language("Turkish", "nucl1301", "tur"), work=Work("Model-written"))
    uncited = Example(("gizli",), ("secret",), "a secret", cited.language)
    configuration = Configuration(base_iri="https://example.org/example/")
    kb.add_sources([Source("both", "/both", "jsonl", [cited, uncited])], configuration)
    client, [iri] = create_app(kb).test_client(), kb.search(gloss="secret").iris()
    path = "/" + iri.removeprefix(kb.base)
    assert "gizli" in client.get(path).text and "gizli" in client.get(f"/example{path}").text
    kb.rebuild(Configuration(withhold_uncited=True))
    assert client.get(path).status_code == 404
    for text in (client.get("/search").text, client.get("/language/nucl1301").text, str(fetch_dump(client))):
        assert "kedi" in text and "gizli" not in text
    assert not kb.query('ASK { { ?s ?p ?o } UNION { GRAPH ?g { ?s ?p ?o } } FILTER (CONTAINS(STR(?o), "gizli")) }')
