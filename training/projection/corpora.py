"""Loads the training data from a directory that contains langsci/, wals/, projection/ and english/."""

from __future__ import annotations

import argparse
import csv
import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from ingest.enrich.data_model import Parse
from ingest.enrich.english.parsing import parse_translations
from ingest.example import Example
from ingest.language_resolution import resolve_language_label
from ingest.source_loader import read_source

MODEL_LABELS_PATH = Path(__file__).with_name("model-labelled.tsv")
XIA_LEWIS_CORPUS = "xia-lewis"
MODEL_LABELED_CORPUS = "model-labelled"
SILVER_CORPUS = "silver"
SYNTHETIC_CORPUS = "synthetic"
TREEBANK_PREFIX = "ud-"
_FINGERPRINT_LENGTH = 12


@dataclass(frozen=True)
class LabeledExample:
    """An example with one label of each available kind per word. Heads count from 1."""

    example: Example
    corpus: str
    heads: Sequence[int | None]
    pos_tags: Sequence[str | None] | None = None
    relations: Sequence[str | None] | None = None
    link_offsets: Sequence[Sequence[int]] | None = None  # one offset into the translation per linked English word


def create_argument_parser(description: str | None) -> argparse.ArgumentParser:
    """Return a parser with the arguments that all projection scripts share."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the directory that contains langsci/, wals/, projection/ and english/")
    parser.add_argument("--parses", type=Path, help="a file that caches the English parses between runs")
    return parser


def load_unlabeled_examples(data_directory: Path) -> list[Example]:
    """Return the examples of the CLDF datasets langsci/ and wals/ in `data_directory`."""
    metadata_paths = (next((data_directory / name).glob("*metadata.json")) for name in ("langsci", "wals"))
    return [example for path in metadata_paths for example in read_source(path).examples]


def load_labeled_examples(data_directory: Path, unlabeled_examples: Sequence[Example]) -> list[LabeledExample]:
    """Return the treebanks' and Xia & Lewis's examples, and those of `unlabeled_examples` that have model labels."""
    labeled_examples = []
    for path in sorted((data_directory / "projection").glob(f"{TREEBANK_PREFIX}*.jsonl")):
        labeled_examples += [
            LabeledExample(_create_example(record), path.stem, record["heads"], record["pos"], record["relations"])
            for record in _read_records(path)
        ]
    for record in _read_records(data_directory / "projection" / "xia-lewis-2007.jsonl"):
        link_offsets = _convert_links_to_offsets(record["translation"], record["links"])
        labeled_examples.append(
            LabeledExample(_create_example(record), XIA_LEWIS_CORPUS, record["heads"], link_offsets=link_offsets)
        )
    return [*labeled_examples, *_iter_model_labeled_examples(unlabeled_examples)]


def load_parses(examples: Iterable[Example], cache_path: Path | None) -> dict[str, Parse]:
    """Return the parses of the translations of `examples`. `cache_path` is a MessagePack file to create or extend."""
    parses: dict[str, Parse] = {}
    if cache_path and cache_path.exists():
        parses = msgspec.msgpack.decode(cache_path.read_bytes(), type=dict[str, Parse])
    if unparsed_translations := {example.translation for example in examples if example.translation} - parses.keys():
        parses |= parse_translations(sorted(unparsed_translations))
        if cache_path:
            cache_path.write_bytes(msgspec.msgpack.encode(parses))
    return parses


def compute_fingerprint(example: Example) -> str:
    """Return the key of `example` in model-labelled.tsv: a digest of its words and translation."""
    content = json.dumps([example.words, example.translation]).encode()
    return hashlib.sha256(content).hexdigest()[:_FINGERPRINT_LENGTH]


def _read_records(path: Path) -> list[dict]:
    return [json.loads(line) for line in path.read_text("utf-8").split("\n") if line]


def _create_example(record: dict) -> Example:
    language = resolve_language_label(record["language"])
    return Example(tuple(record["words"]), tuple(record["glosses"]), record["translation"], language)


def _convert_links_to_offsets(translation: str, links: list[list[int]]) -> list[list[int]]:
    """Convert Xia & Lewis's `links`, which number the space-separated words of `translation` from 1, to offsets."""
    starts = [0, *(offset + 1 for offset, character in enumerate(translation) if character == " ")]
    return [[starts[number - 1] for number in numbers if 0 < number <= len(starts)] for numbers in links]


def _iter_model_labeled_examples(examples: Sequence[Example]) -> Iterator[LabeledExample]:
    example_by_fingerprint = {compute_fingerprint(example): example for example in examples}
    with MODEL_LABELS_PATH.open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    for row in rows:
        if row["example"] in example_by_fingerprint:
            yield LabeledExample(
                example=example_by_fingerprint[row["example"]],
                corpus=MODEL_LABELED_CORPUS,
                heads=[int(head) for head in row["heads"].split()],
                pos_tags=row["tags"].split(),
                relations=row["relations"].split(),
                link_offsets=[
                    [int(offset) for offset in offsets.split(",") if offset != "-"] for offsets in row["links"].split()
                ],
            )
