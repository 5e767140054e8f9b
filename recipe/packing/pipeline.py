"""A trained model with its tagger and parser, joined and calibrated as the package ships them."""

import shutil
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import spacy
import torch
from spacy.language import Language

from recipe.data.tokenizer import blank_english
from recipe.packing.appositions import calibrate_appositions, train_linear
from recipe.packing.refit import TASKS, refit
from recipe.packing.syntax import train_syntax
from recipe.run import Run
from recipe.training.models import COMPONENTS, JointModel
from recipe.training.pinning import pin
from spacy_nested.bundled import ADAPTER_FILE
from spacy_nested.encoders.pretrained.adapter import adapter_of
from spacy_nested.encoders.pretrained.download import FILES, Adapter, checksum, complete
from spacy_nested.encoders.pretrained.encoder import quantize
from spacy_nested.encoders.torch_bridge import round_weights
from spacy_nested.errors import InputError
from spacy_nested.formats.io.atomic import atomic_output
from spacy_nested.training.calibrate import calibrate

# Together they keep the wheel under 95 MB.
MAX_BYTES = {"large": 27_000_000, "accurate": 36_000_000, "fast": 32_000_000}
META = {
    "name": "nested",
    "description": "Who is who in English text. See MODEL_CARD.md.",
    "license": "CC BY-SA 4.0",
}
# spaCy's own components hold a whole batch at once, and its default is 1,000 documents.
_BATCH_SIZES = {"large": 16, "accurate": 32, "fast": 48}


def pack(run: Run, name: str, model: JointModel, output: Path) -> None:
    """Write an ordinary pipeline, with the adapter beside it if its encoder has one."""
    adapter = finish(model)
    syntax = train_syntax(run, name, model.nlp.get_pipe("encoder"))
    with TemporaryDirectory() as folder:
        joined, calibrated = Path(folder, "joined"), Path(folder, "calibrated")
        join(name, model.nlp, syntax).to_disk(joined)
        # A model is too sure of genres that it has not seen, which is what users' text mostly is.
        calibrate(str(joined), run.sources / "gum-unseen-dev.spacy", calibrated)
        nlp = spacy.load(calibrated)
    print(calibrate_appositions(nlp, run.sources))
    train_linear(nlp, run)
    for task in TASKS:
        refit(run, name, nlp, task)
    write(name, nlp, adapter, output)


def check_replaceable(output: Path) -> None:
    if output.exists() and any(output.iterdir()):
        meta = output / "meta.json"
        if not meta.is_file() or spacy.util.load_meta(meta)["name"] != META["name"]:
            raise InputError("is not a bundled pipeline, so it will not be replaced", output)


def finish(model: JointModel) -> Adapter | None:
    """Round every weight as it will ship, so that what is fitted next fits what users run."""
    model.encoder.cpu().eval()
    heads, adapter = model.heads.cpu().eval(), None
    # Training had no parses, so this layer is as random as it began. Calibration weighs the parse.
    for weights in heads["pairs"].parse_output.parameters():
        torch.nn.init.zeros_(weights)
    if model.is_adapted:
        adapter, folder = _take_adapter(model)
        complete(model.shim, adapter, folder)
    elif model.is_pretrained:
        # A scale for each token and overlapping windows would take a quarter longer to predict,
        # and gain this encoder nothing on dev.
        model.shim.saved, model.shim.scales_tokens = None, False
        model.shim.overlap = model.nlp.get_pipe_config("encoder")["model"]["overlap"] = 0
        quantize(model.nlp.get_pipe("encoder").model)
    for _, component in model.nlp.pipeline:
        round_weights(component.model)
    return adapter


def _take_adapter(model: JointModel) -> tuple[Adapter, Path]:
    name = model.nlp.get_pipe_config("encoder")["model"]["name"]
    folder, revision = pin(name)
    learned = adapter_of(model.encoder.state_dict())
    weights = {key: each.half().float().numpy() for key, each in learned.items()}
    return Adapter(
        name, revision, {file: checksum(folder / file) for file in FILES}, weights
    ), folder


def join(name: str, trained: Language, syntax: Language) -> Language:
    encoder = "encoder"
    if name == "fast":
        # Stored configs source these components one by one, so each carries the encoder.
        encoder = "tok2vec"
        for component in COMPONENTS.values():
            trained.replace_listeners("encoder", component, ["model.tok2vec"])
    nlp = _blank(name)
    _copy_component(trained, "encoder", nlp, encoder)
    for component in syntax.pipe_names:
        syntax.get_pipe_config(component)["model"]["tok2vec"]["upstream"] = encoder
        _copy_component(syntax, component, nlp, component)
    for component in COMPONENTS.values():
        _copy_component(trained, component, nlp, component)
    return nlp


def write(name: str, nlp: Language, adapter: Adapter | None, output: Path) -> None:
    nlp.get_pipe_config("nested_mentions")["ents"] = "names"
    # Programs that call `load()` get titles, entities and claims only if they ask.
    nlp.get_pipe_config("appositions")["titles"] = name != "fast"
    packed = _blank(name)
    for component in nlp.component_names:
        _copy_component(nlp, component, packed, component)
    for component in ("coreference", "claims") if name == "fast" else ():
        packed.disable_pipe(component)
    with atomic_output(output) as draft:
        packed.to_disk(draft)
        if adapter:
            adapter.to_disk(draft / ADAPTER_FILE)


def ship(name: str, packed: Path, output: Path) -> None:
    """Copy what the wheel holds, which of an adapted encoder is the adapter alone."""
    with atomic_output(output) as draft:
        shutil.copytree(packed, draft)
        if (draft / ADAPTER_FILE).exists():
            (draft / "encoder" / "model").unlink()
        size = sum(file.stat().st_size for file in draft.rglob("*") if file.is_file())
        if size > MAX_BYTES[name]:
            raise InputError(f"would take {size:,} bytes, of {MAX_BYTES[name]:,} at most", output)
        shutil.rmtree(output, ignore_errors=True)
    print(f"Wrote {size:,} bytes to {output}.")


def _blank(name: str) -> Language:
    """A new vocabulary leaves the strings of the training text behind."""
    return blank_english(_BATCH_SIZES[name], meta=dict(META))


def _copy_component(source: Language, name: str, target: Language, new_name: str) -> None:
    settings = source.config.interpolate()["components"][name]
    # Only distillation reads confidences as targets; fine-tuning the result must not.
    settings.pop("soft_targets", None)
    trained: Any = source.get_pipe(name)
    component: Any = target.add_pipe(settings.pop("factory"), new_name, config=settings)
    component.from_bytes(trained.to_bytes(exclude=["vocab"]), exclude=["vocab"])
    round_weights(component.model)
    for label in getattr(component, "labels", ()):
        target.vocab.strings.add(label)
