"""Fitting the small convolutional network for eyes, which scikit-learn cannot do."""

from collections.abc import Callable
from itertools import pairwise, product

import numpy as np

from photoplay.analysis.arrays import Floats, sigmoid
from photoplay.analysis.faces.expression import WINDOW, windows
from photoplay.analysis.models.head import Head

CHANNELS = (1, 16, 32, 64)
LAST_MAP = 2 * 3  # what three convolutions leave of the input
PEAK_RATE = 0.003
WEIGHT_DECAY = 0.1


def fit_network(batch: Callable[[], tuple[Floats, Floats]], steps: int, random: np.random.Generator) -> Head:
    """Minimises the logistic loss with AdamW, at a rate that falls to zero."""
    shapes = [(WINDOW**2 * before, after) for before, after in pairwise(CHANNELS)]
    network = Head(
        tuple(
            (random.normal(0, rows**-0.5, (rows, columns)).astype(np.float32), np.zeros(columns, np.float32))
            for rows, columns in [*shapes, (LAST_MAP * CHANNELS[-1], 1)]
        )
    )
    weights = [array for layer in network.layers for array in layer]
    means, squares = ([np.zeros_like(array) for array in weights] for _ in range(2))
    for step in range(steps):
        rate = PEAK_RATE * min(step / 100, 1 - step / steps)
        for array, slope, mean, square in zip(
            weights, _slopes(network, *batch()), means, squares, strict=True
        ):
            mean += 0.1 * (slope - mean)
            square += 0.01 * (slope**2 - square)
            array -= rate * (mean / (np.sqrt(square) + 1e-8) + WEIGHT_DECAY * array)
    return network


def _slopes(network: Head, patches: Floats, targets: Floats) -> list[Floats]:
    """The loss's gradient for each matrix and bias, by back-propagation."""
    maps, inputs = [patches], []
    for matrix, bias in network.layers[:-1]:
        spread = windows(maps[-1])
        inputs.append(spread.reshape(-1, len(matrix)))
        maps.append(np.maximum(inputs[-1] @ matrix + bias, 0).reshape(*spread.shape[:3], -1))
    matrix, bias = network.layers[-1]
    flat = maps[-1].reshape(len(patches), -1)
    error = (sigmoid(flat @ matrix + bias) - targets[:, None]) / len(patches)
    slopes = [flat.T @ error, error.sum(axis=0)]
    error = (error @ matrix.T).reshape(maps[-1].shape)
    for depth in reversed(range(len(inputs))):
        count, rows, columns, channels = error.shape
        error = (error * (maps[depth + 1] > 0)).reshape(-1, channels)
        slopes = [inputs[depth].T @ error, error.sum(axis=0), *slopes]
        if depth:
            spread = (error @ network.layers[depth][0].T).reshape(count, rows, columns, WINDOW, WINDOW, -1)
            error = np.zeros_like(maps[depth])
            for y, x in product(range(WINDOW), repeat=2):
                error[:, y : y + 2 * rows : 2, x : x + 2 * columns : 2] += spread[:, :, :, y, x]
    return slopes
