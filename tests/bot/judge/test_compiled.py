"""Building and caching graphs, with a tiny model in a local folder."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import onnxruntime
import pytest
from safetensors.numpy import save_file

from bot.judge import bert, download
from bot.judge.compiled import load, version
from bot.judge.graph import Graph, Weights
from bot.judge.models import Model
from checks.conflict.judge import JudgeUnavailable

WIDTH = 64
TINY = Model("example/tiny", "0" * 40)
TOKENIZER = {
    "version": "1.0",
    "added_tokens": [],
    "pre_tokenizer": {"type": "Whitespace"},
    "model": {"type": "WordLevel", "vocab": {"?": 0, "ship": 1, "it": 2}, "unk_token": "?"},
}


@pytest.fixture
def models(tmp_path):
    folder = tmp_path / "models" / TINY.name
    folder.mkdir(parents=True)
    shapes = {f"embeddings.{k}_embeddings.weight": (8, WIDTH) for k in ("word", "position")}
    shapes["embeddings.token_type_embeddings.weight"] = (2, WIDTH)
    shapes |= {f"embeddings.LayerNorm.{part}": (WIDTH,) for part in ("weight", "bias")}
    chance = np.random.default_rng(0)
    tensors = {name: chance.random(shape, np.float32) for name, shape in shapes.items()}
    save_file(tensors, folder / "model.safetensors")
    config = {"model_type": "bert", "hidden_size": WIDTH, "layer_norm_eps": 1e-7}
    config |= {"num_attention_heads": 2, "num_hidden_layers": 0}
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "tokenizer.json").write_text(json.dumps(TOKENIZER))
    return folder.parent


@pytest.fixture
def graphs(tmp_path):
    return tmp_path / "graphs"


def answer(compiled):
    return compiled.run(compiled.tokens("ship it"), {"positions": np.arange(2)})


def test_a_built_graph_no_longer_needs_its_checkpoint(graphs, models):
    first = answer(load(TINY, graphs, models))
    (models / TINY.name / "model.safetensors").unlink()
    assert np.array_equal(answer(load(TINY, graphs, models)), first)


def test_an_interrupted_build_is_started_afresh(graphs, models, monkeypatch):
    def interrupted(path, weights, config):
        path.write_bytes(b"half a graph")
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(bert, "build", interrupted)
        load(TINY, graphs, models)
    assert answer(load(TINY, graphs, models)).shape == (2, WIDTH)


def test_first_runs_at_once_all_get_a_whole_graph(graphs, models):
    with ThreadPoolExecutor(6) as pool:
        first, *rest = pool.map(lambda _: answer(load(TINY, graphs, models)), range(6))
    assert all(np.array_equal(first, other) for other in rest)
    assert [path.name for path in graphs.iterdir() if path.is_dir()] == [version(TINY)]


def test_a_missing_file_is_named_with_the_command_that_fetches_it(graphs, models):
    (models / TINY.name / "tokenizer.json").unlink()
    with pytest.raises(JudgeUnavailable, match=r"lacks tokenizer\.json.*hf download example/tiny"):
        load(TINY, graphs, models)


def test_a_truncated_checkpoint_is_refused_and_caches_nothing(graphs, models):
    checkpoint = models / TINY.name / "model.safetensors"
    whole = checkpoint.read_bytes()
    checkpoint.write_bytes(whole[:-100])
    with pytest.raises(JudgeUnavailable, match="files are whole"):
        load(TINY, graphs, models)
    checkpoint.write_bytes(whole)
    assert answer(load(TINY, graphs, models)).shape == (2, WIDTH)


def test_a_failed_download_gives_its_cause_and_a_remedy(graphs, monkeypatch):
    def offline(*_, **__):
        raise ConnectionError("no route")

    monkeypatch.setattr(download, "hf_hub_download", offline)
    with pytest.raises(JudgeUnavailable, match=r"example/tiny \(no route\)\. Check the connection"):
        load(TINY, graphs, None)


def test_another_adapter_or_revision_is_another_version(tmp_path):
    variants = [TINY, replace(TINY, revision="1" * 40)]
    for name in "ab":
        (tmp_path / name).write_text(name)
        variants.append(replace(TINY, adapter=tmp_path / name))
    assert len(set(map(version, variants))) == len(variants)


@pytest.mark.parametrize("uneven", [False, True])
def test_integer_products_match_exact_ones_with_the_adapter_merged(tmp_path, uneven):
    chance = np.random.default_rng(0)
    weight, bias, up, down, x = (
        chance.standard_normal(shape, np.float32)
        for shape in [(96, WIDTH), 96, (96, 2), (2, WIDTH), (5, WIDTH)]
    )
    x[0] *= 100 if uneven else 1
    save_file({"dense.weight": weight, "dense.bias": bias}, tmp_path / "model.safetensors")
    weights = Weights(tmp_path / "model.safetensors", {"dense.A": down, "dense.B": up})
    graph = Graph(tmp_path / "graph.onnx", weights, heads=1, width=WIDTH, epsilon=0)
    graph.save(indices={}, output=graph.linear("tokens", "dense", uneven=uneven))

    [found] = onnxruntime.InferenceSession(tmp_path / "graph.onnx").run(None, {"tokens": x})

    exact = x @ (weight + 2 * up @ down).T + bias
    assert max(np.linalg.norm(found - exact, axis=1) / np.linalg.norm(exact, axis=1)) < 0.03
