"""Run the queries of a page, and record them for display in the page footer."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from typing import Any

from flask import g
from pyoxigraph import NamedNode

from kb.sparql.client import Row, resolve_query
from kb.web.context import get_graph
from ontology.namespaces import compact_iri, expand_curie
from queries import Query

_PARAMETER_DECLARATION = re.compile(r"^# parameter:.*\n", re.MULTILINE)
_MAX_THREADS_PER_PAGE = min(os.cpu_count() or 1, 4)


def load_concurrently(**loaders: Callable[[], Any]) -> dict[str, Any]:
    """Call `loaders` in the request's context, on several threads; return their results under the same names.

    Both engines release the GIL. Pass the slowest loaders first.
    """
    get_graph()  # so that all threads share one snapshot
    with ThreadPoolExecutor(_MAX_THREADS_PER_PAGE) as executor:
        futures = {name: executor.submit(copy_context().run, load) for name, load in loaders.items()}
    return {name: future.result() for name, future in futures.items()}


def select_rows(query: str | Query, /, **parameters: object) -> list[Row]:
    """Run the stored SELECT `query` with `parameters`, and record it for the page footer."""
    return get_graph().select(record_stored_query(query, **parameters))


def record_stored_query(query: str | Query, /, **parameters: object) -> str:
    """Bind `parameters` in the stored `query`, record the result for the page footer, and return it."""
    stored_query = resolve_query(query)
    return record_query(stored_query.title, get_graph().bind_query(stored_query, **parameters))


def record_query(title: str, sparql: str) -> str:
    """Record `sparql`, whose parameters are bound, for display under `title` in the page footer. Return its text."""
    # The declarations are removed, or the editor would ask for values that are already bound.
    sparql = _PARAMETER_DECLARATION.sub("", sparql)
    g.setdefault("recorded_queries", {})[sparql] = title
    return sparql


def get_resource_properties(iri: str, *property_names: str) -> defaultdict[str, list[Any]]:
    """Return the values of the resource `iri` for `property_names`, which are prefixed names, keyed by name."""
    properties = create_named_nodes(map(expand_curie, property_names))
    values_by_property = defaultdict(list)
    for row in select_rows("pages/facts", resource=NamedNode(iri), properties=properties):
        values_by_property[compact_iri(row["property"])].append(row["value"])
    return values_by_property


def get_labels(iris: Iterable[str]) -> dict[str, str]:
    """Return the labels of `iris`, keyed by IRI. Omit the IRIs that have no label."""
    resources = create_named_nodes(iris)
    if not resources:
        return {}
    return {row["iri"]: row["label"] for row in get_graph().select("pages/labels", resources=resources)}


def get_label(iri: str) -> str:
    """Return the label of `iri`, which must have one."""
    return get_labels([iri])[iri]


def create_named_nodes(iris: Iterable[str]) -> list[NamedNode]:
    """Return `iris` as RDF terms, without duplicates, in input order."""
    return [NamedNode(iri) for iri in dict.fromkeys(iris)]
