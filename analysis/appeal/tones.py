"""Histogram figures, from which exposure is judged."""

import cv2
import numpy as np

from photoplay.analysis.arrays import Floats, Pixels, ramp

QUANTILES = (0.002, 0.02, 0.1, 0.25, 0.5, 0.75, 0.9, 0.98, 0.998)
LEVELS = np.array([3, 10, 25, 200, 235, 249])


def measure_tones(picture: Pixels) -> Floats:
    """Quantiles and tail shares of the brightness, the brightest channel and the dimmest, on log scales."""
    sample = _sample(picture)
    red, green, blue = cv2.split(sample)
    brightest, dimmest = np.maximum(np.maximum(red, green), blue), np.minimum(np.minimum(red, green), blue)
    figures = []
    for plane in cv2.cvtColor(sample, cv2.COLOR_RGB2GRAY), brightest, dimmest:
        below = np.bincount(np.asarray(plane, np.uint8).ravel(), minlength=256).cumsum() / plane.size
        quantiles = np.searchsorted(below, QUANTILES)
        figures += [_log_odds(quantiles / 255, 0.03), _log_odds(below[LEVELS], 0.003)]
    return np.concatenate(figures)


def blank_shares(picture: Pixels) -> tuple[float, float]:
    """How much of the picture is all but black, and how much is burnt to white."""
    grey = cv2.cvtColor(_sample(picture), cv2.COLOR_RGB2GRAY)
    return float(np.mean(grey < 25)), float(np.mean(grey > 249))


def flatness(picture: Pixels) -> float:
    """From 0 to 1: how far the darkest tones are lifted, as by haze, with little range above them."""
    darkest, brightest = np.quantile(cv2.cvtColor(_sample(picture), cv2.COLOR_RGB2GRAY), [0.005, 0.995])
    return min(ramp(float(darkest), 40, 100), ramp(float(brightest - darkest), 170, 90))


def _sample(picture: Pixels) -> Pixels:
    """Averaging would dim the small lights that tell night from underexposure."""
    return cv2.resize(picture, (160, 160), interpolation=cv2.INTER_NEAREST)


def _log_odds(shares: Floats, floor: float) -> Floats:
    return np.log((shares + floor) / (1 + floor - shares))
