"""Loads the graph into an external store, by the SPARQL 1.1 Graph Store HTTP Protocol."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from more_itertools import chunked
from pyoxigraph import DefaultGraph, NamedNode
from requests.auth import AuthBase, HTTPBasicAuth, HTTPDigestAuth

from kb.progress import create_progress_bar
from kb.rdf.iris import build_records_iri
from kb.rdf.ntriples import NTriplesBuffer, format_literal, serialize_ntriples
from kb.storage.remote_endpoint import create_store_error, send_request
from kb.storage.snapshot import Snapshot

# Virtuoso rejects a request of more than 10 MB. A record is as long as some thirty other triples.
_TRIPLES_PER_REQUEST = 20_000
_RECORDS_PER_REQUEST = 500


@dataclass
class GraphStore:
    """A Graph Store Protocol endpoint."""

    url: str
    auth: AuthBase | None = None

    def log_in(self, user: str, password: str, graph: str) -> None:
        """Use the authentication scheme that the store requests, preferring Digest to a cleartext password."""
        challenge = send_request("GET", self.url, params={"graph": f"{graph}none"}).headers.get("WWW-Authenticate", "")
        scheme = HTTPDigestAuth if "digest" in challenge.lower() else HTTPBasicAuth
        self.auth = scheme(user, password)

    def delete_graph(self, graph: str) -> None:
        response = send_request("DELETE", self.url, params={"graph": graph}, auth=self.auth, timeout=(5, None))
        if not response.ok and response.status_code != 404:
            raise create_store_error(response)

    def append_triples(self, graph: str, ntriples: bytes) -> None:
        headers = {"Content-Type": "text/turtle; charset=utf-8"}
        response = send_request(
            "POST", self.url, params={"graph": graph}, data=ntriples, headers=headers, auth=self.auth
        )
        if not response.ok:
            raise create_store_error(response)


def upload_graph(snapshot: Snapshot, store: GraphStore, shows_progress: bool = False) -> int:
    """Replace the graphs under the base IRI in `store` with those of `snapshot`; return the number of triples."""
    base, records = snapshot.base, build_records_iri(snapshot.base)
    store.delete_graph(base)
    store.delete_graph(records)
    total = len(snapshot.store)
    with create_progress_bar("publishing", "triples", total, shows_progress) as bar:
        for target, graph, size in (
            (records, NamedNode(records), _RECORDS_PER_REQUEST),
            (base, DefaultGraph(), _TRIPLES_PER_REQUEST),
        ):
            for count, ntriples in _iter_chunks(snapshot, graph, size):
                store.append_triples(target, ntriples)
                bar.update(count)
    # The server requires this triple, so writing it last prevents a partial graph from being served.
    marker = NTriplesBuffer()
    marker.add(base, "gg:published", format_literal(datetime.now(UTC).isoformat(timespec="seconds")))
    store.append_triples(base, marker.to_bytes())
    return total


def _iter_chunks(snapshot: Snapshot, graph: NamedNode | DefaultGraph, size: int) -> Iterator[tuple[int, bytes]]:
    quads = snapshot.store.quads_for_pattern(None, None, None, graph)
    for triples in chunked((quad.triple for quad in quads), size):
        yield len(triples), serialize_ntriples(triples)
