"""Collects triples as N-Triples, the format that the store loads fastest."""

from collections.abc import Iterable
from functools import lru_cache
from itertools import filterfalse

from pyoxigraph import Quad, RdfFormat, Triple, serialize

from ontology.namespaces import PREFIXES, expand_curie

_XSD = PREFIXES["xsd"]


class SerializedTerm(str):
    """A term in N-Triples syntax."""

    __slots__ = ()


TripleObject = SerializedTerm | str | bool | int | float | None


@lru_cache(maxsize=4096)
def format_literal(value: str | None, tag: str | None = None) -> SerializedTerm | None:
    """Return `value` as a string literal with the language `tag`, or None if it is empty."""
    if not value:
        return None
    escaped = value.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").replace("\r", "\\r")
    return SerializedTerm(f'"{escaped}"@{tag.lower()}' if tag else f'"{escaped}"')


@lru_cache(maxsize=8192, typed=True)
def _encode_term(value: SerializedTerm | str | bool | int | float) -> bytes:
    return _serialize_term(value).encode()


def _serialize_term(value: SerializedTerm | str | bool | int | float) -> str:
    if isinstance(value, SerializedTerm):
        return value
    if isinstance(value, str):
        return f"<{expand_curie(value)}>"
    if isinstance(value, bool):
        return f'"{str(value).lower()}"^^<{_XSD}boolean>'
    if isinstance(value, int):
        return f'"{value}"^^<{_XSD}integer>'
    return f'"{value:.6f}'.rstrip("0").rstrip(".") + f'"^^<{_XSD}decimal>'


class NTriplesBuffer:
    """An append-only buffer of triples."""

    def __init__(self) -> None:
        self._lines = bytearray()

    def add(self, subject: str, predicate: str, *objects: TripleObject) -> None:
        """Add a triple for each object that is not None. A `str` is an IRI or a prefixed name; see `format_literal`."""
        for value in objects:
            if value is not None:
                self._lines += b" ".join((_encode_term(subject), _encode_term(predicate), _encode_term(value), b".\n"))

    def to_bytes(self) -> bytes:
        """Return the triples as UTF-8 N-Triples."""
        return bytes(self._lines)


def diff_lines(old: bytes, new: bytes) -> tuple[bytes, bytes]:
    """Return the lines that only `old` has, and those that only `new` has."""
    if not old:
        return b"", new
    old_lines, new_lines = set(old.splitlines(keepends=True)), new.splitlines(keepends=True)
    added_lines = list(filterfalse(old_lines.__contains__, new_lines))
    old_lines.difference_update(new_lines)
    return b"".join(old_lines), b"".join(added_lines)


def serialize_ntriples(triples: Iterable[Triple] | Iterable[Quad]) -> bytes:
    return serialize(triples, format=RdfFormat.N_TRIPLES) or b""
