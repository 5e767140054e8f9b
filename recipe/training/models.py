"""The pipeline that the joint loop trains: one encoder, and the components that listen to it."""

import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import torch
from spacy.tokens import Doc
from spacy.training import Example
from torch import Tensor, nn

from recipe.data.tokenizer import blank_english
from recipe.training import quick_forward
from recipe.training.batches import Batch
from recipe.training.loop import Group
from recipe.training.pinning import pin
from recipe.training.side_tasks import NameTagger, SyntaxHeads
from spacy_nested.encoders.layout import Layout
from spacy_nested.encoders.pretrained.adapter import adapter_of
from spacy_nested.encoders.pretrained.encoder import EncoderShim, round_encoder
from spacy_nested.encoders.pretrained.int8 import Int8Transformer
from spacy_nested.encoders.recurrent.words import hash_words
from spacy_nested.encoders.torch_bridge import module_of
from spacy_nested.formats.io.atomic import atomic_output
from spacy_nested.mentions.span_arrays import SpanArrays
from spacy_nested.training.readers.corpus import unannotated

COMPONENTS = {
    "mentions": "nested_mentions",
    "pairs": "appositions",
    "entities": "coreference",
    "claims": "claims",
}
_FORM_RATE, _LAYER_DECAY = 3e-4, 0.9


@dataclass(frozen=True, slots=True)
class Design:
    """The config of the encoder, and for each task that of its component and its labels."""

    encoder: dict[str, Any]
    components: Mapping[str, dict[str, Any]]
    labels: Mapping[str, Sequence[str]] = field(default_factory=dict)


class MentionTask(nn.Module):
    def __init__(self, network: nn.Module):
        super().__init__()
        self.network = network

    def loss(self, vectors: Tensor, items: Sequence[tuple[SpanArrays, int]]) -> Tensor:
        tables, lengths = zip(*items, strict=True)
        return self.network.loss(vectors, np.array(lengths), SpanArrays.end_to_end(tables, lengths))


class JointModel:
    def __init__(self, design: Design, sample: Sequence[Doc], gum: Sequence[Doc], device: str):
        """`sample` shows the components what they are to learn, and `gum` gives the syntax."""
        self.nlp, self.device = blank_english(vocab=gum[0].vocab), device
        encoder: Any = self.nlp.add_pipe("tok2vec", "encoder", config={"model": design.encoder})
        examples = [Example(unannotated(doc), doc) for doc in sample]
        if name := design.encoder.get("name"):
            encoder.model.shims[0].name = str(pin(name)[0])
        encoder.initialize(lambda: examples)
        self.shim = encoder.model.shims[0]
        self.width = width = encoder.model.get_dim("nO")
        listener = {
            "@architectures": "spacy.Tok2VecListener.v1",
            "width": width,
            "upstream": "encoder",
        }
        networks = {}
        for task, settings in design.components.items():
            config = settings | {"model": settings["model"] | {"tok2vec": listener}}
            pipe: Any = self.nlp.add_pipe(COMPONENTS[task], config=config)
            labels = {"labels": list(design.labels[task])} if task in design.labels else {}
            pipe.initialize(lambda: examples, **labels)
            networks[task] = module_of(pipe.model.shims[0])
        networks["mentions"] = MentionTask(networks["mentions"])
        sides = {"names": NameTagger(width), "syntax": SyntaxHeads(width, *_syntax_labels(gum))}
        self.heads: Any = nn.ModuleDict(networks | sides).to(device)
        self.is_pretrained = isinstance(self.shim, EncoderShim)
        self.is_adapted = self.is_pretrained and self.shim.adapter_rank > 0
        shim = self.shim.torch_shim if self.is_pretrained else self.shim
        self.encoder: Any = module_of(shim).to(device)
        is_quick = self.is_adapted and device == "cpu" and quick_forward.is_available()
        self.forward = quick_forward.QuickForward(self.encoder) if is_quick else self.encoder

    def encode(self, batch: Batch) -> tuple[Tensor, Tensor | float]:
        self.encoder.train()
        if self.is_pretrained:
            # Windows then end in other places each time.
            window = int(self.shim.window * random.uniform(0.7, 1))
            return self.forward(self.shim.read(batch.layout, window)), 0.0
        vectors, loss = self.encoder(hash_words(batch.layout), None)
        return vectors, 0.0 if loss is None else loss

    def reader(self) -> Callable[[Layout], Tensor]:
        """What gives the words' vectors, by the encoder as it is now. A CPU uses int8."""
        if not self.is_pretrained:
            return lambda layout: self.encoder.eval()(hash_words(layout), None)[0][layout.visible]
        if self.device != "cpu":
            return torch.no_grad()(lambda layout: self.encoder.eval()(self.shim.read(layout)))
        self.shim.saved = None
        int8 = Int8Transformer(self.shim.shape, round_encoder(self.shim.weights()))
        return lambda layout: torch.from_numpy(int8(self.shim.read(layout)))

    def encoder_groups(self, rate: float, n_frozen: int = 0) -> list[Group]:
        """The weights to train, with their rates. The lowest `n_frozen` layers stay as they are."""
        if not self.is_pretrained:
            return [(list(self.encoder.parameters()), rate)]
        own = self.encoder
        for frozen in (own.pieces, *([own.forms, own.blocks[:n_frozen]] if n_frozen else [])):
            frozen.requires_grad_(False)
        decay = 1 if self.is_adapted else _LAYER_DECAY
        layers = [*own.blocks[::-1], nn.ModuleList([own.positions, own.norm])]
        rates = [(layer, rate * decay**depth) for depth, layer in enumerate(layers)]
        groups = [
            ([each for each in layer.parameters() if each.requires_grad], own_rate)
            for layer, own_rate in [*rates, (own.forms, _FORM_RATE)]
        ]
        return [group for group in groups if group[0]]

    def save(self, path: Path, heads: nn.ModuleDict | None = None) -> None:
        """With all the heads, unless only some were trained."""
        encoder = self.encoder.state_dict()
        with atomic_output(path) as draft:
            learned = adapter_of(encoder) if self.is_adapted else encoder
            torch.save((learned, (heads or self.heads).state_dict()), draft)

    def load(self, path: Path) -> None:
        """The file may be of an earlier stage, with fewer heads."""
        encoder, heads = torch.load(path, map_location="cpu", weights_only=True)
        self.encoder.load_state_dict(encoder, strict=not self.is_adapted)
        self.heads.load_state_dict(heads, strict=False)


def _syntax_labels(gum: Iterable[Doc]) -> tuple[list[str], list[str]]:
    tokens = [token for doc in gum for token in doc if not token.is_space]
    return sorted({token.tag_ for token in tokens}), sorted({token.dep_ for token in tokens})
