"""The named features of a word: its gloss and its alignment. They are keys in parser.npz."""

from collections.abc import Iterator

from ingest.enrich.data_model import Token, strip_relation_subtype
from ingest.enrich.gloss_features import Gloss
from ingest.enrich.projection.aligned_sentence import AlignedSentence
from ingest.mlp import Features, bin_feature, cache_features

_OPEN_CLASS_POS_TAGS = frozenset({"NOUN", "PROPN", "VERB", "ADJ", "NUM", "X"})
_GROUPS_OMITTED_FROM_SET = frozenset({"number", "gender", "class"})
_MARKER_RELATIONS = frozenset({"mark", "cc", "case"})
_MAX_GRAM_COUNT = 3
_STEM_POS_THRESHOLDS = (0.02, 0.2, 0.5, 0.9)
_LINK_CONFIDENCE_THRESHOLDS = (0.15, 0.3, 0.7, 0.9)


def extract_word_features(sentence: AlignedSentence) -> list[Features]:
    """Return the features of the root of `sentence`, then those of each word that is not punctuation."""
    rows: list[Features] = [list(_extract_root_features(sentence))]
    for index in sentence.word_indices:
        rows.append([*_extract_gloss_features(sentence.glosses[index]), *_extract_alignment_features(sentence, index)])
    return rows


def _extract_root_features(sentence: AlignedSentence) -> Iterator[str]:
    yield "root"
    yield f"literalness={sentence.literalness}"
    for token in sentence.unaligned_tokens:
        yield f"unaligned_token={token.pos} {strip_relation_subtype(token.relation)}"


@cache_features
def _extract_gloss_features(gloss: Gloss) -> Iterator[str]:
    boundness = "bound" if gloss.stem else "free"
    groups = dict.fromkeys(hint.group for hint in gloss.hints)
    yield f"gloss_pos={boundness} {gloss.pos}"
    yield from gloss.shape_features
    yield from (f"gram={boundness} {gram}" for gram in gloss.grams)
    yield from (f"hint={boundness} {hint.name}" for hint in gloss.hints)
    yield from (f"hint_group={boundness} {group}" for group in groups)
    yield f"hint_group_set={boundness} {' '.join(sorted(groups.keys() - _GROUPS_OMITTED_FROM_SET))}"
    if gloss.stem:
        yield f"stem={gloss.stem}" if gloss.stem_pos_probabilities else "unknown_stem"
        yield f"gram_count={min(len(gloss.grams), _MAX_GRAM_COUNT)}"
    for pos, probability in gloss.stem_pos_probabilities.items():
        yield from bin_feature(f"stem_pos_probability={pos}", probability, _STEM_POS_THRESHOLDS)


def _extract_alignment_features(sentence: AlignedSentence, word_index: int) -> Iterator[str]:
    arc = sentence.projected_arcs.get(word_index)
    link = sentence.best_links.get(word_index)
    yield f"projected_relation={sentence.projected_relations[word_index]}"
    if link is None:
        yield "no_link_candidate"
        return
    token = sentence.english[link.token_index]
    yield from _extract_token_features(token.pos, token.tag, token.relation, _get_function_lemma(token), link.method)
    yield from bin_feature("link_confidence", link.confidence, _LINK_CONFIDENCE_THRESHOLDS)
    yield f"token_head_pos={sentence.english[token.head - 1].pos if token.head else 'root'}"
    if arc is None:
        return
    yield f"is_direct={arc.is_direct} {sentence.literalness}"
    for dependent_index in sentence.token_dependents[link.token_index]:
        dependent = sentence.english[dependent_index]
        linked_word = sentence.word_by_token.get(dependent_index)
        state = "unaligned" if linked_word is None else "same_word" if linked_word == word_index else "other_word"
        yield f"token_dependent={state} {dependent.relation}"
        if dependent.relation in _MARKER_RELATIONS:
            yield f"marker={dependent.lemma.lower()} {dependent.relation}"


def _get_function_lemma(token: Token) -> str | None:
    return None if token.pos in _OPEN_CLASS_POS_TAGS else token.lemma.lower()


@cache_features
def _extract_token_features(pos: str, penn_tag: str, relation: str, lemma: str | None, method: str) -> Iterator[str]:
    yield f"token_pos={pos}"
    yield f"token_penn_tag={penn_tag}"
    yield f"token_relation={relation}"
    yield f"link_method={method}"
    if lemma:
        yield f"lemma={lemma} {pos}"
