"""Exports models of transformers as StableHLO, through torch-mlir. Every weight is an argument of @main.

pip install torch==2.13.0 transformers==5.27.1 torch-mlir==20261001
python export_torch.py FOLDER
"""

import sys
from pathlib import Path

import torch
import transformers
from torch_mlir import fx

COMMON = {"num_hidden_layers": 2, "vocab_size": 4096, "attn_implementation": "eager"}


def llama_decode():
    """One token, 16 heads over 4, after 2,047 in the cache."""
    sizes = {"hidden_size": 1024, "intermediate_size": 2816, "num_attention_heads": 16, "num_key_value_heads": 4}
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(**sizes, **COMMON))

    def run(call, token, position, mask, *stored):
        cache = transformers.DynamicCache()
        for layer in range(2):
            cache.update(stored[2 * layer], stored[2 * layer + 1], layer)
        logits = call(input_ids=token, position_ids=position, attention_mask=mask, past_key_values=cache).logits
        return logits, *(each for layer in cache.layers for each in (layer.keys, layer.values))

    stored = [torch.zeros(1, 4, 2047, 64) for _ in range(4)]
    return model, run, [tokens(1), tokens(1), torch.zeros(1, 1, 1, 2048), *stored]


def bert():
    """256 tokens."""
    model = transformers.BertModel(transformers.BertConfig(**COMMON), add_pooling_layer=False)
    return model, lambda call, ids: call(input_ids=ids).last_hidden_state, [tokens(256)]


def neox_prefill():
    """GPT-NeoX, whose Q, K and V are one product; 256 tokens."""
    sizes = {"hidden_size": 512, "intermediate_size": 2048, "num_attention_heads": 8}
    model = transformers.GPTNeoXForCausalLM(transformers.GPTNeoXConfig(**sizes, **COMMON))

    def run(call, ids, mask):
        return call(input_ids=ids, attention_mask=mask, use_cache=False).logits

    return model, run, [tokens(256), torch.zeros(1, 1, 256, 256)]


def tokens(count):
    return torch.zeros(1, count, dtype=torch.int64)


def exported(model, run, inputs):
    weights = dict(model.eval().named_parameters()) | dict(model.named_buffers())

    class Function(torch.nn.Module):
        def forward(self, *arguments):
            given = dict(zip(weights, arguments, strict=False))
            return run(lambda **named: torch.func.functional_call(model, given, (), named), *arguments[len(weights) :])

    arguments = [each.detach() for each in weights.values()] + inputs
    return str(fx.export_and_import(Function(), *arguments, output_type="stablehlo"))


if __name__ == "__main__":
    for make in (llama_decode, bert, neox_prefill):
        Path(sys.argv[1], f"{make.__name__}.mlir").write_text(exported(*make()))
