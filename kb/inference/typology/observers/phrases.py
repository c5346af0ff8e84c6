"""Observe the order of a noun or adjective and its dependents, from the English parse and the alignment."""

from collections.abc import Iterator

from kb.inference.typology.observation import WEAK_WEIGHT, Observation
from kb.inference.typology.sentence import CASE, NOUN_TAGS, Sentence
from ontology.english_words import ENGLISH_WORDS

POSSESSOR = frozenset({"gold:GenitiveCase", "gg:Possessive"})
LINKER = POSSESSOR | {"gg:Associative", "gg:Linker", "gg:ConstructState"}
DEIXIS = frozenset({"gg:Proximal", "gg:Medial", "gg:Distal"})
OF_PHRASE_WEIGHT = 0.5  # "of" also translates prepositions that are not genitives
POSSESSIVE_CLITIC_WEIGHT = 0.7  # translators choose "'s" to imitate even a minor construction with that order
MAX_DEPENDENT_DISTANCE = 3  # words further apart are more often misaligned than part of one phrase
# For each observation kind, the outcomes for a dependent before and after its head.
_OUTCOMES_BY_KIND = {
    "adjective": ("AdjN", "NAdj"),
    "adjective-like": ("AdjN", "NAdj"),
    "compound": ("GenN", "NGen"),
    "genitive-like": ("GenN", "NGen"),
    "noun modifier": ("GenN", "NGen"),
    "adposition": ("preposition", "postposition"),
    "bound adposition": ("preposition", "postposition"),
    "degree word": ("DegAdj", "AdjDeg"),
    "demonstrative": ("DemN", "NDem"),
    "determiner": ("DetN", "NDet"),
    "genitive": ("GenN", "NGen"),
    "quantifier": ("NumN", "NNum"),
    "numeral": ("NumN", "NNum"),
    "possessive pronoun": ("PossN", "NPoss"),
}
_BOUND_DEMONSTRATIVE_OUTCOMES = {"prefix": "Dem-N", "suffix": "N-Dem", "proclitic": "DemN", "enclitic": "NDem"}


def observe_phrase_orders(sentence: Sentence) -> Iterator[Observation]:
    """Yield the order of the words aligned with each English modifier or adposition and with its head."""
    for token, word in sentence.word_by_token.items():
        head_word = sentence.word_by_token.get(sentence.get_head(token))
        if head_word is None:
            continue
        for kind, weight in _classify_dependent(sentence, token).items():
            if word == head_word:
                if kind == "demonstrative":
                    yield from _observe_bound_demonstrative(sentence, word)
            elif abs(word - head_word) <= MAX_DEPENDENT_DISTANCE:
                # Two words with a verb between them are seldom one phrase.
                discount = WEAK_WEIGHT if sentence.has_verb_between(word, head_word) else 1
                outcome, contexts = get_order_outcome(kind, word, head_word), _get_contexts(sentence, kind, token)
                yield Observation(kind, outcome, (word, head_word), weight * discount, contexts)


def _get_contexts(sentence: Sentence, kind: str, token: int) -> tuple[str, ...]:
    """Return the lexical class of the dependent `token`, for the kinds whose order often depends on it."""
    if kind == "genitive":
        return ("names",) if sentence.english[token].pos == "PROPN" else ("common nouns",)
    if kind == "adjective":
        is_prenominal_class = sentence.get_lemma(token) in ENGLISH_WORDS["prenominal_adjectives"]
        return ("adjectives like good or big",) if is_prenominal_class else ("other adjectives",)
    return ()


def classify_adposition(sentence: Sentence, word: int, noun_word: int) -> str | None:
    """Return the observation kind of `word` as an adposition of `noun_word`, or None if it may be something else."""
    if _is_verb_particle(sentence, word, noun_word) or _is_inflected_deictic(sentence, word):
        return None
    # Some corpora write a case clitic or suffix as a token of its own: `=LOC`.
    texts = (sentence.words[word].form, sentence.words[word].gloss or "")
    return "adposition" if all(text == text.strip("=-") for text in texts) else "bound adposition"


def _is_inflected_deictic(sentence: Sentence, word: int) -> bool:
    """Return whether `word` is a pro-form that agrees with the noun in case, as in `MED.ALL hole=LOC`."""
    grams = sentence.words[word].grams
    if not (sentence.is_function_word(word) and sentence.has_concept(word, CASE) and len(grams) > 1):
        return False
    return sentence.has_concept(word, DEIXIS | {"gold:Demonstrative"}) or not all(gram.concepts for gram in grams)


def _is_verb_particle(sentence: Sentence, word: int, noun_word: int) -> bool:
    """Return whether `word`, which seems to be a postposition of `noun_word`, may belong to a preceding verb."""
    if word < noun_word:
        return False
    # German "hört mit dem Rauchen auf": the noun has its preposition, or is an argument of the verb.
    has_preposition = any(other < noun_word for other in sentence.get_word_dependents(noun_word, "case"))
    is_clause_final = sentence.get_word_pos(word + 1) in (None, "PUNCT", "CCONJ", "SCONJ")
    verb_word = sentence.tree[noun_word].head - 1
    follows_verb = verb_word < noun_word and sentence.get_word_pos(verb_word) == "VERB"
    is_particle_gloss = sentence.has_concept(word, {"gold:Particle"}) or not sentence.get_gloss_words(word).isdisjoint(
        ENGLISH_WORDS["verb_particles"]
    )
    return has_preposition or (follows_verb and is_clause_final and is_particle_gloss)


def get_order_outcome(kind: str, dependent_index: int, head_index: int) -> str:
    """Return the outcome, such as "AdjN" or "NAdj", for a dependent of `kind` and its head at the given indices."""
    dependent_first, head_first = _OUTCOMES_BY_KIND[kind]
    return head_first if dependent_index > head_index else dependent_first


def _classify_dependent(sentence: Sentence, token: int) -> dict[str, float]:
    """Return the observation kinds of `token`, each with its weight. Both it and its head must be aligned."""
    head_token = sentence.get_head(token)
    dependent, head, lemma = sentence.english[token], sentence.english[head_token], sentence.get_lemma(token)
    word, head_word = sentence.word_by_token[token], sentence.word_by_token[head_token]
    precedes_head = word < head_word
    if head.pos == "ADJ" and dependent.relation == "advmod" and lemma in ENGLISH_WORDS["degree_words"]:
        return {"degree word": 1}
    if dependent.relation == "case" and dependent.pos == "ADP" and sentence.get_word_pos(word) == "ADP":
        kind = classify_adposition(sentence, word, head_word)
        return {kind: WEAK_WEIGHT if lemma in ENGLISH_WORDS["atypical_prepositions"] else 1} if kind else {}
    if not sentence.is_aligned_noun(head_token):
        return {}
    match dependent.relation:
        case "det" if lemma in ENGLISH_WORDS["demonstratives"] or sentence.is_demonstrative(word):
            return {"demonstrative": 1, "determiner": 1}
        case "det" if lemma in ENGLISH_WORDS["articles"]:
            return {"determiner": 1}
        case "amod" if dependent.pos == "ADJ" and lemma not in ENGLISH_WORDS["atypical_adjectives"]:
            # Comparatives and superlatives, too, often have a special position.
            is_prenominal_class = precedes_head and lemma in ENGLISH_WORDS["prenominal_adjectives"]
            return {"adjective": WEAK_WEIGHT if dependent.tag != "JJ" or is_prenominal_class else 1}
        case "amod" | "det" if lemma in ENGLISH_WORDS["quantifiers"]:
            return {"quantifier": 1}
        case "amod":
            return {"adjective-like": 1}
        case "compound" if sentence.is_aligned_noun(token) and dependent.pos == "NOUN":
            phrase_words = range(min(word, head_word), max(word, head_word) + 1)
            has_linker = any(_is_linker(sentence, index) for index in phrase_words)
            return {"genitive-like" if has_linker else "compound": 1}
        case "nummod":
            return {"numeral": WEAK_WEIGHT if lemma == "one" else 1}
        case "nmod:poss" if dependent.pos == "PRON":
            return {"possessive pronoun": 1}
        case "nmod:poss" if sentence.is_aligned_noun(token) and sentence.get_dependents(token, "case"):
            # A name may precede the noun where other possessors follow it: German "Peters Auto".
            if precedes_head:
                return {"genitive": WEAK_WEIGHT if dependent.pos == "PROPN" else POSSESSIVE_CLITIC_WEIGHT}
            return {"genitive": 1}
        case "nmod" if dependent.pos in NOUN_TAGS and head.lemma not in ENGLISH_WORDS["measure_nouns"]:
            if not _is_of_phrase(sentence, token):
                return {"noun modifier": 1}
            if precedes_head and dependent.pos == "PROPN":
                return {"genitive": WEAK_WEIGHT}
            if not sentence.has_concept(word, {"gold:PartitiveCase"}):
                return {"genitive": 1 if precedes_head or sentence.has_concept(word, POSSESSOR) else OF_PHRASE_WEIGHT}
    return {}


def _is_linker(sentence: Sentence, word: int) -> bool:
    return sentence.has_concept(word, LINKER) or "of" in sentence.get_gloss_words(word)


def _is_of_phrase(sentence: Sentence, noun_token: int) -> bool:
    return any(sentence.get_lemma(token) == "of" for token in sentence.get_dependents(noun_token, "case"))


def _observe_bound_demonstrative(sentence: Sentence, noun_word: int) -> Iterator[Observation]:
    positions = sentence.get_positions(noun_word, {"gold:Demonstrative", "gg:Deixis"})
    for position in positions & _BOUND_DEMONSTRATIVE_OUTCOMES.keys():
        yield Observation("demonstrative", _BOUND_DEMONSTRATIVE_OUTCOMES[position], (noun_word,))
