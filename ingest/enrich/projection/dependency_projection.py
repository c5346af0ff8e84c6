"""Projects the English dependency tree onto the glossed sentence, after Xia & Lewis (2007).

This module has their steps 1 to 3: remove the unaligned English words, replace the others with their aligned words, and
merge the copies of a word. Step 4, attaching the unaligned words, is in `parser_model`.
"""

from collections import defaultdict
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from ingest.enrich.data_model import Link, Parse, strip_relation_subtype

# The dependents that can replace a removed head, best first: "a cup of tea" without "cup" is headed by "tea".
# The arguments of a verb do not form a clause without it, so they and modifiers can replace only a nominal.
_PROMOTABLE_RELATIONS = ("xcomp", "ccomp", "flat", "compound", "cop", "aux", "conj")
_NOMINAL_PROMOTABLE_RELATIONS = (*_PROMOTABLE_RELATIONS, "nmod", "amod", "nummod", "det", "obj", "obl")
_PROMOTION_RANKS = {relation: rank for rank, relation in enumerate(_NOMINAL_PROMOTABLE_RELATIONS)}
_NOMINAL_POS_TAGS = frozenset({"NOUN", "PROPN", "PRON", "NUM"})


class Arc(Struct, frozen=True):
    """The attachment of a word to its head."""

    head: int | None  # counted from 0; None for the root
    relation: str
    is_direct: bool = True  # False if projection had to change the English arc


ArcTree = dict[int, Arc]  # by the index of the dependent


class Projection(Struct, frozen=True):
    """The projected arc and the principal link of each aligned word, by word index.

    A word's principal link is the link to its English token that is nearest to the root.
    """

    arcs: ArcTree
    principal_links: dict[int, Link]


def project_dependencies(english: Parse, links: Sequence[Link]) -> Projection:
    """Project the tree of `english` through `links` onto the aligned words."""
    english_tree = build_english_tree(english)
    remove_unaligned_english_words(english_tree, english, {link.token_index for link in links})
    copies = replace_with_aligned_words(english_tree, links)
    return merge_copies(copies, english_tree)


def build_english_tree(english: Parse) -> ArcTree:
    """Return one tree for all of `english`, in which later sentences depend on the root of the first."""
    roots = [index for index, token in enumerate(english) if not token.head]
    tree = {index: Arc(token.head - 1, token.relation) for index, token in enumerate(english)}
    for root in roots:
        tree[root] = Arc(None, "root") if root == roots[0] else Arc(roots[0], "parataxis")
    return tree


def remove_unaligned_english_words(tree: ArcTree, english: Parse, aligned_indices: set[int]) -> None:
    """Step 1: remove the tokens that are not in `aligned_indices` from `tree`, in place.

    A suitable dependent replaces a removed token and heads the other dependents. Without one, all move up a level.
    """
    dependents_by_head: defaultdict[int | None, list[int]] = defaultdict(list)
    for token_index, arc in tree.items():
        dependents_by_head[arc.head].append(token_index)
    depths = compute_depths(tree)
    for token_index in sorted(tree.keys() - aligned_indices, key=depths.__getitem__, reverse=True):
        removed_arc = tree.pop(token_index)
        orphans = [index for index in dependents_by_head[token_index] if index in tree]
        is_nominal = english[token_index].pos in _NOMINAL_POS_TAGS
        promoted = _select_new_head(orphans, tree, is_nominal=is_nominal, is_root=removed_arc.head is None)
        new_head = removed_arc.head if promoted is None else promoted
        for orphan in orphans:
            if orphan == promoted:
                tree[orphan] = replace(removed_arc, is_direct=False)
            else:
                tree[orphan] = Arc(new_head, tree[orphan].relation, is_direct=False)
            dependents_by_head[tree[orphan].head].append(orphan)


def replace_with_aligned_words(english_tree: ArcTree, links: Sequence[Link]) -> list[tuple[Link, Arc]]:
    """Step 2: return each of `links` with a copy of its token's arc, whose head is now a word index.

    If a token has several words, the one with the most confident link replaces the token and heads the others.
    """
    best_word_by_token: dict[int, int] = {}
    for link in sorted(links, key=lambda link: -link.confidence):
        best_word_by_token.setdefault(link.token_index, link.word_index)
    copies = []
    for link in links:
        arc, best_word = english_tree[link.token_index], best_word_by_token[link.token_index]
        if best_word != link.word_index:
            arc = Arc(best_word, "dep", is_direct=False)
        elif arc.head is not None:
            arc = replace(arc, head=best_word_by_token[arc.head])
        copies.append((link, arc))
    return copies


def merge_copies(copies: list[tuple[Link, Arc]], english_tree: ArcTree) -> Projection:
    """Step 3: of the `copies` of a word with several English tokens, keep the one nearest to the root."""
    depths = compute_depths(english_tree)

    def get_sort_key(copy: tuple[Link, Arc]) -> tuple[int, bool]:
        link, arc = copy
        return depths[link.token_index], arc.relation == "dep"

    projection = Projection({}, {})
    for link, arc in sorted(copies, key=get_sort_key):
        if link.word_index not in projection.arcs:
            projection.arcs[link.word_index] = arc
            projection.principal_links[link.word_index] = link
    return projection


def compute_depths(tree: ArcTree) -> dict[int, int]:
    """Return the depth of each node of `tree`, with 0 for the root."""
    depths: dict[int, int] = {}
    for start in tree:
        path: list[int] = []
        ancestor: int | None = start
        while ancestor is not None and ancestor not in depths:
            path.append(ancestor)
            ancestor = tree[ancestor].head
        top_depth = 0 if ancestor is None else depths[ancestor] + 1
        for depth, node in enumerate(reversed(path), top_depth):
            depths[node] = depth
    return depths


def _select_new_head(orphans: list[int], tree: ArcTree, *, is_nominal: bool, is_root: bool) -> int | None:
    """Return which of `orphans` replaces their removed head, or None. A removed root is always replaced."""
    relations = {orphan: strip_relation_subtype(tree[orphan].relation) for orphan in orphans}
    best = min(orphans, key=lambda orphan: _PROMOTION_RANKS.get(relations[orphan], len(_PROMOTION_RANKS)), default=None)
    if best is None or is_root:
        return best
    allowed_relations = _NOMINAL_PROMOTABLE_RELATIONS if is_nominal else _PROMOTABLE_RELATIONS
    return best if relations[best] in allowed_relations else None
