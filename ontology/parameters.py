"""The typological parameters declared in `data/parameters.toml`, whose header comment documents the fields."""

import tomllib
from functools import cache, cached_property
from importlib.resources import files

from msgspec import Struct, convert

MIXED = "mixed"  # the answer of values such as "no dominant order"
MIN_EXAMPLE_COUNT = 3  # of a language that gets values, and of a value that is not tentative
MAX_TENTATIVE_CONFIDENCE = 0.9  # exclusive; WALS disagrees with a quarter of the values between 0.7 and this


class Value(Struct, frozen=True, forbid_unknown_fields=True):
    """A possible value of a typological parameter."""

    number: int
    name: str
    answer: str
    outcomes: frozenset[str] = frozenset()
    min_votes: float = 0.15
    min_vote_ratio: float = 0.0
    given: dict[str, str] = {}
    refuted_by: frozenset[str] = frozenset()
    max_marker_ratio: float = 0.0


class Parameter(Struct, frozen=True, forbid_unknown_fields=True, dict=True):
    """A typological parameter, with its values and the kinds of observation from which it is inferred."""

    id: str
    name: str
    feature: str
    evidence: tuple[str, ...]
    common_values: tuple[Value, ...]
    rare_values: tuple[Value, ...] = ()
    weak_evidence: tuple[str, ...] = ()
    similar: tuple[str, ...] = ()
    mixed_in: tuple[str, ...] = ()
    hints: dict[str, dict[str, tuple[str, ...]]] = {}
    inconclusive: dict[str, str] = {}
    split_by: tuple[str, ...] = ()
    split_evidence: tuple[str, ...] = ()
    grambank: dict[str, str] = {}
    apics: dict[str, dict[str, str]] = {}
    scheme: str | None = None  # the name of a set of parameters that profiles show in a section of its own

    @property
    def is_in_wals(self) -> bool:
        """Whether WALS has this parameter. Only WALS ids start with a digit."""
        return self.id[0].isdigit()

    @cached_property
    def values(self) -> tuple[Value, ...]:
        """The common values, followed by the rare ones."""
        return self.common_values + self.rare_values

    @property
    def all_evidence(self) -> tuple[str, ...]:
        """The observation kinds of `evidence`, followed by those of `weak_evidence`."""
        return self.evidence + self.weak_evidence

    @cached_property
    def answers(self) -> tuple[str, ...]:
        """The distinct answers of the common values, in declaration order."""
        return tuple(dict.fromkeys(value.answer for value in self.common_values))

    @cached_property
    def all_outcomes(self) -> frozenset[str]:
        """The outcomes that support any common value."""
        return frozenset(outcome for value in self.common_values for outcome in value.outcomes)

    @cached_property
    def mixable_outcomes(self) -> frozenset[str]:
        """The outcomes whose co-occurrence in a language gives the answer `MIXED`."""
        return self.get_outcomes(MIXED) or self.all_outcomes

    def get_outcomes(self, answer: str) -> frozenset[str]:
        """Return the outcomes that support a value with `answer`."""
        return self._outcomes_by_answer.get(answer, frozenset())

    @cached_property
    def _outcomes_by_answer(self) -> dict[str, frozenset[str]]:
        return {
            answer: frozenset(
                outcome for value in self.common_values if value.answer == answer for outcome in value.outcomes
            )
            for answer in self.answers
        }

    def get_value_code(self, value: Value) -> str:
        """Return the WALS-style code of `value`, such as "81A-1"."""
        return f"{self.id}-{value.number}"


@cache
def load_parameters() -> tuple[Parameter, ...]:
    """Load the bundled parameters, in declaration order."""
    declarations = tomllib.loads((files("ontology") / "data" / "parameters.toml").read_text(encoding="utf-8"))
    return convert(declarations["parameter"], tuple[Parameter, ...])
