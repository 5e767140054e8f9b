"""A random one-layer BERT, so that the transformer paths are tested with no download."""

import pytest
import torch


def write_tiny_transformer(folder, docs, activation="gelu", dtype=torch.float32):
    """With any other `activation`, only spacy-transformers can run it."""
    pytest.importorskip("spacy_transformers", reason="needs the `transformers` extra")
    from transformers import BertConfig, BertModel, BertTokenizerFast

    words = sorted({token.lower_ for doc in docs for token in doc if not token.is_space})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words]
    folder.mkdir(exist_ok=True)
    (folder / "vocab.txt").write_text("\n".join(pieces), encoding="utf-8")
    BertTokenizerFast.from_pretrained(folder, model_max_length=512).save_pretrained(folder)
    sizes = {"hidden_size": 32, "intermediate_size": 32, "num_attention_heads": 2}
    config = BertConfig(vocab_size=len(pieces), num_hidden_layers=1, hidden_act=activation, **sizes)
    torch.manual_seed(0)
    BertModel(config).to(dtype).save_pretrained(folder)
    return folder
