"""Generates glossed sentences of random artificial languages from English parses, with exact trees and links.

Each language has its own word order, expresses English function words in its own way, and has particles that English
lacks. Real labeled sentences come from few languages, and silver ones are mostly short; these supply the variety, and
the sentences of several clauses.
"""

from __future__ import annotations

import random
import string
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from corpora import SYNTHETIC_CORPUS, LabeledExample

from ingest.enrich.data_model import Parse, Token, strip_relation_subtype
from ingest.enrich.gram_hints import PRONOUNS
from ingest.enrich.projection.relation_labeling import NOMINAL_POS_TAGS
from ingest.example import Example, Language

_VERB_PARTICLE = "verb particle"  # at the end of a head-initial clause, as in German, it resembles a postposition
# Relation -> (the probability that it precedes its head in a head-final language, the same in a head-initial one, its
# typical distance from the head). A relation that is not listed follows its head.
_ORDER_PARAMETERS = {
    "compound": (0.9, 0.3, 0.0),
    _VERB_PARTICLE: (0.9, 0.0, 4.5),
    "aux": (0.15, 0.85, 1.0),
    "cop": (0.1, 0.85, 1.5),
    "amod": (0.5, 0.2, 1.0),
    "nmod": (0.9, 0.15, 1.5),
    "nummod": (0.5, 0.45, 2.0),
    "det": (0.55, 0.45, 3.0),
    "acl": (0.45, 0.02, 4.0),
    "obj": (1.0, 0.0, 2.0),
    "iobj": (0.95, 0.0, 2.5),
    "advmod": (0.9, 0.45, 3.0),
    "xcomp": (0.85, 0.0, 2.5),
    "obl": (0.9, 0.05, 3.5),
    "nsubj": (0.97, 0.7, 4.5),
    "ccomp": (0.55, 0.0, 5.5),
    "case": (0.07, 0.93, 6.5),
    "mark": (0.25, 0.95, 7.0),
    "discourse": (0.4, 0.5, 7.0),
    "cc": (0.7, 0.97, 9.0),
    "flat": (0.0, 0.0, -1.0),
    "fixed": (0.0, 0.0, -2.0),
    "appos": (0.0, 0.0, 5.0),
}
# These keep their English side, because discourse determines it.
_DISCOURSE_ORDERED_RELATIONS = frozenset({"advcl", "vocative", "dislocated", "csubj", "expl", "reparandum"})
_CLAUSE_DISTANCE, _OUTERMOST_DISTANCE = 8.0, 12.0
_ARGUMENT_RELATIONS = frozenset({"nsubj", "obj", "iobj", "obl", "advmod"})
_GRAM_BY_LEMMA = {
    **{"the": "DEF", "a": "INDF", "this": "PROX", "that": "DIST", "not": "NEG", "will": "FUT", "would": "IRR"},
    **{"be": "COP", "have": "PRF", "can": "POT", "in": "LOC", "on": "LOC", "at": "LOC", "to": "DAT", "for": "BEN"},
    **{"from": "ABL", "with": "COM", "by": "INS", "of": "GEN", "'s": "GEN", "and": "CONJ", "if": "COND"},
}
_FALLBACK_GRAMS = {"mark": "COMP", "aux": "AUX", "case": "OBL", "det": "DEM", "cc": "CONJ"}
_TENSE_GRAMS = {"VBD": ("PST", "PFV"), "VBN": ("PTCP", "PRF"), "VBG": ("PROG", "IPFV"), "VB": ("INF", "IRR")}
_PRESENT_GRAMS = ("PRS", "IPFV")
# The ways to express a function word, with their weights.
_STRATEGY_WEIGHTS = {"omitted": 2, "affix": 3, "english": 3, "gram": 3, "clitic": 1.5, "opaque": 0.7}
_FUNCTION_RELATIONS = frozenset({"det", "aux", "cop", "case", "mark", "cc"})
# (Tag or relation of the host, tag of the particle, its relation, its possible glosses, its maximum frequency).
_PARTICLES = (
    ("nsubj", "ADP", "case", "NOM ERG ABS TOP", 1.0),
    ("obj", "ADP", "case", "ACC OBJ ABS", 1.0),
    ("iobj", "ADP", "case", "DAT to", 1.0),
    ("NOUN", "DET", "det", "DEM DEF ART PROX DIST PL that this one", 0.6),
    ("PROPN", "DET", "det", "ART DEF", 0.8),
    ("NOUN", "PART", "discourse", "TOP FOC EMPH", 0.2),
    ("VERB", "AUX", "aux", "PST PFV IPFV PROG REAL AUX 3SG.PFV 3PL.IPFV 1SG.PST be", 0.8),
    ("VERB", "PART", "discourse", "DECL EMPH PRT QUOT FOC EVID", 0.3),
    ("VERB", "ADV", "advmod", "then now there thus again just already here also", 0.35),
    ("VERB", "PRON", "nsubj", "3SG 3PL 3SG.SBJ", 0.5),
    ("VERB", "VERB", "compound", "go come take give finish stay put", 0.2),
    ("VERB", "ADP", "compound", "on off up out to at in around with", 0.3),
    ("root", "CCONJ", "cc", "and but CONJ", 0.25),
    ("root", "INTJ", "discourse", "INTJ well yes oh", 0.15),
    ("advcl", "SCONJ", "mark", "SUB SS DS when", 0.7),
    ("acl", "SCONJ", "mark", "REL NMLZ", 1.0),
    ("ccomp", "SCONJ", "mark", "COMP QUOT", 1.0),
)
_PARTICLE_PROBABILITY = 0.3  # that a language has each of `_PARTICLES`
_OPAQUE_PARTICLE_PROBABILITY = 0.15
_CLAUSE_CHAINING_PROBABILITY = 0.5
_OPEN_CLASS_POS_TAGS = ("NOUN", "VERB", "ADJ", "ADV")


@dataclass(eq=False)
class _Word:
    """A word of the artificial sentence, with its subtree."""

    morph_glosses: list[str]
    pos: str
    relation: str
    order_key: str  # words with the same key are on the same side of their heads
    token_indices: list[int] = field(default_factory=list)
    dependents: list[_Word] = field(default_factory=list)
    is_clitic: bool = False
    precedes_in_english: bool = False


class SyntheticLanguage:
    """A random grammar. Each property is sampled when it is first needed, from a generator seeded with its name."""

    def __init__(self, name: str, lemmas_by_pos: dict[str, list[str]]) -> None:
        self._name, self._lemmas_by_pos = name, lemmas_by_pos
        self._generator = generator = random.Random(name)
        self._properties: dict[str, float] = {}
        self._is_head_final = generator.random() < 0.5
        self._has_clause_chains = self._is_head_final and generator.random() < _CLAUSE_CHAINING_PROBABILITY
        self._inflection_rate = generator.choice((0, 0.5, 1, 1))
        self._scrambling_rate = generator.choice((0.02, 0.05, 0.15, 0.35))
        self._paraphrase_rate = generator.choice((0.03, 0.1, 0.2, 0.35))
        self._has_punctuation = generator.random() < 0.25
        self._particles = [
            (host, pos, relation, self._choose_particle_glosses(glosses), max_frequency * generator.uniform(0.3, 1))
            for host, pos, relation, glosses, max_frequency in _PARTICLES
            if generator.random() < _PARTICLE_PROBABILITY
        ]

    def translate(self, translation: str, english: Parse) -> LabeledExample | None:
        """Return the labeled example for `translation` and its parse `english`, or None if its root is not a word."""
        dependents = defaultdict(list)
        for index, token in enumerate(english):
            if token.pos != "PUNCT":
                dependents[token.head - 1].append(index)
        if not dependents[-1]:
            return None
        root, *later_roots = (self._build_word(index, english, dependents) for index in dependents[-1])
        for word in later_roots:
            word.relation = word.order_key = "parataxis"
        root.dependents += later_roots
        triples = list(self._linearize(root, None, "", ""))
        numbers = {None: 0} | {word: number for number, (word, _, _) in enumerate(triples, 1)}
        forms, glosses = [], []
        for word, _, template in triples:
            forms.append(template.format("-".join(map(self._get_form, word.morph_glosses))))
            glosses.append(template.format("-".join(word.morph_glosses)).rstrip(","))
        return LabeledExample(
            Example(tuple(forms), tuple(glosses), translation, Language(self._name)),
            SYNTHETIC_CORPUS,
            heads=[numbers[head] for _, head, _ in triples],
            pos_tags=[word.pos for word, _, _ in triples],
            relations=[word.relation for word, _, _ in triples],
            link_offsets=[[english[index].start for index in word.token_indices] for word, _, _ in triples],
        )

    def _get_property(self, name: str) -> float:
        """Return the language's constant, uniformly distributed value for `name`."""
        if name not in self._properties:
            self._properties[name] = random.Random(f"{self._name} {name}").random()
        return self._properties[name]

    def _choose(self, name: str, options: Sequence[str]) -> str:
        return options[int(self._get_property(name) * len(options))]

    def _get_form(self, gloss: str) -> str:
        if gloss.istitle():
            return gloss
        value = self._get_property(f"form {gloss}")
        length = (1 if gloss.isupper() else 2) + int(value * 1000) % (3 if gloss.isupper() else 6)
        return "".join(string.ascii_lowercase[int(value * 26 ** (index + 1)) % 26] for index in range(length))

    def _get_opaque_gram(self, name: str) -> str:
        """Return an abbreviation that only this language uses."""
        return "Z" + self._get_form(name.upper()).upper()

    def _choose_particle_glosses(self, glosses: str) -> list[str]:
        if self._generator.random() < _OPAQUE_PARTICLE_PROBABILITY:
            return [self._get_opaque_gram(glosses)]
        return self._generator.choices(glosses.split(), k=self._generator.randint(1, 3))

    def _build_word(self, index: int, english: Parse, dependents: dict[int, list[int]]) -> _Word:
        """Return the translation of the token at `index` and of its subtree."""
        token = english[index]
        relation = strip_relation_subtype(token.relation)
        order_key = f"{relation} pronoun" if token.pos == "PRON" and relation == "nmod" else relation
        word = _Word(
            [token.lemma if token.pos != "PRON" else token.text.lower()],
            token.pos,
            relation,
            order_key,
            [index],
            precedes_in_english=index < token.head,
        )
        if token.pos in _OPEN_CLASS_POS_TAGS and self._generator.random() < self._paraphrase_rate:
            word.morph_glosses = [self._generator.choice(self._lemmas_by_pos[token.pos])]
        self._inflect(word, token)
        for dependent_index in dependents[index]:
            dependent = self._build_word(dependent_index, english, dependents)
            self._attach_dependent(word, dependent, english[dependent_index])
        self._add_particles(word)
        return self._chain_clauses(word) if self._has_clause_chains else word

    def _inflect(self, word: _Word, token: Token) -> None:
        grams = []
        if token.pos == "VERB":
            grams.append(self._choose("tense", _TENSE_GRAMS.get(token.tag, _PRESENT_GRAMS)))
        elif token.pos in NOMINAL_POS_TAGS:
            grams += ["PL"] * (token.tag == "NNS")
            if word.relation in ("nsubj", "obj", "iobj") and self._get_property("has case") < 0.4:
                grams.append({"nsubj": "NOM", "obj": "ACC", "iobj": "DAT"}[word.relation])
        if self._generator.random() < self._inflection_rate:
            word.morph_glosses += grams

    def _attach_dependent(self, head: _Word, dependent: _Word, token: Token) -> None:
        """Add `dependent` to `head`. A function word may instead become an affix, or be omitted."""
        lemma = token.lemma.lower()
        if token.pos == "PRON" and (referent := PRONOUNS.get(token.text.lower())):
            gram = referent.person + {"singular": "SG", "plural": "PL"}.get(referent.number, "SG")
            gram += ".POSS" * (token.relation == "nmod:poss")
        elif dependent.relation in _FUNCTION_RELATIONS or lemma == "not":
            fallback_gram = _FALLBACK_GRAMS.get(dependent.relation)
            gram = fallback_gram if dependent.relation == "mark" and lemma != "if" else _GRAM_BY_LEMMA.get(lemma)
        else:
            gram = None
        if gram is None or dependent.dependents:
            head.dependents.append(dependent)
            return
        # Mostly one strategy serves a whole class of words.
        name = f"strategy {dependent.relation} {lemma if self._get_property(f'irregular {lemma}') < 0.3 else ''}"
        strategy = random.Random(self._get_property(name)).choices(*zip(*_STRATEGY_WEIGHTS.items(), strict=True))[0]
        if lemma in ("the", "a", "do") and self._get_property(f"lacks {lemma}") < (0.9 if lemma == "do" else 0.6):
            return
        if strategy == "affix":
            head.morph_glosses.append(gram)
            head.token_indices += dependent.token_indices
        elif strategy != "omitted":
            dependent.morph_glosses[0] = {"english": lemma, "opaque": self._get_opaque_gram(lemma)}.get(strategy, gram)
            dependent.is_clitic = strategy == "clitic"
            head.dependents.append(dependent)

    def _add_particles(self, word: _Word) -> None:
        for index, (host, pos, relation, glosses, frequency) in enumerate(self._particles):
            if host not in (word.pos, word.relation) or self._generator.random() >= frequency:
                continue
            if relation != "advmod" and any(dependent.relation == relation for dependent in word.dependents):
                continue
            is_clitic = pos in ("ADP", "PART", "DET", "SCONJ") and self._get_property(f"clitic {index}") < 0.3
            order_key = relation if relation in ("case", "cc", "nsubj") else f"{relation} {index}"
            particle = _Word([self._generator.choice(glosses)], pos, relation, order_key, is_clitic=is_clitic)
            word.dependents.append(particle)

    def _chain_clauses(self, word: _Word) -> _Word:
        """Return the head of the clause of `word`, after making each coordinated verb an adverbial of the next."""
        conjuncts = [other for other in word.dependents if other.relation == "conj" and other.pos == word.pos == "VERB"]
        word.dependents = [other for other in word.dependents if other not in conjuncts]
        for conjunct in conjuncts:
            conjunct.relation, conjunct.order_key = word.relation, word.order_key
            conjunct.precedes_in_english = word.precedes_in_english
            conjunct.dependents = [word, *(other for other in conjunct.dependents if other.relation != "cc")]
            word.relation, word.order_key, word.precedes_in_english = "advcl", "advcl", True
            word.morph_glosses.append(self._choose("converb", ("CVB", "SS", "SEQ", self._get_opaque_gram("converb"))))
            word = conjunct
        return word

    def _get_offset(self, word: _Word) -> float:
        """Return the position of `word` relative to its head, which is negative if it precedes the head."""
        if word.relation in _DISCOURSE_ORDERED_RELATIONS:
            return -_CLAUSE_DISTANCE if word.precedes_in_english else _CLAUSE_DISTANCE
        kind = _VERB_PARTICLE if (word.pos, word.relation) == ("ADP", "compound") else word.relation
        if kind not in _ORDER_PARAMETERS:
            return _OUTERMOST_DISTANCE
        final_probability, initial_probability, distance = _ORDER_PARAMETERS[kind]
        probability = final_probability if self._is_head_final else initial_probability
        precedes = self._get_property(f"side {word.order_key}") < probability
        distance += 3 + 2 * (self._get_property(f"distance {word.order_key}") - 0.5) * (distance > 0)
        if word.relation in _ARGUMENT_RELATIONS and self._generator.random() < self._scrambling_rate:
            precedes, distance = self._generator.random() < 0.6, self._generator.uniform(4, 9)
        if word.relation in ("mark", "cc", "discourse") and precedes:
            distance -= 2  # inside a preceding adverbial clause
        return -distance if precedes else distance

    def _linearize(
        self, word: _Word, head: _Word | None, prefix: str, suffix: str
    ) -> Iterator[tuple[_Word, _Word | None, str]]:
        """Yield each word of the subtree of `word` in order, with its head and a template that adds its boundaries."""
        offsets = {dependent: self._get_offset(dependent) for dependent in word.dependents} | {word: 0}
        triples: list[tuple[_Word, _Word | None, str]] = []
        for other in sorted(offsets, key=offsets.__getitem__):
            if other is word:
                triples.append((word, head, f"{prefix}{{}}{suffix}"))
                continue
            precedes, boundary = offsets[other] < 0, "=" * other.is_clitic
            is_clause = self._has_punctuation and other.relation in ("advcl", "conj", "parataxis")
            if is_clause and not precedes:
                _append_comma(triples)
            triples += self._linearize(other, word, boundary * (not precedes), boundary * precedes)
            if is_clause and precedes:
                _append_comma(triples)
        yield from triples


def _append_comma(triples: list[tuple[_Word, _Word | None, str]]) -> None:
    word, head, template = triples.pop()
    triples.append((word, head, template.rstrip(",") + ","))


def generate_synthetic_examples(name: str, parses: Sequence[tuple[str, Parse]]) -> list[LabeledExample]:
    """Return an example of the random language `name` for each pair of a translation and its parse in `parses`."""
    lemmas_by_pos = defaultdict(list)
    for _, english in parses:
        for token in english:
            lemmas_by_pos[token.pos].append(token.lemma)
    language = SyntheticLanguage(name, lemmas_by_pos)
    return [example for translation, english in parses if (example := language.translate(translation, english))]
