"""The models of the local judge, each pinned to a revision."""

from dataclasses import dataclass
from pathlib import Path

ADAPTERS = Path(__file__).with_name("adapters")


@dataclass(frozen=True)
class Model:
    repository: str
    revision: str
    adapter: Path | None = None

    @property
    def name(self) -> str:
        return self.repository.partition("/")[2]


SCORER = Model(
    "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli",
    "b3546ea6b0346eb6f8d5d68b13c7dc6d0376b3d7",
    ADAPTERS / "scorer.npz",
)
ENGLISH_EMBEDDER = Model(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
)
MULTILINGUAL_EMBEDDER = Model(
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
    ADAPTERS / "embedder.npz",
)
