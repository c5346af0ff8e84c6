"""An aligned example with its projected arcs: the input of the parser."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ingest.enrich.data_model import Link, Parse, Token, strip_relation_subtype
from ingest.enrich.english_clauses import group_token_dependents
from ingest.enrich.gloss_features import Gloss
from ingest.enrich.projection.dependency_projection import Arc, project_dependencies

_CONTENT_POS_TAGS = ("NOUN", "PROPN", "VERB", "ADJ")
# A translation is free if at least this ratio of the content words and tokens is unaligned.
_MIN_FREE_TRANSLATION_RATIO = 0.25
_RETAINED_SUBTYPES = ("nmod:poss", "nsubj:pass", "obl:agent")


class AlignedSentence:
    """The glosses, English parse and links of an example. Word indices count from 0.

    `pos_tags` are heuristic estimates. `weak_links` has at most one link for each word without `links`: its best
    candidate, which was too improbable to be selected.
    """

    def __init__(
        self, glosses: Sequence[Gloss], english: Parse, links: Sequence[Link], weak_links: Sequence[Link] = ()
    ) -> None:
        self.glosses, self.english, self.links = glosses, english, links
        projection = project_dependencies(english, links)
        self.projected_arcs, self.principal_links = projection.arcs, projection.principal_links
        self.best_links = {link.word_index: link for link in weak_links} | self.principal_links
        self.word_by_token = {link.token_index: link.word_index for link in links}
        self.word_indices = [index for index, gloss in enumerate(glosses) if gloss.pos != "PUNCT"]
        self.projected_relations = [_simplify_relation(self.projected_arcs.get(index)) for index in range(len(glosses))]
        self.pos_tags = [gloss.pos for gloss in glosses]
        for index, link in self.principal_links.items():
            if glosses[index].stem:
                self.pos_tags[index] = english[link.token_index].pos

    def __len__(self) -> int:
        return len(self.glosses)

    @cached_property
    def literalness(self) -> str:
        """How closely the translation follows the sentence, and so how reliable its tree is: literal, close or free."""
        content_words = [index for index, gloss in enumerate(self.glosses) if gloss.stem]
        content_token_count = sum(token.pos in _CONTENT_POS_TAGS for token in self.english)
        unaligned_count = sum(index not in self.projected_arcs for index in content_words)
        unaligned_count += sum(token.pos in _CONTENT_POS_TAGS for token in self.unaligned_tokens)
        if not unaligned_count:
            return "literal"
        content_count = len(content_words) + content_token_count
        return "close" if unaligned_count < content_count * _MIN_FREE_TRANSLATION_RATIO else "free"

    @cached_property
    def token_dependents(self) -> defaultdict[int, list[int]]:
        """The indices of the dependents of each English token, by its index."""
        return group_token_dependents(self.english)

    @cached_property
    def unaligned_tokens(self) -> list[Token]:
        """The English tokens without a link, excluding punctuation."""
        return [
            token
            for index, token in enumerate(self.english)
            if index not in self.word_by_token and token.pos != "PUNCT"
        ]


def _simplify_relation(arc: Arc | None) -> str:
    if arc is None:
        return "unaligned"
    return arc.relation if arc.relation in _RETAINED_SUBTYPES else strip_relation_subtype(arc.relation)
