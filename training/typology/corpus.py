"""Load glossed examples by language, enriched as by `glossgraph add`, with each language's known answers."""

import csv
import json
import random
import tempfile
from collections import defaultdict
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import msgspec

from ingest.enrich.batches import enrich_batch, iter_batch_indices
from ingest.enrich.data_model import EnrichedExample, Parse
from ingest.example import Example, Language
from ingest.source_loader import read_source
from kb.inference.language_data import LanguageData
from kb.inference.typology import observe_examples
from kb.inference.typology.features import UNDECLARED
from kb.inference.typology.language_evidence import LanguageEvidence
from kb.inference.typology.observation import ExampleObservations
from kb.rdf.example_record import StoredExample
from ontology.concepts import Ontology
from ontology.grambank import load_features
from ontology.grams import GramTable
from ontology.languages import catalogue
from ontology.parameters import MIN_EXAMPLE_COUNT, load_parameters

MAX_EXAMPLES_PER_LANGUAGE = 300

Record = dict[str, object]
Answers = dict[str, str]  # by parameter id
# By Glottocode: the language's number of examples, and an enriched sample of them.
EnrichedLanguages = dict[str, tuple[int, list[EnrichedExample]]]

_load_ontology = cache(Ontology.load)


@dataclass(frozen=True)
class LanguageSample:
    """The observations in a sample of one language's examples, and its answers in WALS or Grambank."""

    glottocode: str
    family: str
    example_count: int  # before sampling
    examples: list[ExampleObservations]
    gold_answers: Answers

    @cached_property
    def evidence(self) -> LanguageEvidence:
        return LanguageEvidence(self.examples)


def read_csv_rows(path: Path) -> list[dict[str, str]]:
    """Return the rows of the CSV file at `path`, keyed by its header."""
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def read_glottocodes(dataset_directory: Path) -> dict[str, str]:
    """Return the Glottocode of each language id in the CLDF dataset."""
    return {row["ID"]: row["Glottocode"] for row in read_csv_rows(dataset_directory / "languages.csv")}


def load_wals_answers(wals_directory: Path) -> dict[str, Answers]:
    """Return the answers of each Glottocode, omitting those on which the language's varieties in WALS disagree."""
    answers_by_code = {
        parameter.get_value_code(value): value.answer
        for parameter in load_parameters()
        for value in parameter.common_values
    }
    parameter_ids = {parameter.id for parameter in load_parameters()}
    glottocodes = read_glottocodes(wals_directory)
    answer_sets: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
    for row in read_csv_rows(wals_directory / "values.csv"):
        if row["Parameter_ID"] in parameter_ids:
            answer = answers_by_code.get(row["Code_ID"], UNDECLARED)
            answer_sets[glottocodes[row["Language_ID"]], row["Parameter_ID"]].add(answer)
    answers_by_language: defaultdict[str, Answers] = defaultdict(dict)
    for (glottocode, parameter_id), answers in answer_sets.items():
        if glottocode and len(answers) == 1:
            answers_by_language[glottocode][parameter_id] = answers.pop()
    return dict(answers_by_language)


def load_grambank_answers(grambank_directory: Path) -> dict[str, Answers]:
    """Return the answers of each Glottocode in Grambank, for all its features."""
    answers_by_code = {code: item for feature in load_features() for code, item in feature.parameter.grambank.items()}
    answers_by_language: defaultdict[str, Answers] = defaultdict(dict)
    for row in read_csv_rows(grambank_directory / "values.csv"):
        if row["Value"].isdecimal():
            answer = answers_by_code.get(row["Code_ID"], UNDECLARED)
            answers_by_language[row["Language_ID"]][row["Parameter_ID"]] = answer
    return dict(answers_by_language)


def read_records_by_language(dataset_directory: Path) -> dict[str, list[Record]]:
    """Return the examples of the CLDF dataset as JSON Lines records, by Glottocode.

    A record has only the three lines and the work, so that no language name or abbreviation list can help the model.
    """
    glottocodes = read_glottocodes(dataset_directory)
    records_by_language = defaultdict(list)
    for row in read_csv_rows(dataset_directory / "examples.csv"):
        if row["Analyzed_Word"] and (glottocode := glottocodes.get(row["Language_ID"])):
            record = {
                "words": row["Analyzed_Word"].split("\t"),
                "glosses": row["Gloss"].split("\t"),
                "translation": row["Translated_Text"],
                "work": row.get("Source", "").partition("[")[0] or dataset_directory.name,
            }
            records_by_language[glottocode].append(record)
    return dict(records_by_language)


def parse_records(records: list[Record]) -> list[Example]:
    """Convert `records` to examples with the product's JSON Lines reader."""
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "examples.jsonl"
        path.write_text("".join(json.dumps(record) + "\n" for record in records))
        return list(read_source(path).examples)


def enrich_languages(
    records_by_language: dict[str, list[Record]], parse_cache_path: Path, max_examples: int
) -> dict[str, list[EnrichedExample]]:
    """Enrich a random sample of each language's records, under an anonymous name. English parses are cached."""
    glottocodes_by_name = {f"Anonymous {index}": code for index, code in enumerate(sorted(records_by_language))}
    sampled_records = []
    for name, glottocode in glottocodes_by_name.items():
        records = records_by_language[glottocode]
        sample = random.Random(0).sample(records, min(max_examples, len(records)))
        sampled_records += [record | {"language": name} for record in sample]
    examples = parse_records(sampled_records)
    parses = {}
    if parse_cache_path.exists():
        parses = msgspec.msgpack.decode(parse_cache_path.read_bytes(), type=dict[str, Parse])
    examples_by_language = defaultdict(list)
    for indices in iter_batch_indices(examples):
        batch, new_parses = enrich_batch([examples[index] for index in indices], GramTable.load(), "bundled", parses)
        parses |= new_parses
        for enriched in batch:
            examples_by_language[glottocodes_by_name[enriched.example.language.name]].append(enriched)
    parse_cache_path.write_bytes(msgspec.msgpack.encode(parses))
    return dict(examples_by_language)


def load_enriched_languages(
    dataset_directory: Path, glottocodes: set[str], cache_directory: Path, max_examples: int
) -> EnrichedLanguages:
    """Return the enriched samples of the languages in `glottocodes`. Clear the cache after a change to enrichment."""
    cache_directory.mkdir(parents=True, exist_ok=True)
    cache_path = cache_directory / f"{dataset_directory.name}.msgpack"
    if not cache_path.exists():
        records_by_language = {
            glottocode: records
            for glottocode, records in read_records_by_language(dataset_directory).items()
            if glottocode in glottocodes and len(records) >= MIN_EXAMPLE_COUNT
        }
        samples = enrich_languages(records_by_language, cache_directory / "parses.msgpack", max_examples)
        languages = {code: (len(records_by_language[code]), examples) for code, examples in samples.items()}
        cache_path.write_bytes(msgspec.msgpack.encode(languages))
    return msgspec.msgpack.decode(cache_path.read_bytes(), type=EnrichedLanguages)


def load_samples(
    dataset_directory: Path, gold_answers: dict[str, Answers], cache_directory: Path, max_examples: int
) -> list[LanguageSample]:
    """Return a sample for each language of the CLDF dataset that has `gold_answers`."""
    samples = []
    languages = load_enriched_languages(dataset_directory, set(gold_answers), cache_directory, max_examples)
    for glottocode, (example_count, enriched_examples) in languages.items():
        observations = observe_examples(build_language_data(glottocode, enriched_examples))
        family = get_family(glottocode)
        samples.append(LanguageSample(glottocode, family, example_count, observations, gold_answers[glottocode]))
    return samples


def build_language_data(glottocode: str, enriched_examples: list[EnrichedExample]) -> LanguageData:
    """Return the input of inference for `enriched_examples`, under an anonymous language."""
    stored_examples = [
        StoredExample(str(index), enriched.example.work.citation or "", None, enriched)
        for index, enriched in enumerate(enriched_examples)
    ]
    return LanguageData(glottocode, Language(), "und", stored_examples, _load_ontology(), "")


@cache
def get_family(glottocode: str) -> str:
    """Return the Glottocode of the top-level family, or `glottocode` itself for an isolate or an unknown language."""
    lineage = catalogue().lineage(glottocode) if catalogue().get_languoid(glottocode) else []
    return lineage[0].glottocode if lineage else glottocode
