"""Switches off the reporting that our dependencies do by default."""

import os

_SWITCHES = {
    "ANONYMIZED_TELEMETRY": "False",
    "GRADIO_ANALYTICS_ENABLED": "False",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "ORT_DISABLE_TELEMETRY": "1",
}


def disable_telemetry() -> None:
    """Call before importing chromadb, gradio, huggingface_hub or onnxruntime."""
    os.environ.update(_SWITCHES)
