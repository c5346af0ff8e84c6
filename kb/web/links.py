"""Build URLs relative to the current page, so that they work behind any proxy and under any path prefix."""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote, urlencode

from flask import g, request

from kb.rdf.iris import DEFAULT_BASE, is_http_url
from kb.web.context import get_graph
from ontology.namespaces import PREFIXES, compact_iri

_PARENT_LANGUAGES_QUERY = "SELECT DISTINCT ?language { ?dialect gg:dialectOf ?language }"


def get_raw_request_path() -> str:
    """Return the request path relative to the site root, with no leading slash and the client's percent-encoding."""
    decoded_path = request.path[1:]
    # WSGI decodes %2F, which may occur inside one segment of an IRI, so recover the path from the raw URI.
    raw_uri = request.environ.get("RAW_URI") or request.environ.get("REQUEST_URI") or ""
    raw_segments = raw_uri.partition("?")[0].split("/")
    max_segment_count = decoded_path.count("/") + 1
    for segment_count in range(1, max_segment_count + 1):
        raw_path = "/".join(raw_segments[-segment_count:])
        if unquote(raw_path) == decoded_path:
            return raw_path
    return quote(decoded_path)


def build_url(path: str = "", /, **arguments: object) -> str:
    """Return the URL of `path` under the site root, with `arguments` as the query string.

    Blank arguments are omitted, and a list becomes a repeated argument.
    """
    if "relative_root" not in g:
        g.relative_root = "../" * get_raw_request_path().count("/") or "./"
    url = f"{g.relative_root}{path}"
    if not arguments:
        return url
    query_string = urlencode({name: value for name, value in arguments.items() if value}, doseq=True, safe=":,")
    return f"{url}?{query_string}" if query_string else url


def build_current_url(**overrides: object) -> str:
    """Return the URL of the current page, with `overrides` replacing the request arguments of the same names."""
    arguments = {name: list(filter(None, values)) for name, values in request.args.lists()}
    return build_url(get_raw_request_path(), **(arguments | overrides))


def build_iri_url(iri: object) -> str | None:
    """Return the URL of the page that describes `iri`, preferring this site.

    Return None unless `iri` is an HTTP(S) URL, so that a `javascript:` value in the data never becomes a link.
    """
    if not isinstance(iri, str):
        return None
    base = get_graph().base
    if iri.startswith(base):
        return build_url(iri.removeprefix(base))
    prefixed_name = compact_iri(iri)
    if re.fullmatch(r"gold:\w+", prefixed_name):
        return build_concept_url(iri)
    if iri.startswith(PREFIXES["gg"]):
        return build_url(f"vocabulary#{quote(prefixed_name.removeprefix('gg:'))}")
    return iri if is_http_url(iri) else None


def build_concept_url(concept: str) -> str:
    """Return the URL of the page of `concept`, which is an IRI or a prefixed name."""
    prefixed_name = compact_iri(concept)
    if re.fullmatch(r"\w+:\w+", prefixed_name, re.ASCII):
        return build_url(f"concept/{prefixed_name}")
    return build_url("concept", iri=concept)


def create_language_url_builder(**criteria: object) -> Callable[[str], str]:
    """Return a function from a language's IRI to the URL of the search for `criteria` in it, without its dialects.

    A search counts a dialect's examples separately, but a search for its language includes them by default.
    """
    parent_languages = {row["language"] for row in get_graph().select_cached(_PARENT_LANGUAGES_QUERY)}
    url = build_url("search", **(criteria | {"language": None, "dialects": None}))
    prefix = f"{url}{'&' if '?' in url else '?'}language="
    return lambda iri: prefix + quote(get_last_segment(iri)) + "&dialects=exclude" * (iri in parent_languages)


def abbreviate_iri(iri: str) -> str:
    """Return `iri` for display: as a prefixed name, or relative to the graph's base IRI."""
    return compact_iri(iri).removeprefix(get_graph().base) or iri


def get_last_segment(iri: str) -> str:
    """Return the part of `iri` after its last slash."""
    return iri.rpartition("/")[2]


def get_public_root_url() -> str:
    """Return the absolute URL of the site root, for documents that are read outside the site.

    A base IRI that the operator configured is taken to be the site's public URL.
    """
    base = get_graph().base
    if base != DEFAULT_BASE:
        return base
    # Only the client that sent this header gets the response, so the header needs no trusted proxy.
    is_tls = request.headers.get("X-Forwarded-Proto", "").partition(",")[0].strip().lower() == "https"
    return re.sub("^http:", "https:", request.url_root) if is_tls else request.url_root
