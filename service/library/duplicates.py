"""Matching photos against a set of reference photos, to find duplicates anywhere in the library."""

from collections.abc import Collection, Sequence
from itertools import batched
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from photoplay.analysis.arrays import Floats
from photoplay.analysis.clustering import BLOCK
from photoplay.analysis.structure.copies import find_copies
from photoplay.analysis.structure.likeness import NEIGHBOURS, close_pairs
from photoplay.service.library.describing import embeddings, stored_photos
from photoplay.storage.library import Library

MIN_DUPLICATE_SIMILARITY = 0.8  # cosine of the embeddings


def match_duplicates(
    library: Library, photo_ids: Collection[int], reference_ids: Sequence[int], reference_embeddings: Floats
) -> dict[int, int]:
    """Map each of `photo_ids` that duplicates a photo in `reference_ids` to that photo's id.

    Ids in both collections are skipped. Each pair is compared alone, so the result for a photo does not
    depend on the other `photo_ids`.
    """
    matches: dict[int, int] = {}
    if not reference_ids:
        return matches
    neighbour_count = min(NEIGHBOURS, len(reference_ids))
    for block in batched(set(photo_ids).difference(reference_ids), BLOCK, strict=False):
        similarity = embeddings(library, block) @ reference_embeddings.T
        for row in np.flatnonzero(similarity.max(axis=1) >= MIN_DUPLICATE_SIMILARITY).tolist():
            nearest = np.argpartition(similarity[row], -neighbour_count)[-neighbour_count:]
            for column in nearest[similarity[row, nearest] >= MIN_DUPLICATE_SIMILARITY].tolist():
                if _are_duplicates(library, block[row], reference_ids[column]):
                    matches[block[row]] = reference_ids[column]
                    break
    return matches


@cached(LRUCache(20_000), key=lambda library, *ids: (library.site.home, ids), lock=Lock())
def _are_duplicates(library: Library, first_id: int, second_id: int) -> bool:
    photos = stored_photos(library, {first_id, second_id})
    return len(find_copies(photos, close_pairs(photos))) < len(photos)
