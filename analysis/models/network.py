"""Running an ONNX graph on pictures."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from photoplay.analysis.arrays import Floats, Pixels


class Network:
    """Runs on one thread, since there is one process per core."""

    def __init__(self, file: Path) -> None:
        onnxruntime.disable_telemetry_events()  # Windows's, which the variable in `__init__.py` may not reach
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.log_severity_level = 3
        self._session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
        self._input = self._session.get_inputs()[0].name

    def run(self, picture: Pixels, outputs: Sequence[str] | None = None) -> list[Floats]:
        """The named outputs (by default all) for one picture, without the batch axis."""
        batch = np.array([cv2.split(picture)], np.float32)
        return [output[0] for output in self._session.run(outputs, {self._input: batch})]
