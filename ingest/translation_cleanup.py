"""Separate a translation from the quotation marks, references, remarks and other readings that a source left in it."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from ingest.example import Example, Line
from ingest.language_tags import is_english
from ontology.english_words import ENGLISH_WORDS
from ontology.punctuation import SINGLE_QUOTES, find_closing_quote

_MAX_PASSES = 8
_MAX_TAIL_LENGTH = 400  # of the end of a translation that is searched for a reference
_MIN_ENCLOSED_COUNT = 2
_MIN_SHARED_GLOSS_LENGTH = 3
_SENTENCE_END = ".?!…"

_QUOTE_OR_DIGIT = re.compile(r"[‘`'’“”\"\d]")
_DOUBLE_QUOTE = re.compile('[“”"„«»]')
_DOUBLE_QUOTED = re.compile('[“"„«]([^“”"„«»]+)[”"“»]')
_BRACKETS = r"\((?:[^()]|\([^()]*\))*+\)|\[(?:[^\[\]]|\[[^\[\]]*\])*+\](?:\(\S+\))?|<[^<>]+>"
_FINAL_BRACKETS = re.compile(rf"(?<!\w)(?:{_BRACKETS})\.?$")
# A corpus ID has letters and digits, as in tci20120909 and AB_014, or is a long number after a sentence. It may be
# followed by positions such as #62-63.
_CORPUS_ID = r"(?=\S*[^\W\d_]|(?<=[.?!…’] )\d{6})(?=\S*\d\d)(?!\d+(?:st|nd|rd|th|s|[ap]m)\b)[\w#][\w#:./–-]*+"
_FINAL_CORPUS_ID = re.compile(
    r"(?:(?<=[.?!…])(?:[’'”\"]\s*|\s+)|(?<=[’'”\"])\s+"
    # An ID with a date needs no punctuation before it, or no space after the last full stop.
    r"|\s(?![a-z]+[.?!])(?=\S*\d{6})|(?<=[a-z][.?!])(?=[^\W\d_]+\d{6}))"
    rf"(?P<id>{_CORPUS_ID}(?: [#\d][\d#:.–-]*)*)$"
)
_BRACKETED_CORPUS_ID = re.compile(rf"://|^.{_CORPUS_ID}(?:,? [\w#:.–-]+){{0,2}}.\.?$")
_BRACKETED_CITATION = re.compile(r".(?:[Ss]ee |cf\. |from )?[^\W\da-z][^‘`“]*\b(?:1[5-9]|20)\d\d[a-z]?\b")
_LABEL = r"(?i:lit|literally|intended|meaning|i\.e|e\.g|cf|or|not)\b"
# What can follow a quoted translation. Any other text continues it: 'Go!' said Ali.
_REMARK_START = re.compile(rf"[\s,;.]*(?:$|(?:{_BRACKETS})(?!,?\s+(?!{_LABEL})[a-z])|{_LABEL}|[‘`“'\"*#?/=≠≈∼~(\[])")
_READING_START = re.compile(r"(?:[\s,;/∼~]|or\b:?|(?:Eng|Sp|Fr|Ger|Port|Rus)\w*[.:])*(?P<quote>[‘`'“\"])")
_QUOTED_OR_BRACKETED_SENTENCE = re.compile(r"(?:\w+[.:] ?)?(?:[(\[]?[‘`“]|[(\[])(?![Ll]it)[A-Z]")
_WORD = re.compile(r"[^\W\d_]+")
# Short function words are common in other languages too: a, no, on, me.
_ENGLISH_EVIDENCE = {word for word in ENGLISH_WORDS["function_words"] if len(word) > 2}.union(
    ENGLISH_WORDS["subject_pronouns"], ("is", "it", "to", "of", "my")
)


def clean_translations(examples: list[Example]) -> list[Example]:
    """Return `examples` with only the first reading of each translation, without enclosing or unpaired quotes.

    A reference goes into `cites`, a remark into `notes` and another reading into `other_lines`. Double quotes mark
    direct speech, and are retained unless they enclose most of the translations.
    """
    examples = [_select_english_translation(_clean_translation(example)) for example in examples]
    translations = [example.translation for example in examples if example.translation]
    enclosed_count = sum(_DOUBLE_QUOTED.fullmatch(translation) is not None for translation in translations)
    if enclosed_count < _MIN_ENCLOSED_COUNT or enclosed_count <= len(translations) / 2:
        return examples
    return [
        _clean_translation(replace(example, translation=strip_double_quotes(example.translation or "") or None))
        for example in examples
    ]


def strip_double_quotes(translation: str) -> str:
    """Return `translation` without a pair of double quotes that encloses all of it."""
    match = _DOUBLE_QUOTED.fullmatch(translation)
    return match[1].strip() if match else translation


def _select_english_translation(example: Example) -> Example:
    """Exchange an untagged translation in another language with an English one among the other lines of `example`."""
    translation = example.translation
    if not translation or not example.other_lines or example.translation_language or _has_english_word(translation):
        return example
    # An English sentence without function words, such as "Dogs bark", repeats the glosses.
    gloss_words = [word for word in _WORD.findall(" ".join(filter(None, example.glosses))) if word.islower()]
    gloss_prefixes = tuple(word for word in gloss_words if len(word) >= _MIN_SHARED_GLOSS_LENGTH)
    if translation.isascii() and any(word.startswith(gloss_prefixes) for word in _WORD.findall(translation.lower())):
        return example
    for index, line in enumerate(example.other_lines):
        if line.kind == "translation" and not line.language and _has_english_word(line.text):
            other_lines = list(example.other_lines)
            other_lines[index] = Line("translation", translation)
            return replace(example, translation=line.text, other_lines=tuple(other_lines))
    return example


def _clean_translation(example: Example) -> Example:
    """Apply the cleanup steps until none changes `example`, so that reading the output again changes nothing."""
    for _ in range(_MAX_PASSES):
        translation = example.translation
        if not translation or not _QUOTE_OR_DIGIT.search(translation):
            break
        for step in (_move_reference, _split_at_closing_quote, _strip_unpaired_quote):
            example = step(example, example.translation or "")
        if example.translation == translation:
            break
    return example


def _move_reference(example: Example, text: str) -> Example:
    """Move the corpus ID, URL or citation at the end of the translation `text` to `cites`, or else to `notes`."""
    offset = _find_reference(text)
    if not offset or not any(map(str.isalpha, text[:offset])):
        return example
    reference = text[offset:].rstrip(".")
    if reference[0] in "([<" and "](" not in reference:
        reference = reference[1:-1].strip()
    example = replace(example, translation=text[:offset].rstrip())
    return replace(example, notes=(*example.notes, reference)) if example.cites else replace(example, cites=reference)


def _find_reference(text: str) -> int | None:
    """Return the offset of the reference that ends `text`, or None."""
    tail_start = max(len(text) - _MAX_TAIL_LENGTH, 0)
    if match := _FINAL_BRACKETS.search(text, tail_start):
        follows_sentence = text[: match.start()].rstrip().endswith(tuple(f"{_SENTENCE_END}’'”\")]"))
        is_reference = _BRACKETED_CORPUS_ID.search(match[0]) or _BRACKETED_CITATION.match(match[0])
        return match.start() if follows_sentence and is_reference else None
    match = _FINAL_CORPUS_ID.search(text, tail_start)
    return match.start("id") if match and not text.endswith(".") else None


def _split_at_closing_quote(example: Example, text: str) -> Example:
    """Reduce the translation `text` to its first quotation in single quotes, whose opening quote may be missing."""
    start = int(text.startswith(tuple(SINGLE_QUOTES)))
    end = find_closing_quote(text, start, "‘")
    if end is not None and text[end - 1] != ".":  # only a full stop excludes that the sentence continues
        end = find_closing_quote(text, start, "‘", is_optional=True)
    if end is None or not any(map(str.isalnum, text[start:end])) or not _ends_translation(example, text, start, end):
        return example
    first_reading, tail = text[start:end].strip(), text[end + 1 :]
    if tail.startswith(tuple(_SENTENCE_END)):
        first_reading += "" if first_reading.endswith(tuple(_SENTENCE_END)) else tail[0]
        tail = tail[1:]
    other_readings, remark = _parse_readings(tail)
    readings = [first_reading, *other_readings]
    if is_english(example.translation_language or "en") and not _has_english_word(first_reading):
        readings.sort(key=lambda reading: not _has_english_word(reading))
        if readings[0] is first_reading and _QUOTED_OR_BRACKETED_SENTENCE.match(remark) and _has_english_word(remark):
            return example  # the remark may be the English version, which projection finds only in the translation
    return replace(
        example,
        translation=readings[0],
        other_lines=(*example.other_lines, *(Line("translation", reading) for reading in readings[1:])),
        notes=(*example.notes, remark) if any(map(str.isalnum, remark)) else example.notes,
    )


def _ends_translation(example: Example, text: str, start: int, end: int) -> bool:
    """Return whether the quote at the offset `end` closes the translation that begins at `start`."""
    has_remark_or_end = _REMARK_START.match(text, end + 1) is not None
    if start:
        return has_remark_or_end
    if text[:end].rstrip().endswith(tuple(f'{_SENTENCE_END})]”"')):
        is_reporting_clause = text[end + 1 :].lstrip(" ,")[:1].islower() and text.endswith(tuple(_SENTENCE_END))
        return has_remark_or_end or not is_reporting_clause
    # Without an opening quote, this may be an apostrophe: "the boys' (house)", or the name Nala'.
    if text[end + 1 :].startswith(tuple(SINGLE_QUOTES)):
        return False  # typed twice
    last_word = text[:end].rpartition(" ")[2]
    is_possessive = last_word.endswith("s") and not example.cites
    return has_remark_or_end and not is_possessive and not _is_source_word(example.words, f"{last_word}'")


def _parse_readings(text: str) -> tuple[list[str], str]:
    """Return the quoted readings at the start of `text`, and the text after them with its last quote closed."""
    readings = []
    while match := _READING_START.match(text):
        end = find_closing_quote(text, match.end(), match["quote"])
        end = len(text) if end is None else end
        readings.append(text[match.end() : end].strip())
        text = text[end + 1 :]
    remark = text.strip(" ,;")
    last_opening = max(remark.rfind("‘"), remark.rfind("`"))
    if last_opening >= 0 and remark[-1] not in ")]" and find_closing_quote(remark, last_opening + 1, "‘") is None:
        remark += "’"
    return list(filter(None, readings)), remark


def _strip_unpaired_quote(example: Example, text: str) -> Example:
    """Strip a quote from either end of the translation `text`, if no other quote can pair with it."""
    stripped_text = text
    if len(_DOUBLE_QUOTE.findall(text)) == 1 and not re.search(r'\d"$', text):
        stripped_text = text.strip('“”"')
    elif text.startswith(tuple("‘`'")) and find_closing_quote(text, 1, "‘") is None:
        first_word = text.partition(" ")[0]
        is_elision = first_word.lower() in ("'tis", "'twas", "'cause", "'em", "'til")
        if not is_elision and not _is_source_word(example.words, first_word):
            stripped_text = text[1:]
    return replace(example, translation=stripped_text.strip()) if any(map(str.isalnum, stripped_text)) else example


def _is_source_word(words: Sequence[str], word: str) -> bool:
    """Return whether `word` of the translation, a name with a glottal stop, also occurs among `words`."""
    to_apostrophes = str.maketrans(dict.fromkeys(f"{SINGLE_QUOTES}ʼʻʔꞌ", "'"))
    name = word.rstrip(".,;!?").lower().translate(to_apostrophes)
    return name in " ".join(words).lower().translate(to_apostrophes)


def _has_english_word(text: str) -> bool:
    return not _ENGLISH_EVIDENCE.isdisjoint(_WORD.findall(text.lower()))
