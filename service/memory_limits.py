"""The size of the service's memory budget, and what its long-lived consumers reserve.

With two workers the budget is 1,100 MB. The idle server takes about 240 MB more. `benchmarks.memory` measures
the sum.
"""

from photoplay.analysis.memory import MEGABYTE, Limits

PHOTO_WORKER_BYTES = 260 * MEGABYTE
VIDEO_WORKER_BYTES = 400 * MEGABYTE
FILM_BYTES = 400 * MEGABYTE
ZIP_BYTES = 100 * MEGABYTE
BOOK_BYTES, BOOK_PHOTO_BYTES = 50 * MEGABYTE, 3 * MEGABYTE
RENDER_BYTES = 580 * MEGABYTE  # for each two workers: one film, beside a zip or a book
DECODE_HEADROOM_BYTES = 180 * MEGABYTE  # so that an ordinary photo's decode does not stop the workers


def compute_limits(worker_count: int) -> Limits:
    renders = RENDER_BYTES * max(1, worker_count // 2)
    total = renders + PHOTO_WORKER_BYTES * worker_count
    return Limits(total, renders, total - DECODE_HEADROOM_BYTES)
