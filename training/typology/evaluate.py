"""Compare inferred values with WALS, by cross-validation in which a language's family is held out."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

from kb.inference.typology.features import UNDECLARED
from kb.inference.typology.findings import Finding
from kb.inference.typology.model import Model
from ontology.parameters import MIN_EXAMPLE_COUNT, MIXED
from training.typology.corpus import LanguageSample
from training.typology.fit import Trainer

FOLD_COUNT = 5
LEWIS_XIA_PARAMETERS = {"81A", "83A", "85A", "86A", "87A", "88A", "33A", "51A", "69A", "37A", "38A"}
CORE_PARAMETERS = LEWIS_XIA_PARAMETERS | {"82A", "89A", "90A", "93A", "98A", "143A"}
DOMINANT_ORDER_PARAMETERS = {"81A", "82A", "83A", "85A", "86A", "87A", "89A"}
RARE_ANSWERS = {("88A", "prefix"), ("88A", "suffix"), ("33A", "reduplication"), ("143A", "double")}
# Results are reported in two bands of example counts.
MIN_SMALL_LANGUAGE_SIZE = 10
MIN_LARGE_LANGUAGE_SIZE = 40
HIGH_CONFIDENCE = 0.9
CALIBRATION_BIN_EDGES = (0, 0.6, 0.7, 0.8, 0.9, 0.95, 1)


@dataclass(frozen=True)
class Cell:
    """One parameter of one language that WALS has a value for, with the finding, if there is one."""

    sample: LanguageSample
    parameter_id: str
    finding: Finding | None

    @property
    def gold_answer(self) -> str:
        return self.sample.gold_answers[self.parameter_id]

    @property
    def is_correct(self) -> bool:
        return self.finding is not None and self.finding.value.answer == self.gold_answer

    @property
    def is_common_core_value(self) -> bool:
        """Whether WALS gives one of the common values of a core parameter."""
        is_rare = self.gold_answer in (MIXED, UNDECLARED) or (self.parameter_id, self.gold_answer) in RARE_ANSWERS
        return self.parameter_id in CORE_PARAMETERS and not is_rare

    @property
    def lacks_dominant_order(self) -> bool:
        return self.parameter_id in DOMINANT_ORDER_PARAMETERS and self.gold_answer == MIXED


def select_holdout_families(samples: Sequence[LanguageSample]) -> set[str]:
    """Return every third family by size. Their errors must not be inspected, so that they also test the observers."""
    sizes = Counter(sample.family for sample in samples)
    return set(sorted(sizes, key=lambda family: (-sizes[family], family))[2::3])


def fit_fold_models(trainer: Trainer) -> dict[str, Model]:
    """Return for each family a model that was fitted without it."""
    sizes: Counter[str] = Counter()
    for language in trainer.languages:
        sizes[language.family] += len(language.gold_labels)
    folds: list[set[str]] = [set() for _ in range(FOLD_COUNT)]
    for family, _ in sizes.most_common():
        min(folds, key=lambda fold: sum(sizes[name] for name in fold)).add(family)
    return {family: model for fold in folds for model in [trainer.fit_model(fold)] for family in fold}


def predict_cells(samples: Sequence[LanguageSample], models_by_family: Mapping[str, Model]) -> list[Cell]:
    """Infer the WALS values of each of `samples`, with the model for its family."""
    cells = []
    for sample in samples:
        is_inferred = len(sample.examples) >= MIN_EXAMPLE_COUNT
        findings = sample.evidence.infer_findings(models_by_family[sample.family]) if is_inferred else []
        findings_by_id = {finding.parameter.id: finding for finding in findings}
        cells += [Cell(sample, parameter_id, findings_by_id.get(parameter_id)) for parameter_id in sample.gold_answers]
    return cells


def print_summary(cells: Sequence[Cell]) -> None:
    """Print the coverage and accuracy of `cells` by language size, and the calibration of the confidence."""
    large_cells = [cell for cell in cells if cell.sample.example_count >= MIN_LARGE_LANGUAGE_SIZE]
    small_cells = [
        cell for cell in cells if MIN_SMALL_LANGUAGE_SIZE <= cell.sample.example_count < MIN_LARGE_LANGUAGE_SIZE
    ]
    bands = {
        f"{MIN_LARGE_LANGUAGE_SIZE} examples or more": large_cells,
        f"{MIN_SMALL_LANGUAGE_SIZE} to {MIN_LARGE_LANGUAGE_SIZE - 1} examples": small_cells,
    }
    for title, band_cells in bands.items():
        print(title)
        common_cells = [cell for cell in band_cells if cell.is_common_core_value]
        _print_row("word order", [cell for cell in common_cells if cell.parameter_id == "81A"])
        _print_row("eleven parameters", [cell for cell in common_cells if cell.parameter_id in LEWIS_XIA_PARAMETERS])
        _print_row("seventeen parameters", common_cells)
        _print_row("no dominant order", [cell for cell in band_cells if cell.lacks_dominant_order])
        _print_row("every parameter and value", band_cells)
    answered_cells = [cell for cell in large_cells + small_cells if cell.finding]
    core_cells = [cell for cell in answered_cells if cell.is_common_core_value or cell.lacks_dominant_order]
    confident_cells = [cell for cell in core_cells if cell.finding.confidence >= HIGH_CONFIDENCE]
    confident_ratio = len(confident_cells) / len(core_cells)
    print(f"confidence of {HIGH_CONFIDENCE} or more: {confident_ratio:.1%} of the answers on the seventeen parameters")
    _print_row("those answers", confident_cells)
    print("calibration, over every parameter and value")
    for low, high in pairwise(CALIBRATION_BIN_EDGES):
        _print_row(f"{low} to {high}", [cell for cell in answered_cells if low <= cell.finding.confidence < high])


def print_results_by_parameter(cells: Sequence[Cell]) -> None:
    """Print the coverage and accuracy of `cells` for each parameter."""
    print(f"each parameter, with every value, from {MIN_SMALL_LANGUAGE_SIZE} examples or more")
    eligible_cells = [cell for cell in cells if cell.sample.example_count >= MIN_SMALL_LANGUAGE_SIZE]
    for parameter_id in sorted({cell.parameter_id for cell in cells}, key=lambda wals_id: int(wals_id[:-1])):
        _print_row(parameter_id, [cell for cell in eligible_cells if cell.parameter_id == parameter_id])


def print_errors(cells: Sequence[Cell]) -> None:
    """Print the incorrect findings among the `cells` of large languages."""
    print(f"incorrect answers from {MIN_LARGE_LANGUAGE_SIZE} examples or more")
    for cell in sorted(cells, key=lambda cell: cell.parameter_id):
        finding = cell.finding
        if finding and cell.sample.example_count >= MIN_LARGE_LANGUAGE_SIZE and not cell.is_correct:
            prediction = f"{finding.value.answer} ({finding.confidence}) from {dict(finding.evidence.outcome_counts)}"
            print(f"  {cell.parameter_id} {cell.sample.glottocode}: WALS has {cell.gold_answer}, inferred {prediction}")


def _print_row(label: str, cells: Sequence[Cell]) -> None:
    answered_count = sum(cell.finding is not None for cell in cells)
    correct_count = sum(cell.is_correct for cell in cells)
    if answered_count:
        print(
            f"  {label:26} {len(cells):5} cells, {answered_count / len(cells):6.1%} answered, "
            f"{correct_count / answered_count:6.1%} of them correct, {correct_count / len(cells):6.1%} of all"
        )
