"""Decide which grams of an example attest a category value, and which morph, if any, is the value's exponent."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from ingest.analysis import Analysis, Gram, Morph, Word
from ingest.leipzig.segments import ZERO_MORPHS
from ontology.grams import GramTable

_NOMINAL_CATEGORIES = frozenset({"case", "number", "gender"})
# A morph with a gram of one of these categories is a pronoun or an index, which has case, number and gender itself.
_PRONOMINAL_CATEGORIES = frozenset({"person", "pronoun"})
_FREE_MORPH_KINDS = ("word", "stem")
_PREPOSED_KINDS = ("prefix", "proclitic")
_TAM_CATEGORIES = frozenset({"tense", "aspect", "mood"})
_ANAPHOR_CONCEPTS = frozenset({"gg:Reflexive", "gg:Reciprocal", "gold:ReflexivePronoun", "gold:ReciprocalPronoun"})
# Quotation marks and apostrophes are not listed, since they can be letters.
_PUNCTUATION = ",.;:!?¿¡…()[]{}“”«»"
_COREFERENCE_INDEX = re.compile(r"(?:_\w+|[₀-₉ᵢⱼₖ]+)$")
_SEPARATOR = re.compile(r"[/\s]")


class Occurrence(NamedTuple):
    """A concept in the gloss of one word."""

    concept: str
    word_form: str  # in lower case; empty if the example is misaligned
    exponent_form: str = ""  # in lower case; empty if no morph is a marker of the concept
    exponent_kind: str = ""
    morph_index: int = 0


def iter_occurrences(analysis: Analysis) -> Iterator[Occurrence]:
    """Yield the concepts of the grams in `analysis`, except for the grams that abbreviate a name."""
    for gram in analysis.unaligned_grams:
        if len(gram.label) > 1:  # a single letter may abbreviate a name, and there is no form to compare it with
            yield from (Occurrence(concept, "") for concept in gram.concepts)
    for word in analysis.words:
        if word.grams:
            yield from iter_word_occurrences(word)


def iter_word_occurrences(word: Word) -> Iterator[Occurrence]:
    """Yield the concepts of the grams of `word`, which must have a gram."""
    word_form = word.form.strip(_PUNCTUATION).lower()
    initial_gram = word.grams[0] if _starts_with_name_initial(word) else None
    morphs = word.morphs or [Morph("", word.gloss or "", "word", word.grams, " ".join(word.lexical))]
    for index, morph in enumerate(morphs):
        # The morph with the initial is the name, whatever grams follow: `Fatma` F.NOM.
        is_name = initial_gram in morph.grams
        for gram in morph.grams:
            if gram != initial_gram and not _is_anaphor(word, gram):
                form = normalize_form(morph.form) if not is_name and _is_exponent(morph, gram) else ""
                yield from (Occurrence(concept, word_form, form, morph.kind, index) for concept in gram.concepts)


def _starts_with_name_initial(word: Word) -> bool:
    """Return whether the gloss of `word` starts with the capital initial of its form, as in `Fatma` F.NOM."""
    label = word.grams[0].label
    return not word.lexical and word.form.lstrip(_PUNCTUATION)[:1] == label and (word.gloss or "").startswith(label)


def _is_anaphor(word: Word, gram: Gram) -> bool:
    """Return whether `gram` makes `word` a reflexive or reciprocal pronoun, which is not a voice."""
    return not word.lexical and not _ANAPHOR_CONCEPTS.isdisjoint(gram.concepts)


def _is_exponent(morph: Morph, gram: Gram) -> bool:
    """Return whether `morph` marks `gram`, as opposed to being a word that is inflected for it."""
    if morph.lexical or gram.expression != "overt":
        return False
    category = get_category(gram)
    categories = set(map(get_category, morph.grams))
    if category in _NOMINAL_CATEGORIES and categories & _PRONOMINAL_CATEGORIES:
        return False
    if morph.kind not in _FREE_MORPH_KINDS:
        # French `l'-` DEF.SG is an article, whereas Swedish `-en` DEF.SG is an inflection of the noun.
        is_article = morph.kind in _PREPOSED_KINDS and any("gg:Definite" in other.concepts for other in morph.grams)
        return not (is_article and category in _NOMINAL_CATEGORIES)
    # A particle expresses one category. A word with others too is an inflected article, pronoun or auxiliary.
    if morph.kind == "stem" or category == "gender":
        return False
    return categories <= _TAM_CATEGORIES if category in _TAM_CATEGORIES else categories == {category}


@lru_cache(maxsize=1 << 12)
def get_category(gram: Gram) -> str:
    """Return the category of `gram` in the bundled gram table, such as "case", or "" if it has none."""
    return GramTable.load().get_category(gram.concepts)


def normalize_form(form: str) -> str:
    """Return a morph's `form` in lower case and without an index, or "" if it is zero or lists alternatives."""
    form = _COREFERENCE_INDEX.sub("", form.strip(_PUNCTUATION))
    is_overt = form.upper() not in ZERO_MORPHS and any(map(str.isalpha, form))
    return form.lower() if is_overt and not _SEPARATOR.search(form) else ""
