"""A frozen encoder in PyTorch, with low-rank adapters (LoRA) on some of its matrices."""

import json
import math
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from bot.judge.download import checkpoint_folder, load_tokenizer
from bot.judge.graph import ADAPTER_SCALE
from bot.judge.models import Model

AFTER_ATTENTION = ("attention.output.dense", "intermediate.dense", "output.dense")


class Adapted:
    """Only `adapter` is trained. Its names are the checkpoint's, with `.A` and `.B` added."""

    def __init__(self, model: Model, matrices: Iterable[str], *, rank: int) -> None:
        folder = checkpoint_folder(model)
        self.config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
        self.tokenizer = load_tokenizer(folder)
        stored = load_file(folder / "model.safetensors")
        self.weights = {name: value.float() for name, value in stored.items()}
        self.adapter: dict[str, nn.Parameter] = {}
        for name in matrices:
            rows, columns = self.weights[f"{name}.weight"].shape
            down = torch.empty(rank, columns).uniform_(-1, 1) / math.sqrt(columns)
            self.adapter[f"{name}.A"] = nn.Parameter(down)
            self.adapter[f"{name}.B"] = nn.Parameter(torch.zeros(rows, rank))

    def load(self, path: Path) -> None:
        with np.load(path) as stored:
            for name, parameter in self.adapter.items():
                parameter.data = torch.from_numpy(stored[name]).float()

    def save(self, path: Path) -> None:
        arrays = {name: value.detach().half().numpy() for name, value in self.adapter.items()}
        np.savez_compressed(path, allow_pickle=False, **arrays)

    def _batch(self, texts: Sequence[str | tuple[str, str]]) -> tuple[Tensor, Tensor]:
        """Padded token ids, and which of them are not padding."""
        tokens = [torch.tensor(self.tokenizer.encode(text).ids) for text in texts]
        ids = pad_sequence(tokens, batch_first=True)
        return ids, torch.arange(ids.shape[1]) < torch.tensor([[len(row)] for row in tokens])

    def _by_head(self, x: Tensor, name: str) -> Tensor:
        heads = self.config["num_attention_heads"]
        return self._linear(x, name).unflatten(-1, (heads, -1)).transpose(-2, -3)

    @staticmethod
    def _attend(scores: Tensor, value: Tensor, present: Tensor) -> Tensor:
        attention = scores.masked_fill(~present[:, None, None, :], -math.inf).softmax(-1)
        return (attention @ value).transpose(1, 2).flatten(2)

    def _feed_forward(self, x: Tensor, attended: Tensor, layer: str) -> Tensor:
        x = x + self._linear(attended, f"{layer}.attention.output.dense")
        x = self._norm(x, f"{layer}.attention.output.LayerNorm")
        hidden = functional.gelu(self._linear(x, f"{layer}.intermediate.dense"))
        x = x + self._linear(hidden, f"{layer}.output.dense")
        return self._norm(x, f"{layer}.output.LayerNorm")

    def _linear(self, x: Tensor, name: str) -> Tensor:
        y = functional.linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])
        if f"{name}.A" not in self.adapter:
            return y
        down, up = self.adapter[f"{name}.A"], self.adapter[f"{name}.B"]
        return y + (x @ down.T * ADAPTER_SCALE) @ up.T

    def _norm(self, x: Tensor, name: str) -> Tensor:
        gain, shift = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(x, gain.shape, gain, shift, self.config["layer_norm_eps"])
