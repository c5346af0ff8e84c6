"""Resolve the names in search criteria that `kb.sparql.name_lookup` does not handle, such as lists and sources."""

import re
from collections.abc import Callable, Iterable, Sequence

from pyoxigraph import NamedNode

from kb.rdf.gram_labels import parse_concepts
from kb.rdf.index_tokens import tokenize_words
from kb.rdf.iris import is_http_url
from kb.search.criteria import split_list
from kb.sparql.client import Row, SparqlClient
from kb.sparql.name_lookup import find_concept, find_parameter
from ontology.errors import GlossgraphError, NotFoundError
from ontology.folding import fold_text
from ontology.namespaces import compact_iri, expand_curie
from ontology.tree_labels import load_tree_labels

_MAX_VALUE_SUGGESTIONS = 12
_MAX_SOURCE_SUGGESTIONS = 3
_DOI_PREFIX = re.compile(r"^(https?://(dx\.)?doi\.org/|doi:)")


def find_languoids(
    graph: SparqlClient, texts: Iterable[str], kind: str, find_by_name: Callable[[SparqlClient, str], str]
) -> list[str]:
    """Return the distinct IRIs of the languoids that `texts` name. `kind` is "language" or "family".

    A text is first tried as a single name, since a name may contain a comma ("Greek, Modern"), and then as a list.
    A name that is not an IRI or ID in `graph` is passed to `find_by_name`.
    """

    def resolve_name(name: str) -> str:
        iri = name if name.startswith(graph.base) else f"{graph.base}{kind}/{name}"
        is_languoid = is_http_url(iri) and graph.query("ASK { $iri gg:foldedName ?name }", iri=NamedNode(iri))
        return iri if is_languoid else find_by_name(graph, name)

    iris = []
    for text in texts:
        try:
            iris.append(resolve_name(text))
        except NotFoundError:
            names = split_list(text)
            if not names or names == [text]:
                raise
            iris += map(resolve_name, names)
    return list(dict.fromkeys(iris))


def find_concepts(graph: SparqlClient, text: str) -> list[str]:
    """Return the IRI of the concept `text`, or the IRIs of all concepts of a gram such as 3SG."""
    try:
        return [find_concept(graph, text)]
    except NotFoundError:
        if concepts := parse_concepts(text):
            return list(map(expand_curie, concepts))
        raise


def list_subconcepts(graph: SparqlClient, concept: str, is_transitive: bool = True) -> set[str]:
    """Return the prefixed names of the concept IRI `concept` and, if `is_transitive`, of all its subclasses."""
    rows = graph.select("pages/subconcepts", top=NamedNode(concept)) if is_transitive else []
    return {compact_iri(concept), *(compact_iri(row["concept"]) for row in rows)}


def find_tree_label(label_set: str, text: str) -> str:
    """Return the label in `label_set` ("pos" or "relation") that has the spelling or the name `text`."""
    names = load_tree_labels()[label_set]
    labels = {name: label for label, name in names.items()} | {label.lower(): label for label in names}
    if text.lower() not in labels:
        raise GlossgraphError(f"invalid {label_set} {text!r}; expected one of: {', '.join(names)}")
    return labels[text.lower()]


def find_value(graph: SparqlClient, text: str) -> Row:
    """Return the `pages/values` row of the typological value that `text` names.

    `text` is a code (81A-1), a parameter and a value (81A=SOV, word_order=SOV), or an unambiguous label.
    """
    candidates = graph.select_cached("pages/values")
    parameter_name, _, value_name = (part.strip() for part in text.rpartition("="))
    if parameter_name:
        feature_rows = [row for row in candidates if row["feature"] == parameter_name.lower()]
        parameter = feature_rows[0]["parameter"] if feature_rows else find_parameter(graph, parameter_name)
        candidates = [row for row in candidates if row["parameter"] == parameter]
    key = fold_text(value_name)
    matches = [row for row in candidates if key in map(fold_text, (row["code"], row["label"], row["value"]))]
    matches = [row for row in matches if not row["scheme"]] or matches  # "SV" is the WALS value, and not GB130's
    if len(matches) == 1:
        return matches[0]
    if matches:
        raise GlossgraphError(f"ambiguous typological value {text!r}; it matches: {_format_value_suggestions(matches)}")
    raise NotFoundError(
        f"unknown typological value {text!r}; expected PARAMETER=VALUE, as in 81A=SOV, "
        f"or a code such as {_format_value_suggestions(candidates)}"
    )


def _format_value_suggestions(rows: Sequence[Row]) -> str:
    sorted_rows = sorted(rows, key=lambda row: (row["order"], row["code"]))
    return ", ".join(f"{row['code']} ({row['label']})" for row in sorted_rows[:_MAX_VALUE_SUGGESTIONS])


def find_sources(graph: SparqlClient, text: str) -> list[Row]:
    """Return the `pages/source-names` rows of the sources and works that `text` names.

    Prefer exact matches of an IRI, ID, name or DOI. If there are none, match the citations that contain every word
    of `text`.
    """
    rows = graph.select("pages/source-names")
    key = fold_text(_DOI_PREFIX.sub("", text))
    if exact_matches := [row for row in rows if key in map(fold_text, _list_identifiers(row))]:
        return exact_matches
    words = set(tokenize_words(text))
    if word_matches := [row for row in rows if words and words.issubset(tokenize_words(row["name"]))]:
        return word_matches
    suggestions = _find_similar_names(words, [row["name"] for row in rows])
    hint = f"; the closest are {' | '.join(suggestions)}" if suggestions else ""
    raise NotFoundError(f"the knowledge base has no source or work {text!r}{hint}")


def _list_identifiers(row: Row) -> tuple[str, ...]:
    iri = row["iri"]
    return iri, iri.rpartition("/")[2], row["name"], row["doi"] or ""


def _find_similar_names(words: set[str], names: Iterable[str]) -> list[str]:
    """Return the `names` that contain the largest number of `words`, and at least one."""
    overlaps = {name: len(words.intersection(tokenize_words(name))) for name in names}
    overlapping_names = [name for name, overlap in overlaps.items() if overlap]
    return sorted(overlapping_names, key=lambda name: (-overlaps[name], name))[:_MAX_SOURCE_SUGGESTIONS]
