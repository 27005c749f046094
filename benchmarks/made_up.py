"""Made-up camera rolls, with features but no pictures."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator

from photoplay.analysis.arrays import unit_length
from photoplay.analysis.records import Face, Photo
from tests import made

DAY = 24 * 60
HOME = (52.52, 13.40)
CAMERAS = ("Apple iPhone 15", "Canon EOS 6D")
SUBJECTS = ("view", "food", "building", "street", "animal", "sign")


@dataclass
class Photographer:
    random: Generator
    friends: int = 40
    truth: dict[str, tuple[str, set[str]]] = field(default_factory=dict)  # each photo's subject and people

    def face(self, person: str) -> Face:
        face = made.face(person, smile=self.random.random())
        encoding = unit_length(face.encoding + self.random.normal(0, 0.014, 128))
        return replace(face, encoding=encoding.astype(np.float16))

    def someone(self) -> str:
        """Mostly a close friend, and one time in six a stranger who is never seen again."""
        if self.random.random() < 1 / 6:
            return f"stranger {self.random.integers(10**9)}"
        return f"friend {min(self.friends, self.random.geometric(0.2))}"

    def shoot(self, minute: float, count: int, gps: tuple[float, float] = HOME) -> list[Photo]:
        """In scenes of a few shots of a few takes, about 150 photos a day."""
        photos: list[Photo] = []
        while len(photos) < count:
            subject, scene = self.random.choice(SUBJECTS), self.random.integers(10**9)
            for shot in range(self.random.integers(1, 5)):
                people = {self.someone() for _ in range(self.random.choice([0, 0, 0, 1, 1, 2, 3]))}
                appeal = self.random.uniform(0.3, 0.7)
                for _ in range(self.random.choice([1, 1, 2, 3])):
                    minute += 0.1
                    faces = map(self.face, sorted(people))
                    photo = made.photo(
                        minute, *faces, shot=(scene, shot), scene=scene, appeal=appeal, gps=gps
                    )
                    photo = photo.described(replace(photo.metadata, camera=CAMERAS[shot % 2]))
                    photos.append(self._of_subject(photo, subject))
                    self.truth[photo.name] = subject, people
                minute += 1
            minute += self.random.exponential(18) + (12 * 60 if minute % DAY > 11 * 60 else 0)
        return photos[:count]

    def years(self, count: int) -> list[Photo]:
        """Strays on most days, a party every fortnight and a trip every two months."""
        photos: list[Photo] = []
        day = 0
        while len(photos) < count:
            if day % 60 == 30:
                photos += self.shoot(day * DAY, 600, (self.random.uniform(43, 49), self.random.uniform(0, 9)))
                day += 7
            photos += self.shoot(day * DAY, 80 if day % 14 == 0 else self.random.integers(5))
            day += 1
        return photos[:count]

    def _of_subject(self, photo: Photo, subject: str) -> Photo:
        """Two scenes of one subject get a cosine of about 0.4."""
        look = photo.features.look
        embedding = unit_length(look.embedding + 0.8 * unit_length(made.noise(subject, 384)))
        look = replace(look, embedding=embedding.astype(np.float16))
        return replace(photo, features=replace(photo.features, look=look))
