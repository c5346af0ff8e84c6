"""Observe modifiers and adpositions that the translation renders differently or omits, from the gloss and the tree."""

from collections.abc import Iterator

from kb.inference.typology.observation import WEAK_WEIGHT, Observation
from kb.inference.typology.observers.phrases import DEIXIS, classify_adposition, get_order_outcome
from kb.inference.typology.sentence import NOUN_TAGS, Sentence
from ontology.english_words import ENGLISH_WORDS

MAX_MODIFIER_DISTANCE = 2


def observe_glossed_phrases(sentence: Sentence) -> Iterator[Observation]:
    """Yield the order of each bound adposition, and of each noun and its nearby modifiers in the example's tree."""
    yield from _observe_bound_adpositions(sentence)
    for word, node in enumerate(sentence.tree):
        head_word = node.head - 1
        if head_word < 0 or abs(word - head_word) > MAX_MODIFIER_DISTANCE:
            continue
        if sentence.tree[head_word].pos in NOUN_TAGS and (kind := _classify_modifier(sentence, word, head_word)):
            weight = 1 if sentence.has_given_tree else WEAK_WEIGHT
            yield Observation(kind, get_order_outcome(kind, word, head_word), (word, head_word), weight)


def _classify_modifier(sentence: Sentence, word: int, head_word: int) -> str | None:
    """Return the observation kind of `word` as a dependent of the noun `head_word`, or None."""
    match sentence.tree[word].pos, sentence.tree[word].relation.partition(":")[0]:
        case "DET", _ if sentence.is_demonstrative(word) or sentence.has_concept(word, DEIXIS):
            return "demonstrative"
        case (("NOUN" | "PROPN"), "nmod") if _is_ungoverned_genitive(sentence, word):
            tokens = (token for token, aligned_word in sentence.word_by_token.items() if aligned_word == word)
            is_english_compound = any(sentence.english[token].relation == "compound" for token in tokens)
            return "genitive-like" if is_english_compound else "genitive"
        # After a subject or an object, it is more likely a verb's particle.
        case "ADP", "case" if sentence.tree[head_word].relation.startswith(("obl", "nmod")):
            return classify_adposition(sentence, word, head_word)
        case "PRON", "nmod" if _is_ungoverned_genitive(sentence, word):
            return "genitive-like"
        case "ADJ", "amod" if sentence.get_gloss_words(word).isdisjoint(ENGLISH_WORDS["atypical_adjectives"]):
            return "adjective"
        # A bare digit glosses a noun class.
        case "NUM", "nummod" if any(map(str.isalpha, "".join(sentence.words[word].lexical))):
            return "numeral"
    return None


def _is_ungoverned_genitive(sentence: Sentence, word: int) -> bool:
    """Return whether `word` is in the genitive and has no adposition."""
    has_adposition = any(node.head - 1 == word and node.pos == "ADP" for node in sentence.tree)
    return not has_adposition and sentence.has_concept(word, {"gold:GenitiveCase"})


def _observe_bound_adpositions(sentence: Sentence) -> Iterator[Observation]:
    """Yield the order of each adposition that is written as one word with its noun or pronoun: `in=house`."""
    for word_index, word in enumerate(sentence.words):
        stem_index = next((index for index, morph in enumerate(word.morphs) if morph.kind == "stem"), None)
        if stem_index is None:
            continue
        for index, morph in enumerate(word.morphs):
            if index != stem_index and morph.gloss.lower() in ENGLISH_WORDS["adpositions"]:
                yield Observation("bound adposition", get_order_outcome("adposition", index, stem_index), (word_index,))
