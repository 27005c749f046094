"""Ways to spoil an RGB picture. Strength 0 is just visible and 1 ruinous; `random` picks the manner."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from photoplay.analysis.arrays import Floats, Pixels

Spoiler = Callable[[Pixels, float, Generator], Pixels]


def blurred(picture: Pixels, strength: float, random: Generator) -> Pixels:
    """Out of focus: a Gaussian, or the disc of a lens."""
    sigma = _blur_sigma(picture, strength)
    if random.random() < 0.6:
        return cv2.GaussianBlur(picture, (0, 0), sigma)
    reach = int(2 * sigma) + 1
    distance = np.hypot(*np.mgrid[-reach : reach + 1, -reach : reach + 1])
    return _convolved(picture, np.clip(2 * sigma + 0.5 - distance, 0, 1))


def shaken(picture: Pixels, strength: float, random: Generator) -> Pixels:
    """Smeared along a straight or bent path."""
    length = 5.5 * _blur_sigma(picture, strength)
    angle = random.choice([0, np.pi / 2, random.uniform(0, np.pi)], p=[0.2, 0.1, 0.7])
    headings = angle + random.choice([0, random.uniform(0, 2)]) * np.linspace(-0.5, 0.5, 400)
    path = np.cumsum([np.sin(headings), np.cos(headings)], axis=1) * length / len(headings)
    reach = int(length / 2) + 2
    rows, columns = np.rint(path - path.mean(axis=1, keepdims=True)).astype(int) + reach
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1))
    np.add.at(kernel, (rows, columns), 1)
    return _convolved(picture, kernel)


def dark(picture: Pixels, strength: float, random: Generator) -> Pixels:
    """Underexposed by a gain, a gamma or some of each."""
    share = random.choice([0, 1, random.random()], p=[0.35, 0.45, 0.2])
    gain, gamma = _between(0.65, 0.12, strength) ** share, _between(1.6, 3.5, strength) ** (1 - share)
    return _toned(picture, gain * np.linspace(0, 1, 256) ** gamma)


def overexposed(picture: Pixels, strength: float, random: Generator) -> Pixels:
    """Blown out by a gain, and sometimes washed out as well."""
    share = random.choice([1, random.uniform(0.3, 1)], p=[0.6, 0.4])
    tones = _between(1.45, 3.5, strength) ** share * np.linspace(0, 1, 256)
    if random.random() < 0.5:
        return _toned(picture, tones + _between(0.2, 0.5, strength) * (1 - share))
    return _toned(picture, tones ** (_between(0.6, 0.3, strength) ** (1 - share)))


def grainy(picture: Pixels, strength: float, random: Generator) -> Pixels:
    """Sensor noise: grey or coloured, fine or clumped."""
    # Large pictures stand in for still larger ones, whose noise the scaled decode has averaged down.
    faintest = 2.5 if max(picture.shape) >= 1000 else 6
    noise = random.standard_normal((*picture.shape[:2], random.choice([1, 3])), np.float32)
    if random.random() < 0.25:
        noise = cv2.GaussianBlur(noise, (0, 0), random.uniform(0.5, 1)).reshape(noise.shape)
    return _rounded(picture + noise * (_between(faintest, 40, strength) / float(noise.std())))


def backlit(picture: Pixels, strength: float, random: Generator) -> Pixels:
    """Exposed for the brightest part, so that all the rest sinks into shadow."""
    light = cv2.GaussianBlur(cv2.resize(picture.mean(axis=2, dtype=np.float32), (64, 64)), (0, 0), 0.8)
    behind = np.clip((light - np.quantile(light, random.uniform(0.6, 0.85))) / 15 + 0.5, 0, 1)
    gain = _between(0.5, 0.1, strength) * (1 - behind) + random.uniform(1.1, 1.6) * behind
    return _rounded(picture * cv2.resize(gain, picture.shape[1::-1])[..., None])


def flat(picture: Pixels, strength: float, random: Generator) -> Pixels:
    """Veiled, as by haze or a smeared lens."""
    contrast = _between(0.55, 0.15, strength)
    return _toned(picture, contrast * np.linspace(0, 1, 256) + (1 - contrast) * random.uniform(0.3, 0.75))


SPOILERS: dict[str, Spoiler] = {
    spoiler.__name__: spoiler for spoiler in (blurred, shaken, dark, overexposed, grainy)
}


def _blur_sigma(picture: Pixels, strength: float) -> float:
    side = max(picture.shape)
    return _between(max(0.8, 0.0006 * side), max(4, 0.012 * side), strength)


def _between(mild: float, ruinous: float, strength: float) -> float:
    return float(mild * (ruinous / mild) ** strength)


def _convolved(picture: Pixels, kernel: Floats) -> Pixels:
    return cv2.filter2D(picture, -1, kernel / kernel.sum())


def _toned(picture: Pixels, tones: Floats) -> Pixels:
    return cv2.LUT(picture, _rounded(tones * 255))


def _rounded(values: Floats) -> Pixels:
    return np.clip(values + 0.5, 0, 255).astype(np.uint8)
