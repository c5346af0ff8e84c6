"""Grambank's features, as declared in `data/grambank.toml`, whose header comment documents the fields."""

import tomllib
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct, convert

from ontology.parameters import MIXED, Parameter, Value, load_parameters

DECLARATIONS_PATH = Path(__file__).with_name("data") / "grambank.toml"
WITHHELD_PATH = DECLARATIONS_PATH.with_name("grambank_withheld.txt")
SCHEME = "Grambank"
ABSENT, PRESENT, BOTH = "absent", "present", "both"
BOTH_NUMBER = 3


class Pattern(NamedTuple):
    """A condition on the tags of a word or an observation."""

    required: tuple[frozenset[str], ...]  # one tag of each set
    excluded: frozenset[str]


class Trait(NamedTuple):
    """Something that a language has or lacks: the marker of a binary feature, or one order of an order feature."""

    id: str  # the feature's id, followed for an order by its name
    name: str
    present: tuple[Pattern, ...]
    context: tuple[Pattern, ...]
    hints: tuple[Pattern, ...]
    shown_by: tuple[Pattern, ...]  # the clear cases among `present`


class Feature(NamedTuple):
    """A Grambank feature with its traits. One that glossed examples cannot show has none."""

    parameter: Parameter
    traits: tuple[Trait, ...]


class _Declaration(Struct, frozen=True, forbid_unknown_fields=True):
    name: str
    present: tuple[str, ...] = ()
    shown_by: tuple[str, ...] | None = None
    context: tuple[str, ...] = ()
    hints: tuple[str, ...] = ()
    orders: dict[str, tuple[str, ...]] = {}
    no_order: str | None = None


def parse_pattern(text: str, aliases: Mapping[str, str]) -> Pattern:
    """Parse `text`, such as "pos:VERB prefix|suffix:PastTense !gram:Participle", after expanding its `aliases`."""
    required = []
    excluded: set[str] = set()
    for term in text.split():
        keys, separator, values = term.removeprefix("!").partition(":")
        if not (keys and separator and values):
            raise ValueError(f"invalid term {term!r} in the pattern {text!r}; expected KEY:VALUE")
        tags = frozenset(
            f"{key}:{value}" for key in _expand_aliases(keys, aliases) for value in _expand_aliases(values, aliases)
        )
        if term.startswith("!"):
            excluded |= tags
        else:
            required.append(tags)
    return Pattern(tuple(required), frozenset(excluded))


def _expand_aliases(alternatives: str, aliases: Mapping[str, str]) -> list[str]:
    return [
        expanded
        for name in alternatives.split("|")
        for expanded in (_expand_aliases(aliases[name[1:]], aliases) if name.startswith("$") else [name])
    ]


@cache
def load_features() -> tuple[Feature, ...]:
    """Load all of Grambank's features, in the order of their ids."""
    document = tomllib.loads(DECLARATIONS_PATH.read_text("utf-8"))
    aliases = document.pop("aliases")
    declarations = convert(document, dict[str, _Declaration])
    return tuple(_build_feature(*item, aliases) for item in declarations.items())


def _build_feature(feature_id: str, declaration: _Declaration, aliases: Mapping[str, str]) -> Feature:
    def parse_patterns(texts: Sequence[str]) -> tuple[Pattern, ...]:
        return tuple(parse_pattern(text, aliases) for text in texts)

    hints = parse_patterns(declaration.hints)
    if declaration.orders:
        (first, first_texts), (second, second_texts) = declaration.orders.items()
        first_patterns, second_patterns = parse_patterns(first_texts), parse_patterns(second_texts)
        traits = [
            Trait(f"{feature_id} {first}", first, first_patterns, second_patterns, hints, first_patterns),
            Trait(f"{feature_id} {second}", second, second_patterns, first_patterns, hints, second_patterns),
        ]
        values = [
            Value(1, first, first, frozenset({first})),
            Value(2, second, second, frozenset({second})),
            Value(BOTH_NUMBER, BOTH, MIXED, frozenset({first, second})),
        ]
        if declaration.no_order:
            values.insert(0, Value(0, declaration.no_order, ABSENT))
    else:
        present, context = parse_patterns(declaration.present), parse_patterns(declaration.context)
        shown_by = present if declaration.shown_by is None else parse_patterns(declaration.shown_by)
        traits = [Trait(feature_id, PRESENT, present, context, hints, shown_by)] if present else []
        values = [
            Value(0, ABSENT, ABSENT, frozenset({ABSENT}), refuted_by=frozenset({PRESENT})),
            Value(1, PRESENT, PRESENT, frozenset({PRESENT})),
        ]
    answers_by_code = {f"{feature_id}-{value.number}": value.answer for value in values}
    parameter = Parameter(
        feature_id, declaration.name, feature_id, (), tuple(values), grambank=answers_by_code, scheme=SCHEME
    )
    return Feature(parameter, tuple(traits))


@cache
def load_inferred_features() -> tuple[Feature, ...]:
    """Return the features that have patterns, except those that training/typology/train.py found too inaccurate."""
    withheld_ids = set(WITHHELD_PATH.read_text("utf-8").split())
    return tuple(item for item in load_features() if item.traits and item.parameter.id not in withheld_ids)


@cache
def load_all_parameters() -> tuple[Parameter, ...]:
    """Return the parameters of `parameters.toml`, followed by the Grambank features that are inferred."""
    return (*load_parameters(), *(feature.parameter for feature in load_inferred_features()))
