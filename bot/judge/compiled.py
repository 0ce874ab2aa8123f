"""A model in the form that runs: built once from its checkpoint, then loaded from the cache."""

import json
import shutil
from collections.abc import Callable, Mapping
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from filelock import FileLock
from numpy.typing import NDArray
from rich.console import Console

from bot.judge import bert, deberta
from bot.judge.download import checkpoint_folder, load_tokenizer
from bot.judge.graph import Floats, Weights
from bot.judge.models import Model
from checks.conflict.judge import JudgeUnavailable

# Raise this with any change to a graph, so that old builds and their scores are not reused.
GRAPH_VERSION = 3
ARCHITECTURES = {"bert": bert, "deberta-v2": deberta}


@cache
def version(model: Model) -> str:
    """Names everything that decides the model's answers."""
    adapter = model.adapter.read_bytes() if model.adapter else b""
    digest = sha256(f"{GRAPH_VERSION} {model.revision}".encode() + adapter).hexdigest()
    return f"{model.name}-{digest[:12]}"


class CompiledModel:
    def __init__(self, folder: Path) -> None:
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self._tokenizer = load_tokenizer(folder)
        # Most of the table is never looked up, so most of it is never read into memory.
        self._embeddings = np.load(folder / "embeddings.npy", mmap_mode="r")
        options = onnxruntime.SessionOptions()
        # Spinning threads would take the cores from the other models and from the server.
        options.add_session_config_entry("session.force_spinning_stop", "1")
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(
            folder / "graph.onnx", options, providers=["CPUExecutionProvider"]
        )

    def tokens(self, text: str | tuple[str, str]) -> list[int]:
        return list(self._tokenizer.encode(text).ids)

    def run(self, tokens: list[int], indices: Mapping[str, NDArray[np.int64]]) -> Floats:
        feed = {"tokens": self._embeddings[tokens].astype(np.float32), **indices}
        return np.asarray(self._session.run(None, feed)[0])


def load(model: Model, graphs: Path, models: Path | None) -> CompiledModel:
    folder = graphs / version(model)
    try:
        if not folder.is_dir():
            _create_once(
                folder, lambda draft: _build(model, checkpoint_folder(model, models), draft)
            )
        return CompiledModel(folder)
    except JudgeUnavailable:
        raise
    except Exception as error:  # ONNX Runtime and safetensors have no base class for theirs
        raise JudgeUnavailable(
            f"Could not load {model.name} ({error}). Check that the model's files are whole and "
            f"that {graphs} is writable with 2 GB free, then delete {folder} if it exists."
        ) from error


def _create_once(folder: Path, fill: Callable[[Path], None]) -> None:
    """The folder appears whole or not at all, however many processes try or die trying."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_name(f"{folder.name}.lock")):
        if folder.is_dir():
            return
        draft = folder.with_name(f"{folder.name}.draft")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir()
        fill(draft)
        draft.rename(folder)


def _build(model: Model, checkpoint: Path, folder: Path) -> None:
    config: dict[str, Any] = json.loads((checkpoint / "config.json").read_text(encoding="utf-8"))
    architecture = ARCHITECTURES[config["model_type"]]
    adapter = dict(np.load(model.adapter)) if model.adapter else {}
    weights = Weights(checkpoint / "model.safetensors", adapter)
    with Console(stderr=True).status(f"Preparing {model.name}, which is done only once"):
        architecture.build(folder / "graph.onnx", weights, config)
        np.save(folder / "embeddings.npy", weights.stored(architecture.EMBEDDINGS))
        for name in ("config.json", "tokenizer.json"):
            shutil.copyfile(checkpoint / name, folder / name)
