"""Prepares a server for its first requests, which would otherwise wait for imports, a worker process and caches."""

import gc
import threading
from operator import itemgetter

from flask import Flask

from kb.sparql.client import SparqlClient
from kb.web.context import EXTENSION_KEY
from kb.web.links import get_last_segment

# The endpoint starts a worker. The pages compile templates, and load the tables that most pages share.
_PRELOADED_PATHS = ("/sparql?query=ASK{}", "/", "/languages", "/search", "/concepts", "/constructions", "/parameters")
# On a large graph the queries of these pages run on DuckDB, and their first parse takes longer than running them.
_LARGE_GRAPH_PATHS = (
    "/language/{language}",
    "/language/{language}/value/81A",
    "/language/{language}/lexicon",
    "/concept/gold:DativeCase",
    "/construction/passive",
    "/parameter/81A",
    "/morphology/concept-markers?concept=dative",
    "/morphology/shared-markers?first=dative&second=allative",
    "/morphology/affix-order?first=dative&second=number",
    "/morphology/flagging-splits",
    "/morphology/marker-functions?language={language}",
)
_MIN_EXAMPLES_OF_LARGE_GRAPH = 5000


def start_preloading(app: Flask) -> None:
    """Run `preload_application` on a background thread."""
    threading.Thread(target=preload_application, args=(app,), daemon=True).start()


def preload_application(app: Flask) -> None:
    """Load the query engines of `app`, and request one page of each frequent kind."""
    graph = app.extensions[EXTENSION_KEY].snapshot_provider.snapshot()
    graph.preload_engines()
    client = app.test_client()
    for path in (*_PRELOADED_PATHS, *_list_large_graph_paths(graph)):
        client.get(path).close()
    gc.collect()
    gc.freeze()  # or each full collection traverses the modules and parsers, which takes longer than most pages


def _list_large_graph_paths(graph: SparqlClient) -> list[str]:
    """Return `_LARGE_GRAPH_PATHS` for the language with most examples, if `graph` is large."""
    rows = graph.select("pages/language-counts")
    if sum(row["examples"] for row in rows) < _MIN_EXAMPLES_OF_LARGE_GRAPH:
        return []
    language = get_last_segment(max(rows, key=itemgetter("examples"))["language"])
    return [path.format(language=language) for path in _LARGE_GRAPH_PATHS]
