"""A photo that is never shown may have a copy anywhere in the library, such as one sent back in a chat."""

from collections.abc import Sequence

from photoplay.analysis.arrays import Floats
from photoplay.service.library.describing import embeddings
from photoplay.service.library.duplicates import match_duplicates
from photoplay.service.stories.remembering import remembered
from photoplay.storage.library import Library


def copies_of_hidden(library: Library, ids: Sequence[int]) -> set[int]:
    """Each pair is judged by itself, so the answer for a photo does not depend on which others are asked."""
    return set(match_duplicates(library, ids, *_hidden(library, library.photos.version())))


@remembered(lambda found: len(found[0]))
def _hidden(library: Library, _version: int) -> tuple[list[int], Floats]:
    return (hidden := library.photos.hidden()), embeddings(library, hidden)
