import csv
import io
import json
import zipfile

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from ingest.files.input_file import InputError
from ingest.files.read_options import ReadOptions
from ingest.source_loader import read_source

ROWS = [
    ["Language", "Text", "Morphemes", "Gloss", "Translation"],
    ["Turkish", "Kedi uyudu.", "kedi uyu-du", "cat sleep-PST", "‘The cat slept, you know.’"],
    ["Turkish", "*Eve gördü.", "ev-e gör-dü", "house-DAT see-PST", ""],
]
EXPECTED_SUMMARIES = [
    ("tur", None, ("kedi", "uyu-du"), ("cat", "sleep-PST"), "The cat slept, you know."),
    ("tur", "*", ("ev-e", "gör-dü"), ("house-DAT", "see-PST"), None),
]


def format_csv(rows, **dialect):
    buffer = io.StringIO()
    csv.writer(buffer, **dialect).writerows(rows)
    return buffer.getvalue()


def summarize_examples(source):
    return [
        (
            example.language and example.language.iso,
            example.judgement,
            example.words,
            example.glosses,
            example.translation,
        )
        for example in source.examples
    ]


@pytest.fixture
def read_table(tmp_path):
    def write_and_read(text, name="examples.csv", file_encoding="utf-8", **options):
        (tmp_path / name).write_bytes(text.encode(file_encoding))
        return read_source(tmp_path / name, ReadOptions(**options))

    return write_and_read


@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize(("name", "file_encoding"), [("a.csv", "utf-8-sig"), ("a.txt", "utf-16"), ("A.TSV", "cp1252")])
def test_separator_encoding_title_and_empty_rows_do_not_affect_examples(read_table, separator, name, file_encoding):
    rows = [["My examples, 2nd trip"], [], [cell.upper() for cell in ROWS[0]], ROWS[1], [""] * 5, ROWS[2]]
    assert (
        summarize_examples(read_table(format_csv(rows, delimiter=separator), name, file_encoding)) == EXPECTED_SUMMARIES
    )


def test_markdown_code_fence_is_not_a_row(read_table):
    assert summarize_examples(read_table(f"```csv\n{format_csv(ROWS)}```\n", "fenced.csv")) == EXPECTED_SUMMARIES


def test_workbook_example_sheet_uses_language_list_sheet(tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active.append(["About this file"])
    rows_by_sheet = {
        "Data": [["Language_ID", "Example", "Gloss", "Page"], ["ara", "i-na", "1-go", 12]],
        "Languages": [["ID", "Name", "Glottocode"], ["ara", "Arara", "para1310"]],
    }
    for name, rows in rows_by_sheet.items():
        sheet = workbook.create_sheet(name)
        for row in rows:
            sheet.append(row)
    workbook.save(tmp_path / "book.xlsx")
    source = read_source(tmp_path / "book.xlsx")
    (example,) = source.examples
    assert (example.language.glottocode, example.words, example.page) == ("para1310", ("i-na",), "12")
    assert source.skipped == {"sheets without examples": 2}


@pytest.mark.parametrize(("column", "cell"), [("Glottocode", "para1310"), ("Language name", "Pará Arára")])
def test_language_name_or_glottocode_takes_precedence_over_local_id(read_table, column, cell):
    (example,) = read_table(f"Language_ID,{column},Text,Gloss\nara,{cell},i-na,1-go\n").examples
    assert example.language.glottocode == "para1310"


def test_metadata_columns_are_mapped_to_example_fields(read_table):
    header = "Sentence,Gloss,Spanish translation,English translation,Source,Ex. no.,Notes,Grammaticality,Genre\n"
    (example,) = read_table(
        header + "ev-de,house-LOC,en casa,at home,Model-written (2020: 12),3a,rare,??,tale\n"
    ).examples
    assert (example.translation, example.other_lines[0].text) == ("at home", "en casa")
    assert (example.work.citation, example.page, example.number) == ("Model-written (2020)", "12", "3a")
    assert (example.notes, example.judgement, example.extras, example.lines) == (
        ("rare",),
        "??",
        {"Genre": "tale"},
        (2, 2),
    )


@pytest.mark.parametrize("header", ["", "Turkish,Gloss,English\n", "Source,Gloss,Free\n", "Col A,Col B,Col C\n"])
def test_unknown_column_names_are_classified_by_content(read_table, header):
    source = read_table(header + "kedi uyu-du,cat sleep-PST,The cat slept.\nev-e gel-di,home-DAT come-PST,He came.\n")
    assert summarize_examples(source)[0] == (None, None, ("kedi", "uyu-du"), ("cat", "sleep-PST"), "The cat slept.")
    assert len(source.examples) == 2


def test_error_lists_columns_and_field_option_selects_them(read_table):
    text = "aa,bb\nkedi,cat\nev,house\n"
    with pytest.raises(InputError, match="columns: 'aa', 'bb'; select them with --field"):
        read_table(text)
    assert read_table(text, fields={"text": "aa", "gloss": "bb"}).examples[1].glosses == ("house",)


def test_comments_with_upper_case_words_are_not_glosses(read_table):
    with pytest.raises(InputError, match="a table without examples"):
        read_table("recording,examples,about\ntake1.wav,12,WAV from the SD card\ntake2.wav,7,MP3 only\n")


def test_comment_row_that_mentions_glosses_is_not_a_header(read_table):
    rows = "file\tsize\tabout\na.eaf\t6\tthe text is wrapped in two; only some words have a gloss; no translation yet\n"
    with pytest.raises(InputError, match="columns: 'file', 'size', 'about'"):
        read_table(rows, "inventory.tsv")


def test_word_rows_are_merged_into_sentences(read_table):
    rows = (
        "1,kedi,cat,The cat slept.\n1,uyu-du,sleep-PST,\n2,ev-e,,He came home.\n2,gel-di,come back-PST,He came home.\n"
    )
    assert [
        summary[2:] for summary in summarize_examples(read_table("Sentence ID,Word,Gloss,Translation\n" + rows))
    ] == [
        (("kedi", "uyu-du"), ("cat", "sleep-PST"), "The cat slept."),
        (("ev-e", "gel-di"), (None, "come back-PST"), "He came home."),
    ]


@pytest.mark.parametrize(
    ("line", "gloss", "words", "glosses"),
    [
        ("ta mi ko", "1SG see", ("ta", "mi", "ko"), ("1SG", "see")),
        ("ev -de =mi", "house-LOC=Q", ("ev-de=mi",), ("house-LOC=Q",)),
        ("gel , git", "come go", ("gel", ",", "git"), ("come", None, "go")),
        ("dede\tgel-di", "old man\tcome-PST", ("dede", "gel-di"), ("old man", "come-PST")),
    ],
)
def test_words_and_glosses_are_paired_only_if_unambiguous(read_table, line, gloss, words, glosses):
    (example,) = read_table(format_csv([["text", "gloss"], [line, gloss]])).examples
    assert (example.words, example.glosses) == (words, glosses)


def test_quotation_marks_in_tsv_are_literal(read_table):
    source = read_table('text\tgloss\ttranslation\ngel de-di\tcome say-PST\t"Come," he said.\n', "a.tsv")
    assert source.examples[0].translation == '"Come," he said.'


@pytest.mark.parametrize(
    ("rows", "expected_message"),
    [
        ("gel,come,Come, friend!\n", "line 2: the row has 4 cells, but the header has 3"),
        ('gel,come,"Come\ngit,go,Go\n', "line 2: unclosed quotation mark"),
        ('gel,come,"Come', "line 2: unclosed quotation mark"),
        ("gel,come,Come\n" * 4 + "git,g", "line 6: the file ends in the middle of a row"),
    ],
)
def test_malformed_row_error_has_line_number_and_cause(read_table, rows, expected_message):
    with pytest.raises(InputError, match=expected_message):
        read_table("text,gloss,translation\n" + rows)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "cells.csv",
            "1,kedi,uyu-du\n,cat,sleep-PST\n,'The cat slept.'\n\n2,ev-e,gel-di\n,house-DAT,come-PST\n,'He came.'",
        ),
        ("lines.tsv", "kedi uyu-du\ncat sleep-PST\n'The cat slept.'\n\nev-e gel-di\nhouse-DAT come-PST\n'He came.'"),
        (
            "labels.txt",
            "Text: kedi uyu-du\nGloss: cat sleep-PST\nTranslation: The cat slept.\n"
            "Text: ev-e gel-di\nGloss: house-DAT come-PST\nTranslation: He came.\n",
        ),
        (
            "copied-from-flex.txt",
            "1\tWord\tkedi\tuyudu\t\n\tMorphemes\tkedi\tuyu\t-du\n\tLex. Gloss\tcat\tsleep\tPST\n"
            "\tFree The cat slept.\n\n2\tWord\teve\t\tgeldi\n\tMorphemes\tev\t-e\tgel\t-di\n"
            "\tLex. Gloss\thouse\tDAT\tcome\tPST\n\tFree He came.\n",
        ),
        (
            "one-cell.csv",
            'ID,Example\n1,"kedi uyu-du\ncat sleep-PST\nThe cat slept."\n2,"ev-e gel-di\nhouse-DAT come-PST\nHe came."',
        ),
        (
            "words.csv",
            "No,Word,Gloss,English\n1,kedi,cat,The cat slept.\n,uyu-du,sleep-PST,\n"
            "2,ev-e,house-DAT,He came.\n,gel-di,come-PST,",
        ),
        (
            "morphs.csv",
            "sentence_id,word,morpheme,gloss,free\n1,kedi,kedi,cat,The cat slept.\n1,uyudu,uyu,sleep,\n"
            "1,uyudu,du,PST,\n2,eve,ev,house,He came.\n2,eve,e,DAT,\n2,geldi,gel,come,\n2,geldi,di,PST,\n",
        ),
        (
            "from-elan.txt",
            "Begin Time - hh:mm:ss.ms\tmb@A\tge@A\tft@A\tmb@B\tge@B\tft@B\n"
            "00:00:01.000\tkedi uyu-du\tcat sleep-PST\tThe cat slept.\t\t\t\n"
            "00:00:03.000\t\t\t\tev-e gel-di\thouse-DAT come-PST\tHe came.\n",
        ),
        (
            "from-r.tsv",
            "text\tgloss\tfree\n1\tkedi uyu-du\tcat sleep-PST\tThe cat slept.\n"
            "2\tev-e gel-di\thouse-DAT come-PST\tHe came.",
        ),
        (
            "from-pandas.csv",
            "words;gloss;free\n['kedi', 'uyu-du'];['cat', 'sleep-PST'];The cat slept.\n"
            "['ev-e', 'gel-di'];['house-DAT', 'come-PST'];He came.",
        ),
        (
            "notes.md",
            "| Text | Gloss | Free |\n|---|:--|---|\n| kedi uyu-du | cat sleep-PST | The cat slept. |\n"
            "| ev-e gel-di | house-DAT come-PST | He came. |\n",
        ),
    ],
)
def test_other_layouts_give_the_same_examples(read_table, name, text):
    assert [summary[2:] for summary in summarize_examples(read_table(text, name))] == [
        (("kedi", "uyu-du"), ("cat", "sleep-PST"), "The cat slept."),
        (("ev-e", "gel-di"), ("house-DAT", "come-PST"), "He came."),
    ]


def test_tab_aligned_words_are_not_a_header(read_table):
    source = read_table("ge-mach-t\tmo\nPTCP-make-PTCP\t1SG\n'I made it.'\n", "examples.txt")
    assert (source.format, source.examples[0].words) == ("text", ("ge-mach-t", "mo"))


def test_word_list_entry_is_one_word_with_one_gloss(read_table):
    entry = read_table("Form,Gloss\n" + "ev,house\n" * 9 + "büyük anne,grand mother\n").examples[-1]
    assert (entry.words, entry.glosses) == (("büyük anne",), ("grand mother",))


def test_escaped_formulas_are_decoded_and_formula_errors_counted(read_table):
    source = read_table("text,gloss,grammaticality\n'=mi,'=Q,1\n-de,#NAME?,0\n")
    assert [summary[1:4] for summary in summarize_examples(source)] == [(None, ("=mi",), ("=Q",)), ("*", ("-de",), ())]
    assert source.skipped == {"cells that a spreadsheet has replaced with a formula error": 1}


def test_page_in_both_source_and_page_columns_does_not_duplicate_work(read_table):
    examples = read_table("text,gloss,source,page\nev,house,Model (2020: 1),1\ngel,come,Model (2020: 2),2.0\n").examples
    assert [(example.work.citation, example.page) for example in examples] == [
        ("Model (2020)", "1"),
        ("Model (2020)", "2"),
    ]


def test_merged_cell_applies_to_all_its_rows(tmp_path):
    workbook = openpyxl.Workbook()
    for row in [], [], *([None, *row] for row in ROWS), [None, None, "gel", "gel", "#NAME?"]:
        workbook.active.append(row)
    workbook.active.merge_cells("B4:B5")
    workbook.save(tmp_path / "book.xlsx")
    source = read_source(tmp_path / "book.xlsx")
    assert summarize_examples(source) == [*EXPECTED_SUMMARIES, (None, None, ("gel",), (), None)]
    assert (source.examples[0].lines, source.skipped.total()) == ((4, 4), 1)


def test_opendocument_spreadsheet_is_read(tmp_path):
    cell_template = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    rows = "".join(f"<table:table-row>{''.join(map(cell_template.format, row))}</table:table-row>" for row in ROWS)
    with zipfile.ZipFile(tmp_path / "book.ods", "w") as workbook:
        workbook.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        workbook.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        workbook.writestr("content.xml", f'<table:table table:name="Data">{rows}</table:table>')
    assert summarize_examples(read_source(tmp_path / "book.ods")) == EXPECTED_SUMMARIES


WORD_STRATEGY = st.text('aö,;|"', max_size=4).map("k{}".format)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(
    st.lists(st.lists(st.tuples(WORD_STRATEGY, WORD_STRATEGY), min_size=1, max_size=3), min_size=1, max_size=4),
    st.sampled_from(",;\t"),
)
def test_generated_csv_round_trips(tmp_path_factory, sentences, separator):
    rows = [tuple(zip(*sentence, strict=True)) for sentence in sentences]
    path = tmp_path_factory.mktemp("table") / "examples.csv"
    text = format_csv([["words", "gloss"], *(map(" ".join, row) for row in rows)], delimiter=separator)
    path.write_bytes(text.encode())
    assert [(example.words, example.glosses) for example in read_source(path).examples] == rows


@pytest.fixture
def read_text(tmp_path):
    def write_and_read(text, name="table.csv"):
        (tmp_path / name).write_text(text, "utf-8")
        return read_source(tmp_path / name)

    return write_and_read


@pytest.mark.parametrize("boundary_column", ["filename", "translation"])
def test_sentences_with_the_same_id_in_two_recordings_are_separate(read_text, boundary_column):
    rows = ["a,1,atlar,at-lar,N-SFX,horse-PL", "a,1,geldi,gel-di,V-SFX,come-PST"]
    rows += ["b,1,kuşlar,kuş-lar,N-SFX,bird-PL", "b,1,uçtu,uç-tu,V-SFX,fly-PST"]
    source = read_text("\n".join([f"{boundary_column},sentence_id,word,underlying,tagging,gloss", *rows, ""]))
    assert [example.words for example in source.examples] == [("at-lar", "gel-di"), ("kuş-lar", "uç-tu")]


def test_sentence_number_is_not_the_text_and_glossed_na_is_a_word(read_text):
    (example,) = read_text("Sentence,Word,Gloss\n7,baba,father\n7,NA,and\n7,mama,mother\n").examples
    assert (example.words, example.text, example.number) == (("baba", "NA", "mama"), None, "7")


def test_na_is_a_missing_value_beside_another_source_line(read_text):
    (example,) = read_text("Text,Morphemes,Gloss,Translation\nevde,NA,house.LOC,NA\n").examples
    assert (example.words, example.translation) == (("evde",), None)


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_stray_quotes_do_not_merge_rows(read_text, separator):
    text = 'Text|Gloss|Translation\nev-de|house-LOC|"at home\nev-e|house-DAT|home, then\nev|house|a house"\n'
    source = read_text(text.replace("|", separator))
    assert [example.translation for example in source.examples] == ["at home", "home, then", "a house"]


def test_quoted_cell_may_span_lines(read_text):
    (example,) = read_text('Text,Gloss,Translation\nev-de,house-LOC,"at home\nor, rather, inside"\n').examples
    assert example.translation == "at home or, rather, inside"


@pytest.mark.parametrize(
    ("column", "cells"),
    [
        ("Grammatical", ("FALSE", "TRUE")),
        ("is_acceptable", ("0.0", "1.0")),
        ("Grammatical?", ("FALSCH", "WAHR")),
        ("Ungrammatical", ("yes", "no")),
    ],
)
def test_truth_values_give_judgements(read_text, column, cells):
    source = read_text(f"Text,Gloss,{column}\nev-de,house-LOC,{cells[0]}\nev-e,house-DAT,{cells[1]}\n")
    assert [example.judgement for example in source.examples] == ["*", None]


def test_ratings_are_notes(read_text):
    source = read_text("Text,Gloss,Rating\nev-de,house-LOC,about 6.5\nev-e,house-DAT,1\nev-i,house-ACC,*\n")
    assert [(example.judgement, example.notes) for example in source.examples] == [
        (None, ("Rating: about 6.5",)),
        (None, ("Rating: 1",)),
        ("*", ()),
    ]
    assert "the column Rating has ratings, which are stored as notes and not as judgement marks" in source.notes


def test_rows_that_give_no_example_are_counted_by_cause(read_text):
    source = read_text("My texts\ntx@A,ge@A,tx@B,ge@B,Comment\nev-de,house-LOC,,,\n,,,,a dog barks\n")
    assert source.skipped == {"rows above the table": 1, "rows without text": 1}


def test_columns_named_after_a_metalanguage_or_swapped_are_selected_by_content(read_text):
    (example,) = read_text("Text,Gloss,Russian\nkedi uyu-du,cat sleep-PST,Кошка спала.\n").examples
    assert example.translation == "Кошка спала."
    (example,) = read_text("Text,Translation,Gloss\nkedi uyu-du,cat sleep-PST,The cat slept.\n").examples
    assert (example.glosses, example.translation) == (("cat", "sleep-PST"), "The cat slept.")


@pytest.mark.parametrize("format_name", ["csv", "xlsx"])
def test_exported_table_is_read_back_unchanged(cli, kb, tmp_path, format_name):
    records = [
        {"words": ["NA", "null"], "glosses": ["NA", "TRUE"], "translation": "NA", "work": "Doe, J. (1999: 12)"},
        {"words": ["ev"], "glosses": ["house"], "translation": '"Home?"', "judgement": "no", "notes": ["a", "b"]},
        {"words": ["at"], "glosses": ["horse"], "work": "Doe[3]", "page": "3-4", "cites": "Roe 1950", "number": "1.0"},
    ]
    (tmp_path / "in.jsonl").write_text("\n".join(json.dumps({"language": "tur"} | record) for record in records))
    kb.add(tmp_path / "in.jsonl")
    cli("export", "--kb", kb.directory.path, "--format", format_name, "--output", tmp_path / f"out.{format_name}")

    def read_fields(name):
        examples = read_source(tmp_path / name).examples
        return {example.words: replace(example, file=None, lines=None, extras={}) for example in examples}

    assert read_fields(f"out.{format_name}") == read_fields("in.jsonl")
