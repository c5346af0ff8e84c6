"""Infer typological values from a language's own examples.

`facts` runs the `observers` on each example. For a language, `votes` aggregates the observations by work, `model`
scores the `features` of the votes, `findings` selects the values and `triples` writes them. `grambank` has the patterns
and findings of Grambank's features.
"""

from collections.abc import Sequence

from kb.inference.language_data import LanguageData
from kb.inference.typology.facts import TypologyFacts, extract_typology_facts, resolve_facts
from kb.inference.typology.findings import Finding
from kb.inference.typology.language_evidence import LanguageEvidence
from kb.inference.typology.model import load_model
from kb.inference.typology.observation import ExampleObservations
from kb.inference.typology.rejections import infer_without_rejected
from kb.inference.typology.triples import describe_finding, describe_parameters
from kb.rdf.example_record import StoredExample
from kb.rdf.ntriples import NTriplesBuffer
from ontology.concepts import Ontology
from ontology.parameters import MIN_EXAMPLE_COUNT

__all__ = [
    "TypologyFacts",
    "describe_parameters",
    "extract_typology_facts",
    "infer_findings",
    "infer_typological_values",
    "observe_examples",
    "resolve_facts",
]


def infer_typological_values(language: LanguageData, graph: NTriplesBuffer) -> None:
    """Add the inferred values of `language`, with their evidence, to `graph`."""
    for finding in infer_without_rejected(infer_findings, observe_examples(language), language.evidence_headers):
        describe_finding(finding, language.iri, language.base, graph)


def infer_findings(examples: Sequence[ExampleObservations]) -> list[Finding]:
    """Return the findings for all the parameters and Grambank features that one language's `examples` decide."""
    return LanguageEvidence(examples).infer_findings(load_model()) if len(examples) >= MIN_EXAMPLE_COUNT else []


def observe_examples(language: LanguageData) -> list[ExampleObservations]:
    """Return the observations of each example in the evidence of `language` whose words and glosses are aligned."""
    headers = language.evidence_headers
    summaries = zip(headers, language.summarize(_summarize_typology, headers), strict=True)
    return resolve_facts([(header.iri, header.work, facts) for header, facts in summaries if facts])


def _summarize_typology(stored: StoredExample, ontology: Ontology) -> TypologyFacts | None:
    return extract_typology_facts(stored.enriched, ontology)
