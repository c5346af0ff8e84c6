"""Finds the IRIs and strings of a query, and reads them with Oxigraph so that both engines see the same terms."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from pyoxigraph import QuerySolutions, Store

from kb.sparql.tokenizer import Token, tokenize_query
from ontology.namespaces import PREFIXES

EMPTY_STORE = Store()


class SplitQuery(NamedTuple):
    """A query as its BASE and PREFIX declarations, and the tokens after them.

    A `string` token includes its language tag or datatype, a prefixed name is an `iri`, and a blank node a `variable`.
    """

    prologue: str
    tokens: list[Token]

    @property
    def keywords(self) -> set[str]:
        """The keywords and function names, in upper case."""
        return {token.text.upper() for token in self.tokens if token.kind == "word"}


def split_query(sparql: str) -> SplitQuery:
    """Split `sparql` at its first SELECT, ASK, CONSTRUCT or DESCRIBE. If there is none, there are no tokens."""
    tokens: list[Token] = []
    for token in tokenize_query(sparql):
        if not tokens and not token.is_keyword("SELECT", "ASK", "CONSTRUCT", "DESCRIBE"):
            continue
        previous = tokens[-1] if tokens else token
        if previous.kind == "string" and (token.kind == "tag" or token.text == "^^" or previous.text.endswith("^^")):
            tokens[-1] = Token("string", previous.text + token.text, token.end - len(previous.text + token.text))
        elif token.kind == "name":
            tokens.append(token._replace(kind="variable" if token.text.startswith("_:") else "iri"))
        else:
            tokens.append(token)
    return SplitQuery(sparql[: tokens[0].start] if tokens else sparql, tokens)


def resolve_constants(texts: Iterable[str], prologue: str, base: str) -> dict[str, Any]:
    """Return the canonical pyoxigraph term for each IRI, prefixed name or literal in `texts`.

    Raise SyntaxError if one is invalid after the declarations in `prologue`.
    """
    if not (distinct_texts := list(dict.fromkeys(texts))):
        return {}
    rows = " ".join(f"({index} {text})" for index, text in enumerate(distinct_texts))
    query = f"{prologue}\nSELECT ?index ?term {{ VALUES (?index ?term) {{ {rows} }} }}"
    solutions = EMPTY_STORE.query(query, base_iri=base, prefixes=PREFIXES)
    assert isinstance(solutions, QuerySolutions)
    return {distinct_texts[int(index.value)]: term for index, term in solutions}
