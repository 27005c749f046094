"""The plain way to do the per-photo work. Run it in an environment that has face_recognition."""

import sys
from multiprocessing import Pool
from pathlib import Path

import cv2
import face_recognition


def analyse(file: Path) -> int:
    picture = cv2.imread(str(file))
    scale = 1024 / max(picture.shape)
    picture = cv2.cvtColor(cv2.resize(picture, None, fx=scale, fy=scale), cv2.COLOR_BGR2RGB)
    faces = face_recognition.face_encodings(picture, face_recognition.face_locations(picture))
    cv2.SIFT_create().detectAndCompute(cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY), None)
    return len(faces)


if __name__ == "__main__":
    with Pool() as pool:
        print(sum(pool.map(analyse, sorted(Path(sys.argv[1]).iterdir()), chunksize=1)), "faces")
