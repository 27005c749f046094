"""What a picture's sidecars are called: x.cr2.xmp for darktable and digiKam, x.xmp for Lightroom."""

from collections import defaultdict
from collections.abc import Iterable

from photoplay.analysis.origin.names import normal, split_name


class SidecarNames:
    def __init__(self, pictures: Iterable[str], others: Iterable[str], raw_suffixes: tuple[str, ...]) -> None:
        """From the paths of the pictures that are there, and those of the other files."""
        self._raw_suffixes = raw_suffixes
        self._existing = {normal(path): path for path in sorted(others)}
        self._namesakes: dict[tuple[str, str], set[str]] = defaultdict(set)
        for folder, stem, suffix in map(split_name, map(normal, pictures)):
            self._namesakes[folder, stem].add(suffix)

    def of(self, picture: str) -> list[str]:
        """The long name, then the short one if it is this picture's alone. Both are spelt as they exist.

        Lightroom reads no sidecar beside a JPEG, so only a RAW file gets a short one anew.
        """
        folder, stem, suffix = split_name(normal(picture))
        namesakes = self._namesakes[folder, stem]
        raws = namesakes.intersection(self._raw_suffixes)
        names, short = [f"{picture}.xmp"], f"{picture.rpartition('.')[0]}.xmp"
        if suffix and (raws or namesakes) == {suffix} and (raws or self.exists(short)):
            names.append(short)
        return [self._existing.get(normal(name), name) for name in names]

    def exists(self, sidecar: str) -> bool:
        return normal(sidecar) in self._existing
