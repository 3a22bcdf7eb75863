"""A host with the real loop and toy models, which start at once and fail on demand."""

import os
import sys
import time
from pathlib import Path

from clarifystl_models.host.worker import Model, serve

COMMAND = [sys.executable, "-P", __file__]


def run(items, options, abandoned):
    print("libraries print to stdout")
    if len(items) > options.get("memory", 99):
        raise RuntimeError("CUDA out of memory. Tried to allocate 2.00 GiB")
    if "crash" in items:
        print("the last words", file=sys.stderr, flush=True)
        os._exit(3)
    if "gate" in options:
        with open(options["gate"] + ".log", "a") as log:
            log.write(" ".join(items) + "\n")
        while not Path(options["gate"]).exists() and not abandoned():
            time.sleep(0.01)
    return [{"text": item.upper(), "batch": items} for item in items]


def load(kind, source):
    if source == "missing":
        raise OSError("no such model\nand a long explanation")
    return Model(run, 4)


if __name__ == "__main__":
    serve(load)
