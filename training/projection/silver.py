"""Generates silver training examples from unlabeled examples that have a literal translation.

The projection supplies the labels. Some links are then dropped, some English parses corrupted, and in some languages
the outer affixes split off as words, so that the models learn from hundreds of languages not to depend on the English.
"""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from corpora import SILVER_CORPUS, LabeledExample
from msgspec.structs import replace

from ingest.analysis import Morph, Word
from ingest.enrich.data_model import Link, Parse, strip_relation_subtype
from ingest.enrich.gloss_features import analyze_gloss
from ingest.enrich.gloss_lexicon import GlossLexicon
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.enrich.projection.relation_labeling import NOMINAL_POS_TAGS, ROOT_INDEX
from ingest.example import Example
from ingest.leipzig import analyse
from ontology.grams import GramTable

# Sampled for each language.
AFFIX_SPLITTING_PROBABILITY = 0.5
SPLIT_AFFIX_BOUNDARIES = ("", "", "=")
# Unless some languages have their markers on the atypical side, the models learn the side from word order alone.
MARKER_REVERSAL_PROBABILITY = 0.3
# Sampled for each sentence.
LINK_DROPOUT_RATES = (0.0, 0.25, 0.5)
PARSE_CORRUPTION_PROBABILITY = 0.3

_LINK_CONFIDENCE_THRESHOLD = 0.9
_PLAUSIBLE_POS_THRESHOLD = 0.1
_MAX_MISATTACHMENT_DISTANCE = 3
# (Hint name or group of an affix, tag of its host) -> (tag, relation) of the affix as a separate word.
_SPLIT_AFFIX_LABELS = {
    **{("case", host): ("ADP", "case") for host in NOMINAL_POS_TAGS},
    **{(hint, host): ("PART", "discourse") for hint in ("topic", "focus") for host in NOMINAL_POS_TAGS},
    **{(hint, "NOUN"): ("DET", "det") for hint in ("determiner", "deixis", "plural")},
    **{(hint, "VERB"): ("AUX", "aux") for hint in ("tense", "aspect")},
    **{(hint, "VERB"): ("SCONJ", "mark") for hint in ("relativizer", "complementizer", "subordinator", "conditional")},
    **{("copula", host): ("AUX", "cop") for host in ("NOUN", "ADJ")},
    ("possessive", "NOUN"): ("PRON", "nmod"),
    ("negation", "VERB"): ("PART", "advmod"),
    ("question", "VERB"): ("PART", "discourse"),
}


@dataclass
class _SilverWord:
    """A word of a silver example. Its labels are None if the projection is unreliable."""

    word: Word
    source_index: int  # the index of the word in the original example
    pos: str | None = None
    relation: str | None = None
    source_head: int | None = None  # the index of its head in the original example, or ROOT_INDEX
    morph_index: int | None = None  # set only for a split affix


def generate_silver_examples(
    language: str, pairs: Sequence[tuple[Example, AlignedSentence]], lexicon: GlossLexicon
) -> Iterator[tuple[LabeledExample, AlignedSentence]]:
    """Yield the labels and the degraded sentence for each literal translation in `pairs`, seeded by `language`."""
    generator = random.Random(language)
    should_split_affixes = generator.random() < AFFIX_SPLITTING_PROBABILITY
    boundary = generator.choice(SPLIT_AFFIX_BOUNDARIES)
    step = -1 if not boundary and generator.random() < MARKER_REVERSAL_PROBABILITY else 1
    for example, sentence in pairs:
        if sentence.literalness != "literal" or len(sentence) < 2 or example.judgement:
            continue
        words = []
        for word_index, word in enumerate(analyse(example, GramTable.load()).words):
            host = _label_word(word, word_index, sentence)
            words += _split_outer_affix(host, boundary, lexicon)[::step] if should_split_affixes else [host]
        yield _create_labeled_example(example, words), _degrade_sentence(sentence, words, lexicon, generator)


def _label_word(word: Word, word_index: int, sentence: AlignedSentence) -> _SilverWord:
    """Return `word` with its projected labels if its link is confident and its gloss supports the English tag."""
    arc, link = sentence.projected_arcs.get(word_index), sentence.principal_links.get(word_index)
    if not (arc and link and arc.is_direct and link.confidence > _LINK_CONFIDENCE_THRESHOLD):
        return _SilverWord(word, word_index)
    gloss, token = sentence.glosses[word_index], sentence.english[link.token_index]
    is_auxiliary = gloss.is_inflected_for_tense and not gloss.stem
    if is_auxiliary and arc.relation == "nsubj":
        return _SilverWord(word, word_index, "AUX", "aux", arc.head)  # 3SG.PFV, which English translates as "he"
    is_plausible = token.pos == gloss.pos or gloss.stem_pos_probabilities.get(token.pos, 0) > _PLAUSIBLE_POS_THRESHOLD
    if is_plausible and (not is_auxiliary or token.pos == "AUX"):
        head = ROOT_INDEX if arc.head is None else arc.head
        return _SilverWord(word, word_index, token.pos, strip_relation_subtype(arc.relation), head)
    return _SilverWord(word, word_index)


def _split_outer_affix(host: _SilverWord, boundary: str, lexicon: GlossLexicon) -> list[_SilverWord]:
    """Split the last or else the first morph off `host` as a word with `boundary`, if `_SPLIT_AFFIX_LABELS` has it."""
    morphs = host.word.morphs
    for morph_index in (len(morphs) - 1, 0) if len(morphs) > 1 else ():
        affix, is_suffix = morphs[morph_index], morph_index > 0
        affix_word = _join_morphs([affix], prefix=boundary) if is_suffix else _join_morphs([affix], suffix=boundary)
        hints = analyze_gloss(affix_word, lexicon).hints
        keys = [(name, host.pos) for hint in hints for name in (hint.name, hint.group)]
        labels = next((_SPLIT_AFFIX_LABELS[key] for key in keys if key in _SPLIT_AFFIX_LABELS), None)
        remaining_morphs = [morph for morph in morphs if morph is not affix]
        if labels and not affix.lexical and any(morph.lexical for morph in remaining_morphs):
            pos, relation = labels
            host.word = _join_morphs(remaining_morphs)
            marker = _SilverWord(affix_word, host.source_index, pos, relation, host.source_index, morph_index)
            return [host, marker] if is_suffix else [marker, host]
    return [host]


def _join_morphs(morphs: Sequence[Morph], prefix: str = "", suffix: str = "") -> Word:
    return Word(
        form=prefix + "-".join(morph.form for morph in morphs) + suffix,
        gloss="-".join(morph.gloss for morph in morphs),
        grams=tuple(gram for morph in morphs for gram in morph.grams),
        lexical=tuple(morph.lexical for morph in morphs if morph.lexical),
        morphs=tuple(morphs),
    )


def _create_labeled_example(example: Example, words: Sequence[_SilverWord]) -> LabeledExample:
    number_by_source_index = {ROOT_INDEX: 0}
    number_by_source_index |= {
        word.source_index: number for number, word in enumerate(words, 1) if word.morph_index is None
    }
    return LabeledExample(
        example,
        SILVER_CORPUS,
        heads=[number_by_source_index.get(word.source_head) for word in words],
        pos_tags=[word.pos for word in words],
        relations=[word.relation for word in words],
    )


def _degrade_sentence(
    sentence: AlignedSentence, words: Sequence[_SilverWord], lexicon: GlossLexicon, generator: random.Random
) -> AlignedSentence:
    """Return `sentence` over `words`, with some links dropped and possibly with a corrupted English parse."""
    dropout_rate = generator.choice(LINK_DROPOUT_RATES)
    unlinked_indices = {index for index in range(len(words)) if generator.random() < dropout_rate}
    links = [link for link in _reindex_links(sentence.links, words) if link.word_index not in unlinked_indices]
    english = sentence.english
    if generator.random() < PARSE_CORRUPTION_PROBABILITY:
        english = corrupt_parse(english, generator)
    return AlignedSentence([analyze_gloss(word.word, lexicon) for word in words], english, links)


def _reindex_links(links: Sequence[Link], words: Sequence[_SilverWord]) -> Iterator[Link]:
    """Yield `links` with indices into `words`. The link of a split affix moves to its new word."""
    index_by_source = {(word.source_index, word.morph_index): index for index, word in enumerate(words)}
    for link in links:
        host_index = index_by_source[link.word_index, None]
        yield replace(link, word_index=index_by_source.get((link.word_index, link.morph_index), host_index))


def corrupt_parse(english: Parse, generator: random.Random) -> Parse:
    """Return `english` with a typical parser error: a noun attached to its sibling or grandparent, or mislabeled."""
    noun_indices = [index for index, token in enumerate(english) if token.pos in NOMINAL_POS_TAGS and token.head]
    if not noun_indices:
        return english
    index = generator.choice(noun_indices)
    token = english[index]
    variants = [replace(token, relation=generator.choice(("obj", "obl", "iobj", "nsubj")))]
    variants += [
        replace(token, head=sibling + 1, relation="nmod" if sibling < index else "compound")
        for sibling in noun_indices
        if english[sibling].head == token.head and 0 < abs(sibling - index) <= _MAX_MISATTACHMENT_DISTANCE
    ]
    grandparent = english[token.head - 1].head
    if token.relation == "nmod" and grandparent:
        variants = [replace(token, head=grandparent, relation="obl")]
    return (*english[:index], generator.choice(variants), *english[index + 1 :])
