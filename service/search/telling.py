"""From what a search found to a story."""

import numpy as np

from photoplay.analysis.arrays import Indices
from photoplay.analysis.clustering import BLOCK
from photoplay.analysis.search.ranking import spread_in_time
from photoplay.analysis.structure.shots import WINDOW_SECONDS
from photoplay.service.errors import Problem
from photoplay.service.library.describing import embeddings
from photoplay.service.library.duplicates import MIN_DUPLICATE_SIMILARITY
from photoplay.service.search.finding import Results
from photoplay.service.stories.drafting import Story, new_story, save
from photoplay.service.stories.material import Finds, Source, material_of
from photoplay.service.stories.selecting import reselected

ALL_OF = 600  # photos. A story is chosen from all of so few, and from a sample of more.
SAMPLE = 300
CLOSEST = 100  # of those that are like a photo
NEIGHBOURS = 20  # on each side in time, among which a photo's other takes are sought
MAYBE_TAKE = 0.7  # a cosine, a little short of what joins takes


def story_from(results: Results, length: int | None = None, audience: int | None = None) -> Story:
    library, catalogue = results.library, results.catalogue
    shown = catalogue.shown[results.rows]
    rows, scores = results.rows[shown], results.scores[shown]
    if results.like:
        itself = catalogue.rows([results.like])[0]
        rows = np.append(rows[:CLOSEST], itself[catalogue.shown[itself]])
    if not len(rows):
        raise Problem("This search finds no photo that could be shown.")
    sample = rows if len(rows) <= ALL_OF else rows[spread_in_time(catalogue.seconds[rows], scores, SAMPLE)]
    kin = np.union1d(sample, _kin(results, sample))
    photos, beside = (
        frozenset(catalogue.ids[kin[np.isin(kin, rows) == found]].tolist()) for found in (True, False)
    )
    finds = Finds(results.text or "More like this" * bool(results.like), photos, beside)
    story = new_story(library, Source(link=audience, finds=finds), length)
    return _around(story, results.like) if results.like and results.like in photos else story


def _around(story: Story, photo: int) -> Story:
    """The photo that the others are like is pinned, unless it is vetoed or the user has taken it out."""
    draft = story.draft
    material = material_of(story.library, story.source, also=[*draft.photos, photo], include_missing=True)
    if photo in draft.removed or photo in material.missing_photos or photo not in material.shot_of:
        return story
    draft = reselected(draft, material, len(draft.slots), fixed=[photo], kept=draft.photos)
    return save(story, draft.with_slot(photo, pinned=True), undoable=False)


def _kin(results: Results, sample: Indices) -> Indices:
    """What may be other takes of these, and vetoed photos that may be copies of them."""
    library, catalogue = results.library, results.catalogue
    order = np.argsort(seconds := catalogue.seconds)
    around = np.argsort(order)[sample, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    near = order[around.clip(0, len(order) - 1)]
    near = np.unique(near[~(abs(seconds[near] - seconds[sample, None]) > WINDOW_SECONDS)])
    theirs, kin = embeddings(library, catalogue.ids[sample].tolist()).T, []
    for rows, least in (
        (near, MAYBE_TAKE),
        (catalogue.rows(library.search.barred())[0], MIN_DUPLICATE_SIMILARITY),
    ):
        for block in np.array_split(rows, 1 + len(rows) // BLOCK):
            kin.append(
                block[(embeddings(library, catalogue.ids[block].tolist()) @ theirs >= least).any(axis=1)]
            )
    return np.concatenate(kin)
