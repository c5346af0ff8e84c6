"""Quotation marks, references and remarks in translations. The sentences are model-written."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ingest.example import Example
from ingest.translation_cleanup import clean_translations


def clean_translation(translation, words=("ta",), **fields):
    return clean_translations([Example(words, translation=translation, **fields)])[0]


@pytest.mark.parametrize(
    ("translation", "expected_translation", "expected_cites"),
    [
        ("'The sun rose.'abc20120909", "The sun rose.", "abc20120909"),
        ("The sun rose.'abc20120909-06KAB #62-63", "The sun rose.", "abc20120909-06KAB #62-63"),
        ("The sun rose.abc20120909-01", "The sun rose.", "abc20120909-01"),
        ("The sun rose.’ (A:SUN056)", "The sun rose.", "A:SUN056"),
        ("The sun rose. [sun001_03:41]", "The sun rose.", "sun001_03:41"),
        ("The deer ran. 100404241", "The deer ran.", "100404241"),
        ("that white deer 090930a014", "that white deer", "090930a014"),
        ("‘the red book’ (Doe 1984: 247)", "the red book", "Doe 1984: 247"),
        ("` The sun rose.'", "The sun rose.", None),
        ("‘The sun rose’.", "The sun rose.", None),
        ("‘The dogs’ bones lay there.’", "The dogs’ bones lay there.", None),
        ("‘He said, “Go.”’", "He said, “Go.”", None),
        ('"The sun rose.', "The sun rose.", None),
        ("The sun rose.”", "The sun rose.", None),
    ],
)
def test_quotes_and_reference_are_removed(translation, expected_translation, expected_cites):
    example = clean_translation(translation)
    assert (example.translation, example.cites) == (expected_translation, expected_cites)


@pytest.mark.parametrize(
    "translation",
    [
        "'Hello,' said the cat, 'goodbye'",
        "'Go!' said Ali.",
        '"The cat?"',
        "He said: ‘What did you bring?’",
        "It is the boys'",
        "the boys' (new) house",
        "He drove along the A66.",
        "He was born (in 1990).",
        "How much? 25000",
        "It is late. 10pm",
        "'Tis raining.",
        "He said, “I’'m going.”",
        "I am hungry (lit. `hunger bites me')",
        "N'y va pas!’ [Do not go there!]",
    ],
)
def test_translation_without_stray_text_is_unchanged(translation):
    assert clean_translation(translation) == Example(("ta",), translation=translation)


def test_glottal_stop_of_a_name_is_not_a_quote():
    assert clean_translation("'Oro saw me.", ("ʔoro", "mi")).translation == "'Oro saw me."
    assert clean_translation("I saw Nala'", ("mi", "nala'")).translation == "I saw Nala'"


def test_remarks_and_other_readings_are_retained():
    example = clean_translation("He left.’ or ‘He has left.’ (said in anger) [AB_012]", cites="Doe 1999")
    assert (example.translation, example.cites) == ("He left.", "Doe 1999")
    assert [line.text for line in example.other_lines] == ["He has left."]
    assert example.notes == ("AB_012", "(said in anger)")


def test_english_reading_becomes_the_translation():
    example = clean_translation("Ya es grande.' `It is big now.")
    assert (example.translation, example.other_lines[0].text) == ("It is big now.", "Ya es grande.")


def test_double_quotes_are_removed_only_if_they_enclose_most_translations():
    def clean_all(*translations):
        examples = [Example(("ta",), translation=translation) for translation in translations]
        return [example.translation for example in clean_translations(examples)]

    assert clean_all("“He left.”", '"She came."', "We sat.") == ["He left.", "She came.", "We sat."]
    assert clean_all("“Go.”", "He left.", "We sat.") == ["“Go.”", "He left.", "We sat."]


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.lists(st.sampled_from([*"‘’'`“”\"()[]. ", " ", "dogs", " He left", "AB_012", " lit. "]), max_size=12))
def test_cleanup_is_idempotent_and_loses_no_word(parts):
    translation = "".join(parts)
    example = clean_translation(translation)
    assert clean_translations([example]) == [example]
    texts = [example.translation, example.cites or "", *example.notes, *(line.text for line in example.other_lines)]
    assert sorted(filter(str.isalnum, "".join(texts))) == sorted(filter(str.isalnum, translation))
