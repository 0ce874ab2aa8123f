"""Find a model's files: in the operator's folder, or on Hugging Face."""

from pathlib import Path

from huggingface_hub import hf_hub_download, try_to_load_from_cache
from tokenizers import CompiledTokenizer, Tokenizer

from bot.judge.models import Model
from checks.conflict.judge import JudgeUnavailable

FILES = ("config.json", "tokenizer.json", "model.safetensors")


def checkpoint_folder(model: Model, models: Path | None = None) -> Path:
    """With `models`, nothing is downloaded: each model is in a folder of its name there."""
    return _download(model) if models is None else _find(model, models / model.name)


def load_tokenizer(folder: Path) -> CompiledTokenizer:
    tokenizer = Tokenizer.from_file(folder / "tokenizer.json")
    tokenizer.padding = tokenizer.truncation = None
    return tokenizer.compile()


def _download(model: Model) -> Path:
    # The hub's client draws its progress on standard error, locks each file, and moves it into
    # place only when whole.
    try:
        paths = [_fetch(model, name) for name in FILES]
    except Exception as error:  # the client raises its HTTP library's errors as well as its own
        cause = str(error).strip().partition("\n")[0] or type(error).__name__
        raise JudgeUnavailable(
            f"Could not download {model.repository} ({cause}). Check the connection to "
            "huggingface.co and the free disk space, or give Rulekeeper a folder of models."
        ) from error
    return Path(paths[0]).parent


def _fetch(model: Model, name: str) -> str:
    held = try_to_load_from_cache(model.repository, name, revision=model.revision)
    if isinstance(held, str):
        return held
    return hf_hub_download(model.repository, name, revision=model.revision)


def _find(model: Model, folder: Path) -> Path:
    if missing := [name for name in FILES if not (folder / name).is_file()]:
        raise JudgeUnavailable(
            f"{folder} lacks {', '.join(missing)}. Fill it with: hf download {model.repository} "
            f"{' '.join(FILES)} --revision {model.revision} --local-dir {folder}"
        )
    return folder
