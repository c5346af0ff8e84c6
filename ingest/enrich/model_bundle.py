"""The trained models for alignment and projection. Their training scripts are in training/projection/."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from ingest.enrich.gloss_lexicon import GlossLexicon
from ingest.mlp import MlpClassifier

if TYPE_CHECKING:
    from ingest.enrich.projection.parser_model import ParserModel

BUNDLED_MODEL_DIRECTORY = Path(__file__).parents[1] / "models" / "projection"
LINK_MODEL_PATH = BUNDLED_MODEL_DIRECTORY / "links.npz"
PARSER_MODEL_PATH = BUNDLED_MODEL_DIRECTORY / "parser.npz"


@dataclass(frozen=True)
class ModelBundle:
    """The lexicon, the classifier of alignment links and the parser of glossed sentences."""

    lexicon: GlossLexicon
    links: MlpClassifier
    parser: ParserModel


@cache
def load_bundled_models() -> ModelBundle:
    """Load the models that ship with the package, once per process. Only then is torch imported."""
    from ingest.enrich.projection.parser_model import ParserModel

    lexicon = GlossLexicon.load(BUNDLED_MODEL_DIRECTORY)
    return ModelBundle(lexicon, MlpClassifier.load(LINK_MODEL_PATH), ParserModel.load(PARSER_MODEL_PATH))
