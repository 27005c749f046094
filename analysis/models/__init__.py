"""The neural networks: building their ONNX graphs from published weights, and running them."""

import os

# ONNX Runtime queues a report for Microsoft on import, which is before its own switch can be called.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
