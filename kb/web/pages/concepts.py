"""The pages of the concept hierarchy and of a single concept."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import islice

from flask import Blueprint, Response, request
from more_itertools import unique_everseen
from pyoxigraph import NamedNode
from werkzeug.exceptions import BadRequest

from kb.search import Search
from kb.sparql.client import Row
from kb.sparql.name_lookup import find_concept
from kb.web.context import get_graph
from kb.web.listings import summarize_search
from kb.web.page_queries import get_labels, get_resource_properties, load_concurrently, select_rows
from kb.web.responses import PageData, create_resource_response, render_page
from ontology.folding import fold_text
from ontology.namespaces import compact_iri

blueprint = Blueprint("concepts", __name__)

_LISTED_MARKER_COUNT = 12
_ROOT = ""  # the parent of the concepts that have no attested parent


@blueprint.get("/concepts")
@render_page("concepts.html")
def list_concepts() -> PageData:
    """Return the attested concepts as a tree. A concept with parents in several branches appears under each."""
    rows = [row for row in select_rows("pages/concepts") if row["attested"]]
    names = {row["iri"]: row["name"] or compact_iri(row["iri"]) for row in rows}
    parents: dict[str, set[str]] = {iri: set() for iri in sorted(names, key=lambda iri: fold_text(names[iri]))}
    for row in rows:
        if row["parent"] in names:
            parents[row["iri"]].add(row["parent"])
    children = _map_children(parents)

    def build_subtrees(iri: str, ancestors: set[str]) -> list[PageData]:
        return [
            {"iri": child, "name": names[child], "below": build_subtrees(child, ancestors | {child})}
            for child in children.get(iri, ())
            if child not in ancestors  # a user's ontology may have a cycle
        ]

    return {"concepts": build_subtrees(_ROOT, set())}


def _map_children(parents: Mapping[str, set[str]]) -> Mapping[str, Sequence[str]]:
    """Invert `parents`, ignoring a concept's link to any parent that is also its grandparent."""
    children = defaultdict(list)
    for iri, parent_iris in parents.items():
        direct_parents = parent_iris.difference(*(parents[parent] for parent in parent_iris))
        for parent in direct_parents or [_ROOT]:
            children[parent].append(iri)
    return children


@blueprint.get("/concept")
@blueprint.get("/concept/<name>")
def show_concept(name: str | None = None) -> Response:
    """Return the page of the concept that `name` (a prefixed name or a label) or the `iri` argument identifies.

    A concept's IRI is not under the graph's base IRI, so the request path cannot be its IRI.
    """
    name = name or request.args.get("iri")
    if not name:
        raise BadRequest("missing concept; expected a name, as in /concept/gold:ErgativeCase, or the parameter 'iri'")
    return create_resource_response("concept.html", find_concept(get_graph(), name), _load_concept)


def _load_concept(iri: str) -> PageData:
    properties = get_resource_properties(iri, "rdfs:comment", "skos:definition")
    data = load_concurrently(
        markers=lambda: _select_frequent_markers(iri),
        summary=lambda: summarize_search(Search(concept=compact_iri(iri), attestation="attesting")),
        neighbours=lambda: select_rows("pages/concept-neighbours", concept=NamedNode(iri)),
        markings=lambda: select_rows("pages/concept-markings", concept=NamedNode(iri)),
    )
    rows = data["neighbours"]
    labels = get_labels([iri, *(row["iri"] for row in rows)])
    neighbours = [row | {"name": labels.get(row["iri"], compact_iri(row["iri"]))} for row in rows]
    neighbours.sort(key=lambda neighbour: fold_text(neighbour["name"]))
    return {
        "name": labels.get(iri, compact_iri(iri)),
        "definition": min(properties["rdfs:comment"] or properties["skos:definition"], default=None),
        "above": [neighbour for neighbour in neighbours if neighbour["side"] == "above"],
        "below": [neighbour for neighbour in neighbours if neighbour["side"] == "below"],
        "markers": data["markers"],
        "markings": data["markings"],
        **data["summary"],
    }


def _select_frequent_markers(iri: str) -> list[Row]:
    """Return the markers of the concept `iri` that have most examples, one for each language."""
    rows = sorted(select_rows("morphs/concept-markers", concept=NamedNode(iri)), key=lambda row: -row["examples"])
    return list(islice(unique_everseen(rows, key=lambda row: row["language"]), _LISTED_MARKER_COUNT))
