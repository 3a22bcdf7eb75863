"""A host process: `python -P -m clarifystl_models.host DEVICE`."""

from __future__ import annotations

import sys
from pathlib import Path

from clarifystl_models.host.worker import Model, serve


def _load(kind: str, source: str, wanted_device: str) -> Model:
    from clarifystl_models.host import device

    placement = device.place(wanted_device)
    scale = 1 if placement.device == "cpu" else 4
    if kind == "device":
        return Model(lambda items, *_: [device.describe(placement) for _ in items], 1)
    if kind == "chat":
        from clarifystl_models.host.chat import ChatModel

        return Model(ChatModel(source, device.for_chat(placement)).reply, 4 * scale)
    if kind == "translator":
        from clarifystl_models.learned.translator import Translator

        translator = Translator.load(Path(source), *placement)
        return Model(lambda texts, *_: translator.translate(texts), 32 * scale)
    from clarifystl_models.learned.detector import Detector

    detector = Detector.load(Path(source), *placement)
    return Model(lambda texts, *_: detector.predict(texts), 32 * scale)


def load(kind: str, source: str) -> Model:
    try:
        return _load(kind, source, sys.argv[1])
    except ModuleNotFoundError as error:
        advice = 'pip install ".[models]" in a checkout'
        raise RuntimeError(f"{sys.executable} lacks {error.name} ({advice})") from error


if __name__ == "__main__":
    serve(load)
