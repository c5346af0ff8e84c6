"""The Jinja settings, global names and filters that the templates use."""

import re

from jinja2 import Environment, StrictUndefined

from kb.search import CRITERIA
from kb.web.citation_box import load_page_citation
from kb.web.links import (
    abbreviate_iri,
    build_concept_url,
    build_current_url,
    build_iri_url,
    build_url,
    create_language_url_builder,
    get_last_segment,
)
from kb.web.svg.dependencies import draw_projection
from kb.web.svg.maps import FALLBACK_STYLE, WORLD_VIEW_BOX, draw_map
from kb.web.svg.markers import render_marker_shape, render_markers
from kb.web.svg.phrases import draw_phrase_tree
from kb.web.tree_key import list_grammar_labels, list_tree_labels
from ontology.namespaces import compact_iri
from ontology.tree_labels import load_tree_labels

_CREATIVE_COMMONS_URL = re.compile(r"https?://creativecommons\.org/licenses/(?P<terms>[a-z-]+)/(?P<version>[\d.]+)")
_IDENTIFIER_WORD_BOUNDARY = re.compile(r"_|(?<=[a-z])(?=[A-Z0-9])")


def configure_templates(environment: Environment) -> None:
    """Register the helpers in `environment`, under their Python names so that one text search finds all uses."""
    environment.trim_blocks = environment.lstrip_blocks = True
    environment.undefined = StrictUndefined  # a misspelt or renamed attribute raises an exception
    environment.globals.update(
        build_concept_url=build_concept_url,
        build_current_url=build_current_url,
        build_iri_url=build_iri_url,
        create_language_url_builder=create_language_url_builder,
        build_url=build_url,
        draw_map=draw_map,
        draw_phrase_tree=draw_phrase_tree,
        draw_projection=draw_projection,
        load_page_citation=load_page_citation,
        list_grammar_labels=list_grammar_labels,
        list_tree_labels=list_tree_labels,
        load_tree_labels=load_tree_labels,
        render_marker_shape=render_marker_shape,
        render_markers=render_markers,
        CRITERIA=CRITERIA,
        FALLBACK_STYLE=FALLBACK_STYLE,
        WORLD_VIEW_BOX=WORLD_VIEW_BOX,
    )
    environment.filters.update(
        abbreviate_iri=abbreviate_iri,
        compact_iri=compact_iri,
        format_column_heading=format_column_heading,
        format_count=format_count,
        format_licence_name=format_licence_name,
        format_number=format_number,
        get_last_segment=get_last_segment,
        to_sentence_case=to_sentence_case,
    )


def format_number(number: float) -> str:
    """Format `number` with thousands separators."""
    return f"{number:,}"


def format_count(count: int, noun: str) -> str:
    """Return `count` followed by `noun` in the matching number, as in "1 family" and "1,200 families"."""
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count:,} {noun if count == 1 else plural}"


def format_licence_name(licence: str) -> str:
    """Convert a Creative Commons URL to a name such as "CC BY 4.0". Return any other `licence` unchanged."""
    match = _CREATIVE_COMMONS_URL.match(licence)
    return f"CC {match['terms'].upper()} {match['version']}" if match else licence


def format_column_heading(variable: str) -> str:
    """Convert the name of a SPARQL `variable` to a heading: "factorAt200" becomes "Factor at 200"."""
    return _IDENTIFIER_WORD_BOUNDARY.sub(" ", variable).capitalize()


def to_sentence_case(text: str) -> str:
    """Convert the first character of `text` to upper case, and leave the others unchanged."""
    return text[:1].upper() + text[1:]
