"""What a layout or a film is made with."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from photoplay.analysis.composition.subject import Subject, View
from photoplay.analysis.lettering import Fonts
from photoplay.analysis.records import Photo


@dataclass(frozen=True)
class Studio:
    photos: Mapping[str, Photo]  # by name
    views_of: Callable[[Sequence[str]], Iterable[View]]  # slow, and quicker for several at once
    fonts: Fonts
    _subjects: dict[str, Subject] = field(default_factory=dict)

    def subject(self, name: str) -> Subject:
        return self.subjects([name])[0]

    def subjects(self, names: Sequence[str]) -> list[Subject]:
        if new := [name for name in dict.fromkeys(names) if name not in self._subjects]:
            for name, view in zip(new, self.views_of(new), strict=True):
                self._subjects[name] = Subject(name, self.photos[name].features, view)
        return [self._subjects[name] for name in names]
