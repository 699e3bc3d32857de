"""OpenAI's published Whisper weights in CTranslate2's layout. Its own converter needs PyTorch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from ctranslate2.specs import WhisperSpec
from safetensors.numpy import load_file


def convert(source: Path, target: Path) -> None:
    config, generation, tokenizer = (
        json.loads((source / f"{name}.json").read_bytes())
        for name in ("config", "generation_config", "tokenizer")
    )
    sizes = ("encoder_layers", "encoder_attention_heads", "decoder_layers")
    spec = WhisperSpec(*(config[name] for name in (*sizes, "decoder_attention_heads")))
    _Weights(load_file(source / "model.safetensors")).fill(spec)

    tokens = {number: token for token, number in tokenizer["model"]["vocab"].items()}
    tokens |= {added["id"]: added["content"] for added in tokenizer["added_tokens"]}
    spec.register_vocabulary([tokens.get(n, f"<|{n}|>") for n in range(config["vocab_size"])])
    spec.config.suppress_ids = generation["suppress_tokens"]
    spec.config.suppress_ids_begin = generation["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(generation.get("lang_to_id", {}).values())
    spec.config.alignment_heads = generation.get("alignment_heads", [])

    spec.validate()
    spec.optimize(quantization="int8")
    target.mkdir()
    spec.save(str(target))
    for name in ("tokenizer.json", "preprocessor_config.json"):
        shutil.copyfile(source / name, target / name)


class _Weights:
    def __init__(self, arrays: dict[str, Any]) -> None:
        self._arrays = arrays

    def fill(self, spec: Any) -> None:
        spec.decoder.embeddings.weight = self._get("decoder.embed_tokens.weight")
        spec.decoder.projection.weight = self._get("decoder.embed_tokens.weight")
        self._linear(spec.encoder.conv1, "encoder.conv1")
        self._linear(spec.encoder.conv2, "encoder.conv2")
        for name, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
            stack.position_encodings.encodings = self._get(f"{name}.embed_positions.weight")
            self._norm(stack.layer_norm, f"{name}.layer_norm")
            for number, layer in enumerate(stack.layer):
                at = f"{name}.layers.{number}"
                self._attention(layer.self_attention, f"{at}.self_attn", ["qkv"])
                if name == "decoder":
                    self._attention(layer.attention, f"{at}.encoder_attn", ["q", "kv"])
                self._norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
                self._linear(layer.ffn.linear_0, f"{at}.fc1")
                self._linear(layer.ffn.linear_1, f"{at}.fc2")

    def _attention(self, spec: Any, at: str, fused: list[str]) -> None:
        self._norm(spec.layer_norm, f"{at}_layer_norm")
        for linear, parts in zip(spec.linear, [*fused, ["out"]], strict=True):
            self._linear(linear, *(f"{at}.{part}_proj" for part in parts))

    def _linear(self, spec: Any, *names: str) -> None:
        weights = [self._get(f"{name}.weight") for name in names]
        # The key's projection has no bias.
        biases = [
            self._arrays.get(f"model.{name}.bias", np.zeros(len(weight), weight.dtype))
            for name, weight in zip(names, weights, strict=True)
        ]
        spec.weight, spec.bias = np.concatenate(weights), np.concatenate(biases)

    def _norm(self, spec: Any, name: str) -> None:
        spec.gamma, spec.beta = self._get(f"{name}.weight"), self._get(f"{name}.bias")

    def _get(self, name: str) -> Any:
        return self._arrays[f"model.{name}"]
