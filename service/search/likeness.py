"""“More like this”, from a copy of a library's embeddings that is kept in memory."""

from dataclasses import dataclass, field
from itertools import batched
from threading import Lock

import numpy as np
from cachetools import LRUCache, cached

from photoplay.analysis.arrays import Floats, Indices
from photoplay.analysis.picture.content import WIDTH
from photoplay.service.library.describing import embeddings
from photoplay.service.search.catalogue import Catalogue
from photoplay.storage.library import Library

BLOCK = 2048
LIBRARIES = 3  # at 1.5 kB a photo


@dataclass
class Copy:
    blocks: list[tuple[Indices, Floats]] = field(default_factory=list)  # a later one overrules an earlier
    latest: int = 0  # of the analyses
    lock: Lock = field(default_factory=Lock)

    def catch_up(self, library: Library) -> None:
        for rows in batched(library.search.embeddings(self.latest), BLOCK, strict=False):
            numbers, photos, blobs = zip(*rows, strict=True)
            vectors = np.frombuffer(b"".join(blobs), np.float16).reshape(-1, WIDTH).astype(np.float32)
            ids = np.array(photos)
            if self.blocks and len(self.blocks[-1][0]) < BLOCK:
                earlier_ids, earlier = self.blocks.pop()
                current = ~np.isin(earlier_ids, ids)
                ids, vectors = np.append(earlier_ids[current], ids), np.vstack([earlier[current], vectors])
            self.blocks.append((ids, vectors))
            self.latest = numbers[-1]


def likeness_to(library: Library, catalogue: Catalogue, photo: int) -> Floats:
    """Each row's cosine with that photo."""
    [wanted], copy, cosines = embeddings(library, [photo]), _copy(library), np.zeros(len(catalogue.ids))
    with copy.lock:
        copy.catch_up(library)
        for ids, vectors in copy.blocks:
            rows, known = catalogue.rows(ids)
            cosines[rows] = (vectors @ wanted)[known]
    return cosines


@cached(LRUCache(LIBRARIES), key=lambda library: (library.site.home, library.user), lock=Lock())
def _copy(_library: Library) -> Copy:
    return Copy()
