"""Normalize the output of every reader: its strings, language tags, translations, struck-out words and judgements."""

import re
import unicodedata
from collections import Counter
from functools import lru_cache
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import astuple, replace

from ingest.example import Example, Language, Work
from ingest.language_tags import normalize_language_tag
from ingest.translation_cleanup import clean_translations
from ontology.punctuation import ASTERISKS, DEVIANCE_MARKS, build_judgement_pattern

T = TypeVar("T")

# ANSI colour sequences, control characters, byte order marks and noncharacters.
_CONTROL_SEQUENCE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0b-\x1f\x7f\ufeff\ufffe\uffff]")
_DIRECTION_MARKS = "\u200e\u200f\u200b "  # FLEx inserts them before translations
# *(x) means that x is obligatory, and is not a judgement of the sentence.
_JUDGEMENT = re.compile(rf"(?!\*\([^()]*\))({build_judgement_pattern(DEVIANCE_MARKS)})(?![{DEVIANCE_MARKS}])\s*")
_JUDGEMENT_START_CHARACTERS = f"{DEVIANCE_MARKS}("
_UNINTELLIGIBLE_WORDS = ("***", "???")
_ASTERISK_HOMOGLYPHS = str.maketrans(dict.fromkeys(ASTERISKS, "*"))
_MEDIAL_GLOTTAL_STOP = re.compile(r"[^\W\d]\?[^\W\d]")
_GLOTTAL_STOP = re.compile(rf"{_MEDIAL_GLOTTAL_STOP.pattern}| \?[^\W\d]")
# A language writes the glottal stop as ? if at least this count and this ratio of its examples match _GLOTTAL_STOP.
_MIN_GLOTTAL_STOP_COUNT = 2
_MIN_GLOTTAL_STOP_RATIO = 0.05
_REFERENTIAL_INDEX = re.compile(r"(?<=[^\sᵢⱼₖ])[ᵢⱼₖ](?:[/*?,+]{1,3}[ᵢⱼₖₗₘₙ])*(?!\w)")
# The hyphen of LaTeX's package babel, which is left in data that was extracted from LaTeX: take.PFV"=MSG.
_BABEL_HYPHEN = re.compile(r'(?<=\w)"=(?=\w)')
_COMBINING_STROKE = "\u0336"
# Two or more letters, all with a combining stroke. A single barred letter is a phonetic symbol.
_STRUCK_WORD = re.compile(r"(?=(?:[^\u0336]*+\u0336){2})(?:\w(?=[\u0300-\u036f]{0,4}\u0336)|\W)++")


def normalize_examples(examples: list[Example], file_name: str, *, preserve_list_lengths: bool) -> list[Example]:
    """Return normalized copies of `examples`, with `file_name` as the default for `Example.file`.

    With `preserve_list_lengths`, no word is removed, even a struck-out word or a separate judgement mark.
    """
    works_by_id: dict[int, Work] = {}
    for example in examples:
        if id(example.work) not in works_by_id:
            works_by_id[id(example.work)] = normalize_strings(example.work)
    examples = [_normalize_fields(example, works_by_id[id(example.work)], file_name) for example in examples]
    examples = clean_translations(list(map(_normalize_language_tags, examples)))
    if not preserve_list_lengths:
        examples = list(map(_remove_struck_words, examples))
    glottal_stop_languages = _find_glottal_stop_languages(examples)
    return [
        _extract_judgement(example, example.language in glottal_stop_languages, preserve_list_lengths)
        for example in examples
    ]


def normalize_strings(value: T) -> T:
    """Return `value` with every string, including those in tuples, dicts and Structs, trimmed and in NFC."""
    result: Any = value
    if isinstance(value, str):
        result = _normalize_text(value)
    elif isinstance(value, tuple):
        result = tuple(map(normalize_strings, value))
    elif isinstance(value, dict):
        result = {normalize_strings(key): normalize_strings(item) for key, item in value.items()}
    elif isinstance(value, Struct):
        result = type(value)(*map(normalize_strings, astuple(value)))
    return result  # type: ignore[no-any-return]


@lru_cache(maxsize=1 << 16)
def _normalize_text(text: str) -> str:
    if not text.isprintable():
        text = _CONTROL_SEQUENCE.sub("", text).replace("\xa0", " ").strip().strip(_DIRECTION_MARKS)
    if '"=' in text and text.count('"') == text.count('"='):  # or else it may close a quotation
        text = _BABEL_HYPHEN.sub("-", text)
    return unicodedata.normalize("NFC", text).strip()


@lru_cache(maxsize=1 << 16)
def _normalize_word(word: str) -> str:
    return _REFERENTIAL_INDEX.sub("", _normalize_text(word))


def _normalize_fields(example: Example, normalized_work: Work, file_name: str) -> Example:
    """Normalize the strings of `example`, replacing an empty gloss or optional field with None."""
    changes: dict[str, Any] = {
        "words": tuple(map(_normalize_word, example.words)),
        "glosses": tuple([(gloss and _normalize_text(gloss)) or None for gloss in example.glosses]),
        "work": normalized_work,
        "file": example.file or file_name,
        # Raw lines are not trimmed, because their indentation shows the column alignment.
        "raw": tuple([unicodedata.normalize("NFC", line) for line in example.raw]),
    }
    for name, value in zip(example.__struct_fields__, astuple(example), strict=True):
        if name not in changes and (value or value == ""):
            normalized_value = normalize_strings(value)
            changes[name] = None if normalized_value == "" else normalized_value
    return replace(example, **changes)


def _normalize_language_tags(example: Example) -> Example:
    if not (example.gloss_language or example.translation_language or example.other_lines):
        return example
    return replace(
        example,
        gloss_language=normalize_language_tag(example.gloss_language),
        translation_language=normalize_language_tag(example.translation_language),
        other_lines=tuple(
            replace(line, language=normalize_language_tag(line.language)) for line in example.other_lines
        ),
    )


def _remove_struck_words(example: Example) -> Example:
    """Remove the struck-out words, which denote unpronounced copies, and their glosses. `raw` retains them."""
    words, glosses = example.words, example.glosses
    if _COMBINING_STROKE not in "".join(words):
        return example
    retained_indices = [index for index, word in enumerate(words) if not _STRUCK_WORD.fullmatch(word)]
    if len(retained_indices) in (0, len(words)):
        return example
    retained_words = tuple(words[index] for index in retained_indices)
    if len(glosses) == len(words):
        retained_glosses = tuple(glosses[index] for index in retained_indices)
    else:
        retained_glosses = tuple(gloss for gloss in glosses if not _STRUCK_WORD.fullmatch(gloss or ""))
    raw_lines = example.raw or (" ".join(words), " ".join(filter(None, glosses)))
    return replace(example, words=retained_words, glosses=retained_glosses, morph_types=(), raw=raw_lines)


def _find_glottal_stop_languages(examples: list[Example]) -> set[Language | None]:
    """Return the languages of `examples` whose transcription uses ? as a letter, as ASCII field notes do."""
    example_counts = Counter(example.language for example in examples)
    match_counts = Counter(example.language for example in examples if _GLOTTAL_STOP.search(" ".join(example.words)))
    return {
        language
        for language, match_count in match_counts.items()
        if match_count >= max(_MIN_GLOTTAL_STOP_COUNT, _MIN_GLOTTAL_STOP_RATIO * example_counts[language])
    }


def _extract_judgement(example: Example, uses_glottal_stop: bool, preserve_list_lengths: bool) -> Example:
    """Move a judgement mark from the start of `example.text` and `example.words` to `example.judgement`."""
    words = example.words
    if not any(line[:1] in _JUDGEMENT_START_CHARACTERS for line in (*words[:1], example.text) if line):
        return example
    if len(words) > 1 and all(word.startswith("*") for word in words):
        return example  # reconstructed forms
    if not words:
        return example
    example = _extract_text_judgement(example, uses_glottal_stop)
    return _extract_word_judgement(example, uses_glottal_stop, preserve_list_lengths)


def _extract_text_judgement(example: Example, uses_glottal_stop: bool) -> Example:
    text = example.text or ""
    mark = _match_judgement_mark(text, example.judgement, uses_glottal_stop)
    if not mark or mark == text:
        return example
    is_glossed_word = example.words[0] == mark.strip() and _has_first_word_gloss(example)
    return example if is_glossed_word else replace(example, judgement=_normalize_mark(mark), text=text[len(mark) :])


def _extract_word_judgement(example: Example, uses_glottal_stop: bool, preserve_list_lengths: bool) -> Example:
    words, glosses = example.words, example.glosses
    mark = _match_judgement_mark(" ".join(words), example.judgement, uses_glottal_stop).strip()
    if not mark:
        return example
    if mark == "#" and example.text and example.judgement is None and glosses[:1] == words[:1]:
        return example  # a clause boundary that is marked only in the glossed lines, as in GRAID
    if first_word := words[0][len(mark) :].lstrip():
        return replace(example, judgement=_normalize_mark(mark), words=(first_word, *words[1:]))
    # The mark is a separate word.
    if len(words) == 1 or _has_first_word_gloss(example):
        return example
    if not preserve_list_lengths and not example.given_tree:
        glosses = glosses[1:] if len(glosses) == len(words) else glosses
        example = replace(example, words=words[1:], glosses=glosses, morph_types=example.morph_types[1:])
    return replace(example, judgement=_normalize_mark(mark))


def _match_judgement_mark(line: str, stated_judgement: str | None, uses_glottal_stop: bool) -> str:
    """Return the mark that starts `line`, with trailing whitespace; "" if none, or if `stated_judgement` differs."""
    match = _JUDGEMENT.match(line)
    if not match:
        return ""
    mark = match[0]
    is_separate_word = mark != match[1]
    if is_separate_word and match[1] in _UNINTELLIGIBLE_WORDS:
        return ""
    if mark.endswith("?") and (uses_glottal_stop or _MEDIAL_GLOTTAL_STOP.search(line)):
        mark = mark[:-1]
    return mark if stated_judgement in (None, _normalize_mark(mark)) else ""


def _normalize_mark(mark: str) -> str:
    return mark.strip().translate(_ASTERISK_HOMOGLYPHS)


def _has_first_word_gloss(example: Example) -> bool:
    """Return whether the first word is aligned with a gloss other than a placeholder or a copy of the word."""
    return len(example.glosses) == len(example.words) and example.glosses[0] not in (None, "_", "{}", example.words[0])
