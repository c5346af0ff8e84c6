"""Aligns gloss and translation: a classifier scores the heuristic matches and the pairs of still unpaired words."""

from __future__ import annotations

from collections.abc import Sequence

from msgspec import Struct

from ingest.enrich.alignment.heuristics import Match, Pairing, find_matches
from ingest.enrich.alignment.link_features import LinkFeatureExtractor
from ingest.enrich.data_model import Link, Parse
from ingest.enrich.gloss_features import Gloss
from ingest.enrich.gloss_lexicon import GlossLexicon
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.mlp import Features, MlpClassifier

_MIN_LINK_PROBABILITY = 0.5
_MIN_WEAK_LINK_PROBABILITY = 0.05
_POSITIVE_CLASS_INDEX = 1


class LinkCandidate(Struct, frozen=True):
    """A pair of a word and an English token for the classifier to score."""

    word_index: int
    token_index: int
    match: Match | None  # None if the only evidence is that both are unpaired
    features: Features


def align_sentences(
    pairs: Sequence[tuple[Sequence[Gloss], Parse]], lexicon: GlossLexicon, model: MlpClassifier
) -> list[AlignedSentence]:
    """Align the glosses with the English parse in each of `pairs`, using the link classifier `model`."""
    candidate_groups = [build_link_candidates(glosses, english, lexicon) for glosses, english in pairs]
    feature_groups = [[candidate.features for candidate in candidates] for candidates in candidate_groups]
    probability_tables = model.predict_grouped_probabilities(feature_groups)
    sentences = []
    for (glosses, english), candidates, table in zip(pairs, candidate_groups, probability_tables, strict=True):
        links, weak_links = _select_links(candidates, table[:, _POSITIVE_CLASS_INDEX].tolist(), glosses)
        sentences.append(AlignedSentence(glosses, english, links, weak_links))
    return sentences


def build_link_candidates(glosses: Sequence[Gloss], english: Parse, lexicon: GlossLexicon) -> list[LinkCandidate]:
    """Return one candidate for each word and token that match, or that are both unpaired."""
    matches = find_matches(glosses, english, lexicon)
    pairing = Pairing(matches, glosses, english)
    extractor = LinkFeatureExtractor(matches, pairing, glosses, english, lexicon)
    match_by_pair: dict[tuple[int, int], Match | None] = dict.fromkeys(extractor.iter_unpaired_combinations())
    # A later match overrides an earlier one, so a pair gets the match that the pairing selected, or else its strongest.
    for match in (*sorted(matches, key=lambda match: match.strength), *pairing.match_by_token.values()):
        match_by_pair[match.word_index, match.token_index] = match
    return [
        LinkCandidate(word_index, token_index, match, extractor.extract_features(word_index, token_index, match))
        for (word_index, token_index), match in match_by_pair.items()
    ]


def _select_links(
    candidates: Sequence[LinkCandidate], probabilities: Sequence[float], glosses: Sequence[Gloss]
) -> tuple[list[Link], list[Link]]:
    """Return the links for the `candidates` that reach `_MIN_LINK_PROBABILITY`, in word order, and the weak links."""
    links: list[Link] = []
    weak_links: list[Link] = []
    linked_words, linked_tokens = set(), set()
    for probability, candidate in sorted(zip(probabilities, candidates, strict=True), key=lambda pair: -pair[0]):
        if probability < _MIN_WEAK_LINK_PROBABILITY:
            break
        is_strong = probability >= _MIN_LINK_PROBABILITY
        # Any other candidate is valid only while both its word and its token are unlinked.
        if (is_strong and candidate.match) or not (
            candidate.word_index in linked_words or candidate.token_index in linked_tokens
        ):
            link = _create_link(candidate, glosses[candidate.word_index], probability)
            (links if is_strong else weak_links).append(link)
            linked_words.add(candidate.word_index)
            linked_tokens.add(candidate.token_index)
    return sorted(links, key=lambda link: (link.word_index, link.token_index)), weak_links


def _create_link(candidate: LinkCandidate, gloss: Gloss, probability: float) -> Link:
    if candidate.match:
        morph_index, method = candidate.match.term.morph_index, candidate.match.method
    else:
        morph_index = next((term.morph_index for term in gloss.terms if term.text == gloss.stem), None)
        method = "context"
    return Link(candidate.word_index, morph_index, candidate.token_index, method, round(probability, 2))
