"""A pretrained `tok2vec` that trains in float on torch, and predicts in int8 once quantized."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from typing import Any, Self, cast

import numpy as np
import srsly
import torch
from spacy.tokens import Doc
from spacy.util import registry
from thinc.api import Model, Optimizer, Shim, get_torch_default_device
from thinc.types import Floats2d

from spacy_nested.encoders.layout import Layout, read_layout
from spacy_nested.encoders.pretrained.adapter import add_adapter, merge_adapter
from spacy_nested.encoders.pretrained.checkpoints import read_checkpoint
from spacy_nested.encoders.pretrained.pieces import PieceReader, Pieces
from spacy_nested.encoders.pretrained.transformer import Shape, Transformer
from spacy_nested.encoders.rounding import (
    PRODUCT_LEVELS,
    SCALES,
    TABLE_LEVELS,
    Weights,
    round_rows,
    to_floats,
)
from spacy_nested.encoders.torch_bridge import (
    ArrayShim,
    forward_in_batches,
    module_of,
    spread,
    to_documents,
)
from spacy_nested.errors import PipelineError
from spacy_nested.threads import one_thread_in_workers, survive_forks

_NAME = "pretrained_encoder"
_building = threading.Lock()


class EncoderShim(Shim):
    """Holds the weights as they were saved, and builds each runtime when it is first needed."""

    # A device of torch's on which to predict in float, whatever thinc's own device is.
    float_device: str | None = None

    def __init__(
        self,
        name: str,
        window: int,
        context: int,
        dropout: float,
        bfloat16: bool = False,
        piece_dropout: float = 0.0,
        adapter_rank: int = 0,
        overlap: int = 0,
        skip_stops: bool = False,
    ):
        super().__init__(None)
        self.name, self.window, self.context, self.dropout = name, window, context, dropout
        self.bfloat16, self.piece_dropout = bfloat16, piece_dropout
        self.adapter_rank, self.overlap, self.skip_stops = adapter_rank, overlap, skip_stops
        self.shape: Shape | None = None
        self.tokenizer_json = ""
        # None once training has moved them: the torch module has them then.
        self.saved: Weights | None = None
        # False for int8 weights that were tuned or tested with one scale for a window.
        self.scales_tokens = True
        self._runtimes: dict[str, Any] = {}

    def load(self, shape: Shape, tokenizer_json: str, weights: Weights) -> None:
        if self.window + max(self.overlap, self.context) + self.context + 2 > shape.positions:
            raise PipelineError(
                f"The encoder {self.name!r} reads {shape.positions - 2} pieces at most. "
                "Lower its `window`, `context` or `overlap`."
            )
        self.shape, self.tokenizer_json, self.saved = shape, tokenizer_json, weights
        self._runtimes = {}

    @property
    def is_int8(self) -> bool:
        return self.saved is not None and "pieces.weight" + SCALES in self.saved

    @property
    def torch_shim(self) -> ArrayShim:
        return self._runtime("torch", self._build_torch)

    @property
    def reader(self) -> PieceReader:
        return self._runtime("reader", lambda: PieceReader(self.tokenizer_json))

    def read(self, layout: Layout, window: int | None = None) -> Pieces:
        pieces = self.reader.read(layout, window or self.window, self.context, self.overlap)
        return self.reader.skip_stops(pieces) if self.skip_stops else pieces

    def encode(self, layout: Layout, is_train: bool) -> torch.Tensor:
        pieces = self.read(layout)
        if is_train and self.piece_dropout:
            pieces = self.reader.hide(pieces, self.piece_dropout)
        if self.float_device and not is_train:
            with torch.no_grad():
                return module_of(self.torch_shim).to(self.float_device)(pieces).cpu()
        if self.is_int8 and not is_train and get_torch_default_device().type == "cpu":
            return torch.from_numpy(self._runtime("int8", self._build_int8)(pieces))
        module = module_of(self.torch_shim, training=is_train)
        if is_train and self.bfloat16:
            with torch.enable_grad(), torch.autocast(self.torch_shim.device.type, torch.bfloat16):
                return module(pieces).float()
        with torch.set_grad_enabled(is_train):
            return module(pieces)

    def weights(self) -> Weights:
        if self.saved is not None:
            return self.saved
        state = module_of(self.torch_shim).state_dict()
        return merge_adapter({name: tensor.cpu().numpy() for name, tensor in state.items()})

    def finish_update(self, optimizer: Optimizer) -> None:
        if "torch" in self._runtimes:
            self.torch_shim.finish_update(optimizer)
            self.saved, self.scales_tokens = None, True
            self._runtimes.pop("int8", None)

    def to_device(self, device_type: str, device_id: int) -> None:
        if "torch" in self._runtimes:
            self.torch_shim.to_device(device_type, device_id)

    def to_bytes(self) -> bytes:
        if self.shape is None:
            return b""
        saved = {"shape": asdict(self.shape), "tokenizer": self.tokenizer_json}
        return srsly.msgpack_dumps(
            saved | {"weights": self.weights(), "scales_tokens": self.scales_tokens}
        )

    def from_bytes(self, data: bytes) -> Self:
        if data:
            saved = srsly.msgpack_loads(data)
            self.load(Shape(**saved["shape"]), saved["tokenizer"], saved["weights"])
            self.scales_tokens = saved.get("scales_tokens", not self.is_int8)
        return self

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"saved": self.shape and self.weights(), "_runtimes": {}}

    def _runtime(self, key: str, build: Callable[[], Any]) -> Any:
        if self.shape is None:
            raise PipelineError(
                f"The encoder {self.name!r} has no weights yet. Call `nlp.initialize`, or train it."
            )
        if key not in self._runtimes:
            with _building:
                if key not in self._runtimes:
                    self._runtimes[key] = build()
        return self._runtimes[key]

    def _build_torch(self) -> ArrayShim:
        with torch.device("meta"):
            module = Transformer(cast(Shape, self.shape), self.dropout)
        floats = to_floats(self.weights())
        module.load_state_dict({name: torch.tensor(floats[name]) for name in floats}, assign=True)
        if self.adapter_rank:
            add_adapter(module, self.adapter_rank)
        return ArrayShim(module)

    def _build_int8(self) -> Callable[[Pieces], np.ndarray]:
        from spacy_nested.encoders.pretrained.int8 import Int8Transformer

        return Int8Transformer(cast(Shape, self.shape), self.weights(), self.scales_tokens)


@registry.architectures("spacy_nested.PretrainedEncoder.v1")
def build_pretrained_encoder(
    name: str,
    width: int | None = None,
    depth: int | None = None,
    window: int = 192,
    context: int = 16,
    dropout: float = 0.1,
    bfloat16: bool = False,
    piece_dropout: float = 0.0,
    adapter_rank: int = 0,
    overlap: int = 0,
    skip_stops: bool = False,
) -> Model[list[Doc], list[Floats2d]]:
    """`name` is a model on Hugging Face or its folder, which only `initialize` reads.

    `width` is checked against the model's, so that listeners can refer to it. `depth` keeps
    only that many of its layers. `window` and `context` count word pieces, and can change after
    training. `bfloat16` trains faster on hardware that has such products, and slower elsewhere.
    `piece_dropout` is the share of pieces that training masks.

    With an `adapter_rank`, training freezes the model and learns a low-rank change to it, which is
    merged in on saving. A window also reads the whole sentences in the `overlap` pieces before it,
    so that a pronoun is encoded together with its name. With `skip_stops`, the vector of an
    abbreviation leaves out its full stop.
    """
    shim = EncoderShim(
        name, window, context, dropout, bfloat16, piece_dropout, adapter_rank, overlap, skip_stops
    )
    return build_around(shim, width, depth)


def build_around(shim: EncoderShim, width: int | None, depth: int | None) -> Model:
    if shim.window < 2 or min(shim.context, shim.overlap, shim.adapter_rank) < 0:
        raise PipelineError(
            f"Give the encoder {shim.name!r} a `window` of 2 or more, and a `context`, "
            "`overlap` and `adapter_rank` of 0 or more."
        )
    survive_forks()
    return Model(
        _NAME,
        partial(forward_in_batches, _forward),
        init=partial(_init, width, depth),
        dims={"nO": width},
        shims=[shim],
    )


def find_encoders(model: Model) -> list[EncoderShim]:
    return [cast(EncoderShim, node.shims[0]) for node in model.walk() if node.name == _NAME]


def quantize(model: Model) -> int:
    """Round every pretrained encoder inside `model` to int8, and return how many there are."""
    shims = find_encoders(model)
    for shim in shims:
        shim.load(cast(Shape, shim.shape), shim.tokenizer_json, round_encoder(shim.weights()))
    return len(shims)


def round_encoder(saved: Weights) -> Weights:
    weights = to_floats(saved)
    for name, array in list(weights.items()):
        if name == "pieces.weight" or (name.startswith("blocks.") and array.ndim == 2):
            levels = TABLE_LEVELS if name == "pieces.weight" else PRODUCT_LEVELS
            weights[name], weights[name + SCALES] = round_rows(array, levels)
    return weights


def _init(width: int | None, depth: int | None, model: Model, X: Any = None, Y: Any = None) -> None:
    shim = cast(EncoderShim, model.shims[0])
    shape, tokenizer_json, weights = read_checkpoint(shim.name, depth)
    if width not in (None, shape.width):
        raise PipelineError(f"The encoder {shim.name!r} is {shape.width} wide, not {width}.")
    shim.load(shape, tokenizer_json, weights)
    model.set_dim("nO", shape.width, force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[Floats2d], Callable]:
    layout = read_layout(docs) if docs else None
    if layout is None or not layout.visible.any():
        return [model.ops.alloc2f(len(doc), model.get_dim("nO")) for doc in docs], lambda _: []
    with one_thread_in_workers():
        vectors = spread(cast(EncoderShim, model.shims[0]).encode(layout, is_train), layout.visible)
    return to_documents(model, vectors, docs)
