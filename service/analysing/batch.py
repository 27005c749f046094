"""Analysing a list of files."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from photoplay.analysis.encoding import decode_features
from photoplay.analysis.models.files import ModelFiles
from photoplay.analysis.records import Photo
from photoplay.connectors.file_kinds import UnreadableFile
from photoplay.connectors.sources import SourceFile
from photoplay.service.analysing import pool
from photoplay.service.analysing.worker import analyse, digest_of
from photoplay.service.progress import Progress, silent
from photoplay.storage.feature_cache import FeatureCache


@dataclass(frozen=True)
class Batch:
    photos: dict[SourceFile, Photo]
    errors: dict[SourceFile, str]


def analyse_files(
    files: Sequence[SourceFile], home: Path, models: ModelFiles, progress: Progress = silent
) -> Batch:
    """Each content is analysed once, ever. A file that cannot be read gets its reason and stops nothing."""
    digests: dict[SourceFile, str] = {}
    errors: dict[SourceFile, str] = {}
    outcomes: dict[str, bytes | UnreadableFile] = {}
    under_way: set[str] = set()

    def jobs(cache: FeatureCache) -> Iterator[pool.Job]:
        for file in files:
            try:
                digests[file] = digest = _digest(file, cache)
            except UnreadableFile as error:
                errors[file] = str(error)
                continue
            if digest in outcomes or digest in under_way:
                continue
            if record := cache.features(digest):
                outcomes[digest] = record
            else:
                under_way.add(digest)
                yield pool.Job(file, digest)

    workers = pool.Workers(analyse, models, pool.workers_here())
    with closing(FeatureCache(home, models.identity())) as cache, closing(workers):
        for (_, digest, _), outcome in workers.run(jobs(cache)):
            if isinstance(outcome, bytes):
                cache.save_features(digest, outcome)
            outcomes[digest] = outcome
            under_way.remove(digest)
            progress("Looking at the photos", len(digests) + len(errors) - len(under_way), len(files))

    photos = {}
    for file, digest in digests.items():
        outcome = outcomes[digest]
        features = decode_features(outcome) if isinstance(outcome, bytes) else str(outcome)
        if isinstance(features, str):
            errors[file] = features
        else:
            photos[file] = Photo(file.path, digest, features)
    return Batch(photos, errors)


def _digest(file: SourceFile, cache: FeatureCache) -> str:
    return cache.digest_for(file.fingerprint(), lambda: digest_of(file.read()))
