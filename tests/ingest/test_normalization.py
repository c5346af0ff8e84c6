import pytest

from ingest.example import Example, Work
from ingest.normalization import normalize_examples


def run_normalization(*examples):
    return normalize_examples(list(examples), "notes.txt", preserve_list_lengths=False)


def test_text_is_trimmed_and_composed():
    (example,) = run_normalization(
        Example((" to\u0302",), ("",), " \ufeff", work=Work("Cafe\u0301"), notes=("e\u0301\x0b",))
    )
    assert example == Example(("tô",), (None,), work=Work("Café"), notes=("é",), file="notes.txt")


@pytest.mark.parametrize(
    ("line", "gloss", "judgement", "words"),
    [
        ("*mu-k ka", "1SG-ERG go", "*", "mu-k ka"),
        ("?? mu ka", "1SG go", "??", "mu ka"),
        ("# mu ka", "_ 1SG go", "#", "mu ka"),
        ("(?)mu ka", "1SG go", "(?)", "mu ka"),
        ("∗mu ka", "1SG go", "*", "mu ka"),
        ("*(mu) ka", "1SG go", None, "*(mu) ka"),
        ("(*mu) ka", "1SG go", None, "(*mu) ka"),
        ("*mu *ka", "1SG go", None, "*mu *ka"),
        ("?a ka?a", "1SG go", None, "?a ka?a"),
        ("*?a ka?a", "1SG go", "*", "?a ka?a"),
        ("??? ka", "??? go", None, "??? ka"),
    ],
)
def test_only_judgement_marks_are_extracted(line, gloss, judgement, words):
    (example,) = run_normalization(Example(tuple(line.split()), tuple(gloss.split())))
    assert (example.judgement, " ".join(example.words), len(example.glosses)) == (judgement, words, 2)
    assert run_normalization(example) == [example]


def test_question_mark_is_a_letter_in_a_language_that_uses_it_for_glottal_stops():
    examples = run_normalization(Example(("?a", "mi")), Example(("ka?a",)), Example(("mi", "?u")))
    assert (examples[0].judgement, examples[0].words) == (None, ("?a", "mi"))


def test_struck_out_word_is_removed_but_barred_letters_are_preserved():
    words = ("kim", "k\u0336i\u0336m\u0336", "l\u0336al\u0336a", "u\u0336")
    (example,) = run_normalization(Example(words, ("who", "who", "go", "Q")))
    assert (example.words, example.glosses) == (("kim", *words[2:]), ("who", "go", "Q"))
    assert example.raw[0] == " ".join(words)


def test_babel_hyphen_becomes_a_hyphen_but_a_closing_quote_stays():
    (example,) = run_normalization(Example(("phed-u", '"ja"=ni'), ('take.PFV"=MSG', '"yes"=QUOT')))
    assert example.glosses == ("take.PFV-MSG", '"yes"=QUOT')


def test_referential_index_is_not_part_of_a_word():
    (example,) = run_normalization(Example(("oᵢ,", "kendiᵢ/*ⱼ-ni", "ma₁"), ("3SG", "self-ACC", "mother")))
    assert example.words == ("o,", "kendi-ni", "ma₁")
