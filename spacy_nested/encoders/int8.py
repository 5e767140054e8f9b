"""The transformer with int8 products, on ONNX Runtime.

The graph is built here from plain arrays, so a saved pipeline holds none. Each window runs
alone, since the scale of its activations would otherwise depend on its neighbours.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import call
from typing import Any

import numpy as np
import onnxruntime
import torch
from onnx import GraphProto, TensorProto, helper, numpy_helper

from spacy_nested.encoders.pieces import Pieces
from spacy_nested.encoders.rounding import SCALES, Weights
from spacy_nested.encoders.transformer import Shape
from spacy_nested.hypergraph.ranges import unroll

FUSED = "com.microsoft"
_FUSED_OPERATORS = ("DynamicQuantizeMatMul", "Gelu", "MultiHeadAttention")


def open_session(graph: GraphProto) -> onnxruntime.InferenceSession:
    operators = [helper.make_opsetid("", 20), helper.make_opsetid(FUSED, 1)]
    model = helper.make_model(graph, opset_imports=operators, ir_version=9)
    options = onnxruntime.SessionOptions()
    # With no pool of its own, a session survives a fork.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    # Memory patterns are kept for each length of window, and would add up.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(
        model.SerializeToString(), options, providers=["CPUExecutionProvider"]
    )


def run_on_threads(jobs: Sequence[Callable[[], None]]) -> None:
    """On as many as torch may use."""
    if (threads := min(torch.get_num_threads(), len(jobs))) > 1:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(call, jobs))
    else:
        list(map(call, jobs))


class Int8Transformer:
    def __init__(self, shape: Shape, weights: Weights):
        self.weights = weights
        self.session = open_session(_Graph(shape, weights).finish())

    def __call__(self, pieces: Pieces) -> np.ndarray:
        """(tokens, width), as `Transformer` gives. Windows are shared among torch's threads."""
        _, steps = unroll(pieces.sizes)
        states = np.empty((len(steps), len(self.weights["norm.bias"])), dtype=np.float32)

        def encode(end: int, size: int) -> None:
            rows = slice(end - size, end)
            ids = pieces.ids[rows]
            inputs = self.weights["pieces.weight"][ids]
            inputs = inputs * self.weights["pieces.weight" + SCALES][ids, None]
            inputs += self.weights["positions.weight"][:size]
            inputs += self.weights["forms.weight"][pieces.forms[rows]]
            states[rows] = self.session.run(None, {"inputs": inputs[None]})[0][0]

        windows = zip(np.cumsum(pieces.sizes).tolist(), pieces.sizes.tolist(), strict=True)
        run_on_threads([partial(encode, *window) for window in windows])
        firsts = np.cumsum(pieces.counts) - pieces.counts
        arrays = map(torch.from_numpy, (pieces.kept, states, firsts))
        return torch.nn.functional.embedding_bag(*arrays, mode="mean").numpy()  # type: ignore[misc]


class _Graph:
    def __init__(self, shape: Shape, weights: Weights):
        self.shape, self.weights = shape, weights
        self.nodes: list = []
        self.constants: list = []
        states = self._norm("inputs", "norm")
        for level in range(shape.depth):
            states = self._block(states, f"blocks.{level}")
        self.output = states

    def finish(self) -> GraphProto:
        inputs, outputs = (
            [helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "size", self.shape.width])]
            for name in ("inputs", self.output)
        )
        return helper.make_graph(self.nodes, "encoder", inputs, outputs, self.constants)

    def _block(self, states: str, name: str) -> str:
        thirds = [f"{name}.{part}" for part in ("queries", "keys", "values")]
        projected = self._product(states, f"{name}.attend")
        self.nodes.append(helper.make_node("Split", [projected], thirds, axis=2, num_outputs=3))
        attended = self._add("MultiHeadAttention", thirds, num_heads=self.shape.heads)
        states = self._norm(states, f"{name}.mix_norm", self._product(attended, f"{name}.mix"))
        inner = self._add("Gelu", [self._product(states, f"{name}.expand")])
        return self._norm(states, f"{name}.shrink_norm", self._product(inner, f"{name}.shrink"))

    def _product(self, states: str, name: str) -> str:
        matrix, scales, bias = self._constants(
            f"{name}.weight", f"{name}.weight{SCALES}", f"{name}.bias"
        )
        return self._add("DynamicQuantizeMatMul", [states, matrix, scales, "", bias])

    def _norm(self, states: str, name: str, change: str = "") -> str:
        # The fused SkipLayerNormalization takes five times as long as these two.
        total = self._add("Add", [states, change]) if change else states
        inputs = [total, *self._constants(f"{name}.weight", f"{name}.bias")]
        return self._add("LayerNormalization", inputs, epsilon=self.shape.epsilon)

    def _constants(self, *names: str) -> tuple[str, ...]:
        self.constants += [numpy_helper.from_array(self.weights[name].T, name) for name in names]
        return names

    def _add(self, operator: str, inputs: list[str], **settings: Any) -> str:
        output = f"{operator}.{len(self.nodes)}"
        domain = FUSED if operator in _FUSED_OPERATORS else ""
        self.nodes.append(helper.make_node(operator, inputs, [output], domain=domain, **settings))
        return output
