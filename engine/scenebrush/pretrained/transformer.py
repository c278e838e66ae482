"""DINOv2 small's forward pass on plain torch, which starts in a third of the time that transformers takes."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.nn import functional

_HEADS = 6
_TRAINED_SIDE = 37  # in patches


def layer_outputs(weights: Mapping[str, Tensor], pixels: Tensor, layers: Sequence[int]) -> Tensor:
    """The normalised states after those `layers`, which count from 1, side by side: (patches, n * width)."""

    def of(name: str) -> tuple[Tensor, Tensor]:
        return weights[f"{name}.weight"], weights[f"{name}.bias"]

    def normalised(states: Tensor, name: str) -> Tensor:
        return functional.layer_norm(states, states.shape[-1:], *of(name), eps=1e-6)

    states, outputs = _tokens(weights, pixels), []
    for layer in range(max(layers)):
        at = f"encoder.layer.{layer}."
        seen = normalised(states, at + "norm1")
        query, key, value = (
            functional.linear(seen, *of(f"{at}attention.attention.{part}"))
            .unflatten(2, (_HEADS, -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        attended = functional.linear(attended, *of(at + "attention.output.dense"))
        states.addcmul_(attended, weights[at + "layer_scale1.lambda1"])
        hidden = functional.gelu(functional.linear(normalised(states, at + "norm2"), *of(at + "mlp.fc1")))
        states.addcmul_(functional.linear(hidden, *of(at + "mlp.fc2")), weights[at + "layer_scale2.lambda1"])
        if layer + 1 in layers:
            outputs.append(normalised(states[0, 1:], "layernorm"))
    return torch.cat(outputs, dim=1)


def _tokens(weights: Mapping[str, Tensor], pixels: Tensor) -> Tensor:
    """The class token and the patches, with the learned positions stretched over them: (1, tokens, width)."""
    kernel, bias = (weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias"))
    patches = functional.conv2d(pixels, kernel, bias, stride=kernel.shape[-1])
    positions = weights["embeddings.position_embeddings"]
    grid = positions[:, 1:].unflatten(1, (_TRAINED_SIDE, _TRAINED_SIDE)).permute(0, 3, 1, 2).float()
    patches += functional.interpolate(grid, patches.shape[2:], mode="bicubic").to(patches.dtype)
    return torch.cat([weights["embeddings.cls_token"] + positions[:, :1], patches.flatten(2).mT], dim=1)
