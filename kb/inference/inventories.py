"""List the cases, tenses and other categories that a language's glosses attest, with their exponents.

A corpus that is drawn from many works has some examples with a wrong language label or a loose gloss. A finding must
therefore rest on a major work on the language, or be corroborated by several works.
"""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from kb.inference.exponents import Occurrence, iter_occurrences
from kb.inference.language_data import ExampleHeader, LanguageData
from kb.inference.morph_notation import format_morph
from kb.inference.representative_examples import get_min_support
from kb.rdf.example_record import StoredExample
from kb.rdf.iris import compute_digest
from kb.rdf.ntriples import NTriplesBuffer, format_literal
from ontology.concepts import Ontology
from ontology.namespaces import expand_curie

INVENTORY_CATEGORIES = tuple(
    f"gold:{name}Property" for name in ("Case", "Tense", "Aspect", "Mood", "Number", "Gender", "Voice", "Evidentiality")
)
MIN_CORROBORATING_EXAMPLE_COUNT = 3
MIN_MAJOR_WORK_RATIO = 0.4  # of the language's examples
# Corroboration takes two works, and one more for each of these thresholds that the language's work count reaches.
MIN_CORROBORATING_WORK_COUNT = 2
WORK_COUNT_THRESHOLDS = (20, 80)
MAX_TINY_CORPUS_SIZE = 50  # up to this many examples, an exponent in a major work needs only one occurrence
MIN_UNCORROBORATED_EXPONENT_COUNT = 5  # in a major work, if many other works could have had the exponent
MIN_EXPONENT_RATIO = 0.02  # of the concept's examples, unless the exponent is productive
MIN_PRODUCTIVE_HOST_COUNT = 6  # an affix on this many distinct words needs no corroboration
MIN_HOST_COUNT = 2
_GENDER_CATEGORY = "gold:GenderProperty"
_NOUN_CLASS = "gg:NounClass"  # one concept for all classes


class _Instance(NamedTuple):
    """An occurrence of a concept, with its example."""

    header: ExampleHeader
    occurrence: Occurrence


class InventoryEntry(NamedTuple):
    """A concept that a language attests, with the IRIs of its examples and of those of each exponent."""

    concept: str
    categories: frozenset[str]
    is_tentative: bool
    example_iris: set[str]
    examples_by_exponent: dict[str, set[str]]


def infer_inventories(language: LanguageData, graph: NTriplesBuffer) -> None:
    """Add to `graph` one inventory item for each attested concept that falls under INVENTORY_CATEGORIES."""
    for entry in iter_inventory_entries(language):
        item_iri = f"{language.iri}/inventory/{compute_digest(expand_curie(entry.concept), length=8)}"
        graph.add(language.iri, "gg:inventoryItem", item_iri)
        graph.add(item_iri, "gg:inventory", *entry.categories)
        graph.add(item_iri, "gg:member", entry.concept)
        graph.add(item_iri, "gg:exampleCount", len(entry.example_iris))
        graph.add(item_iri, "gg:tentative", entry.is_tentative)
        graph.add(item_iri, "gg:attestedIn", *entry.example_iris.difference(*entry.examples_by_exponent.values()))
        for exponent, example_iris in entry.examples_by_exponent.items():
            exponent_iri = f"{item_iri}/{compute_digest(exponent, length=8)}"
            graph.add(item_iri, "gg:exponent", exponent_iri)
            graph.add(exponent_iri, "rdfs:label", format_literal(exponent, language.tag))
            graph.add(exponent_iri, "gg:exampleCount", len(example_iris))
            graph.add(exponent_iri, "gg:attestedIn", *example_iris)


def iter_inventory_entries(language: LanguageData) -> Iterator[InventoryEntry]:
    """Yield the concepts under INVENTORY_CATEGORIES that the evidence of `language` attests."""
    headers = language.evidence_headers
    instances_by_concept: defaultdict[str, list[_Instance]] = defaultdict(list)
    for header, occurrences in zip(headers, language.summarize(_list_inventory_occurrences, headers), strict=True):
        for occurrence in occurrences:
            instances_by_concept[occurrence.concept].append(_Instance(header, occurrence))
    categories_by_concept = {concept: _find_categories(concept, language.ontology) for concept in instances_by_concept}
    policy = _SupportPolicy(headers)
    confirmed = {
        concept for concept in categories_by_concept if policy.is_confirmed_concept(instances_by_concept[concept])
    }
    genders = {concept for concept in confirmed if _GENDER_CATEGORY in categories_by_concept[concept]} - {_NOUN_CLASS}
    confirmed -= genders - _select_contrasting_genders({gender: instances_by_concept[gender] for gender in genders})
    for concept, categories in categories_by_concept.items():
        instances = instances_by_concept[concept]
        exponents = _select_exponents(instances, policy)
        yield InventoryEntry(concept, categories, concept not in confirmed, _collect_example_iris(instances), exponents)


def _list_inventory_occurrences(stored: StoredExample, ontology: Ontology) -> list[Occurrence]:
    return [item for item in iter_occurrences(stored.enriched.analysis) if _find_categories(item.concept, ontology)]


def _find_categories(concept: str, ontology: Ontology) -> frozenset[str]:
    """Return those of INVENTORY_CATEGORIES that `concept` is a value of."""
    if concept in INVENTORY_CATEGORIES:
        return frozenset()
    return ontology.get_ancestors(concept).intersection(INVENTORY_CATEGORIES)


class _SupportPolicy:
    """The support that a concept or an exponent needs in a language with the given `examples`."""

    def __init__(self, examples: Sequence[ExampleHeader]) -> None:
        work_sizes = Counter(header.work for header in examples)
        self._major_works = {work for work, size in work_sizes.items() if size >= MIN_MAJOR_WORK_RATIO * len(examples)}
        self._min_work_count = MIN_CORROBORATING_WORK_COUNT + bisect(WORK_COUNT_THRESHOLDS, len(work_sizes))
        self._min_concept_count = get_min_support(len(examples))
        self._min_exponent_count = 1 if len(examples) <= MAX_TINY_CORPUS_SIZE else self._min_concept_count
        if self._min_work_count > MIN_CORROBORATING_WORK_COUNT:
            self._min_exponent_count = MIN_UNCORROBORATED_EXPONENT_COUNT

    def is_confirmed_concept(self, instances: Sequence[_Instance]) -> bool:
        """Return whether the concept of `instances` is more than tentative."""
        if self._count_major_work_examples(instances) >= self._min_concept_count:
            return True
        return _is_corroborated(instances, self._min_work_count)

    def is_confirmed_exponent(self, instances: Sequence[_Instance], concept_example_count: int) -> bool:
        """Return whether the exponent of `instances` is listed, for a concept with `concept_example_count` examples."""
        example_count = len(_collect_example_iris(instances))
        host_count = len(_collect_word_forms(instances))
        if min(example_count, host_count) >= MIN_PRODUCTIVE_HOST_COUNT:
            return True
        if example_count < MIN_EXPONENT_RATIO * concept_example_count:
            return False
        if self._count_major_work_examples(instances) >= self._min_exponent_count:
            return True
        # Several hosts show that a morph is an affix of the language. A particle has only its works to show that.
        min_work_count = MIN_CORROBORATING_WORK_COUNT if host_count >= MIN_HOST_COUNT else self._min_work_count
        return _is_corroborated(instances, min_work_count)

    def _count_major_work_examples(self, instances: Iterable[_Instance]) -> int:
        return len({header.iri for header, _ in instances if header.work in self._major_works})


def _is_corroborated(instances: Sequence[_Instance], min_work_count: int) -> bool:
    work_count = len({header.work for header, _ in instances})
    return work_count >= min_work_count and len(_collect_example_iris(instances)) >= MIN_CORROBORATING_EXAMPLE_COUNT


def _select_contrasting_genders(instances_by_gender: Mapping[str, Sequence[_Instance]]) -> set[str]:
    """Return the genders that have a form of their own, provided that there are at least two.

    Authors gloss a genderless pronoun by its translation: Finnish `hän` is both 3SG.M and 3SG.F.
    """
    forms_by_gender = {gender: _collect_word_forms(instances) for gender, instances in instances_by_gender.items()}
    gender_counts = Counter(form for forms in forms_by_gender.values() for form in forms)
    genders = {gender for gender, forms in forms_by_gender.items() if any(gender_counts[form] == 1 for form in forms)}
    return genders if len(genders) > 1 else set()


def _select_exponents(instances: Sequence[_Instance], policy: _SupportPolicy) -> dict[str, set[str]]:
    """Return the example IRIs of each confirmed exponent. `-ne`, `=ne` and `ne` are one, in the commonest notation."""
    instances_by_form: defaultdict[str, list[_Instance]] = defaultdict(list)
    for instance in instances:
        if instance.occurrence.exponent_form:
            instances_by_form[instance.occurrence.exponent_form.replace("’", "'")].append(instance)
    example_count = len(_collect_example_iris(instances))
    examples_by_exponent = {}
    for form_instances in instances_by_form.values():
        if policy.is_confirmed_exponent(form_instances, example_count):
            notations = Counter(format_morph(item.exponent_form, item.exponent_kind) for _, item in form_instances)
            examples_by_exponent[max(notations, key=notations.__getitem__)] = _collect_example_iris(form_instances)
    return examples_by_exponent


def _collect_example_iris(instances: Iterable[_Instance]) -> set[str]:
    return {header.iri for header, _ in instances}


def _collect_word_forms(instances: Iterable[_Instance]) -> set[str]:
    return {occurrence.word_form for _, occurrence in instances if occurrence.word_form}
