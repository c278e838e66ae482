"""SAM 2.1: a photo's embedding, which is slow and cached, and the regions that it proposes, which are quick.

SAM sees every photo stretched to a square. Places are (x, y) as shares of the photo's width and height.
"""

from __future__ import annotations

import threading
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from math import prod
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from scenebrush.arrays import Floats, Image, checked_image
from scenebrush.pretrained import cache
from scenebrush.pretrained.networks import SAM, as_input, device, precision, running
from scenebrush.scaling import resize_image

if TYPE_CHECKING:
    import torch

GRID = 256
"""The side of a proposed region's logits."""
INSIDE, TOP_LEFT, BOTTOM_RIGHT = 1, 2, 3
WHOLE = 1
"""The proposal that is a whole thing, where the others may be its parts."""
_SIDE = 1024
_KIND = f"{SAM.name}-1"
_LEVELS = ((256, 256, 32), (128, 128, 64), (64, 64, 256))


class Hint(NamedTuple):
    x: float
    y: float
    kind: int


class Proposals(NamedTuple):
    """The first is SAM's answer to clear hints; the other three are its readings of an ambiguous one."""

    logits: Floats
    """(4, GRID, GRID), positive inside."""
    qualities: Floats
    """The IoU that SAM expects of each."""


def prepare(image: Image) -> None:
    """Compute the embedding ahead, for any process to find in the cache."""
    pixels = _squared(image)
    cache.cached(_KIND, pixels, lambda: _embed(pixels))


def is_prepared(image: Image) -> bool:
    return cache.has(_KIND, _squared(image))


class Embedding:
    def __init__(self, image: Image) -> None:
        self._pixels = _squared(image)
        self._key = cache.key_of(_KIND, self._pixels)
        self._levels: list[torch.Tensor] = []

    def is_ready(self, wait: bool) -> bool:
        """Without `wait`, nothing is computed or fetched, and the network loads in the background."""
        if self._levels:
            return True
        if wait:
            _network()
        elif not _has_loaded():
            if SAM.is_ready():
                _loader()  # a failure is left for whoever waits to report
            return False
        if (values := cache.read(self._key)) is None:
            if not wait:
                return False
            cache.write(self._key, values := _embed(self._pixels))
        self._levels = _levels_of(values)
        return True

    def propose(self, hints: Sequence[Hint]) -> Proposals:
        import torch

        network = _network()
        with running():
            places = torch.tensor([hint[:2] for hint in hints], device=device()) * _SIDE - 0.5
            kinds = torch.tensor([hint.kind for hint in hints], device=device())
            points, _ = network.prompt_encoder(places[None, None], kinds[None, None], None, None)
            logits, qualities = _decode(network, self._levels, points)
            return Proposals(logits.float().cpu().numpy(), qualities.float().cpu().numpy())


def _squared(image: Image) -> Image:
    return resize_image(checked_image(image), (_SIDE, _SIDE))


def _embed(pixels: Image) -> np.ndarray:
    """The three levels, channels last, in one row."""
    import torch

    network = _network()
    with running():
        levels = network.get_image_embeddings(as_input(pixels))
        return torch.cat([level[0].permute(1, 2, 0).half().flatten() for level in levels]).cpu().numpy()


def _levels_of(values: np.ndarray) -> list[torch.Tensor]:
    """Each cell's 4x4 and 2x2 finer pixels are put side by side, so that enlarging is a matrix product."""
    import torch

    row = torch.from_numpy(values).to(device(), precision())
    fine, middle, coarse = row.split([prod(shape) for shape in _LEVELS])
    return [
        fine.view(64, 2, 2, 64, 2, 2, 32).permute(0, 3, 1, 4, 2, 5, 6).reshape(-1, 4 * 32),
        middle.view(64, 2, 64, 2, 64).permute(0, 2, 1, 3, 4).reshape(-1, 4 * 64),
        coarse.view(-1, 256),
    ]


def _decode(
    network: Any, levels: list[torch.Tensor], points: torch.Tensor
) -> tuple[torch.Tensor, torch.Tensor]:
    """What the library's mask decoder computes, but for all four regions and with channels last."""
    import torch
    from torch.nn import functional

    decoder, (fine, middle, cells) = network.mask_decoder, levels
    cells = cells + network.prompt_encoder.no_mask_embed.weight
    outputs = (decoder.obj_score_token, decoder.iou_token, decoder.mask_tokens)
    tokens = torch.cat([*(output.weight for output in outputs), points[0, 0].to(cells)])
    tokens, cells = decoder.transformer(
        point_embeddings=tokens[None, None],
        image_embeddings=cells.T[None],
        image_positional_embeddings=network.cell_places,
        attention_similarity=None,
    )

    def enlarged(pixels: torch.Tensor, layer: Any, detail: torch.Tensor) -> torch.Tensor:
        weights = layer.weight.permute(0, 2, 3, 1).flatten(1)
        return torch.addmm(detail, pixels, weights).view(-1, layer.out_channels).add_(layer.bias)

    norm = decoder.upscale_layer_norm
    pixels = enlarged(cells[0, 0], decoder.upscale_conv1, middle)
    pixels = functional.gelu(functional.layer_norm(pixels, (64,), norm.weight, norm.bias, norm.eps))
    pixels = functional.gelu(enlarged(pixels, decoder.upscale_conv2, fine))
    readers = [read(tokens[0, 0, 2 + n]) for n, read in enumerate(decoder.output_hypernetworks_mlps)]
    logits = (pixels @ torch.stack(readers, dim=1)).view(64, 64, 2, 2, 2, 2, 4)
    logits = logits.permute(6, 0, 2, 4, 1, 3, 5).reshape(4, GRID, GRID)
    return logits, decoder.iou_prediction_head(tokens[0, 0, 1])


def _load() -> Any:
    """Places stay in float32: bfloat16 would move a click by pixels."""
    network = SAM.read()
    places = network.get_image_wide_positional_embeddings()[0].flatten(1)
    network.cell_places = places.T.contiguous().to(precision()).T[None]
    exact = network.prompt_encoder.shared_embedding
    frequencies = exact.positional_embedding
    network.to(precision())
    exact.positional_embedding = frequencies
    return network


_lock = threading.Lock()
_loading: Future[Any] | None = None


def _loader() -> Future[Any]:
    """One that failed is replaced, as the user may have mended the files."""
    global _loading
    with _lock:
        if _loading is None or (_loading.done() and _loading.exception()):
            _loading = ThreadPoolExecutor(1).submit(_load)
        return _loading


def _network() -> Any:
    if not _has_loaded():
        SAM.fetch()  # on the caller's thread, where it can be interrupted
    return _loader().result()


def _has_loaded() -> bool:
    return _loading is not None and _loading.done() and not _loading.exception()
