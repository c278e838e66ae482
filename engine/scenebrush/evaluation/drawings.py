"""The report's figures, as inline SVG. All text is escaped here."""

from html import escape

import numpy as np

from scenebrush.arrays import Floats
from scenebrush.evaluation.metrics import Confusion
from scenebrush.models.model import Model

_FOR, _AGAINST = "#1a7f37", "#cf222e"
_FILTERS_SHOWN = 5


def confusion_matrix(confusion: Confusion, names: list[str]) -> str:
    """A row for each true class, shaded by the share of its pixels that got each label."""
    shares = confusion.counts / np.maximum(confusion.pixels, 1)[:, None]
    columns = [*names, "(other)"] if shares[:, -1].any() else names
    side, margin = 28, 20 + 7 * min(max(map(len, columns)), 30)
    parts = []
    for index, name in enumerate(columns):
        middle = margin + side * index + side // 2 + 4
        parts.append(f'<text transform="translate({middle} {margin - 6}) rotate(-90)">{escape(name)}</text>')
        if index < len(names):
            parts.append(_text(margin - 6, middle, name, "end"))
    for row, column in np.argwhere(shares >= 0.005).tolist():
        x, y, share = margin + side * column, margin + side * row, shares[row, column]
        colour = _FOR if row == column else _AGAINST
        parts.append(
            f'<rect x="{x}" y="{y}" width="{side - 1}" height="{side - 1}" fill="{colour}" '
            f'opacity="{0.7 * share**0.5:.2f}"/>{_text(x + side / 2, y + side / 2 + 4, f"{100 * share:.0f}")}'
        )
    return _svg(margin + side * len(columns), margin + side * len(names), parts)


def learning_curve(curve: Floats) -> str:
    left, top, width, height = 44, 10, 480, 240
    last = 50 * float(np.ceil(curve[:, 0].max(initial=1) / 50))
    parts = [_text(left + width / 2, top + height + 34, "rounds of boosting")]
    for share in np.linspace(0, 1, 6):
        x, y = left + width * share, top + height * (1 - share)
        parts.append(f'<path d="M{left} {y:.0f}h{width}" stroke="#8884"/>')
        parts += [
            _text(left - 6, y + 4, f"{share:.0%}", "end"),
            _text(x, top + height + 16, f"{last * share:.0f}"),
        ]
    for column, title, colour in ((1, "training photos", "#0969da"), (2, "held-out photos", "#bc4c00")):
        points = curve[np.isfinite(curve[:, column])][:, [0, column]] * (width / last, -height) + (
            left,
            top + height,
        )
        if len(points):
            line = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
            parts.append(f'<polyline points="{line}" fill="none" stroke="{colour}" stroke-width="2"/>')
            parts.append(_text(points[-1, 0] + 6, points[-1, 1] + 4, title, "start"))
    return _svg(left + width + 120, top + height + 40, parts)


def layout_filters(model: Model, label: int) -> str:
    """The filters that move one class's score most, as rectangles round the pixel being labelled."""
    trees, cell = model.trees, model.layout.cell
    leaves = trees.leaves[..., label] - trees.leaves.mean(axis=2)
    answers = (np.arange(leaves.shape[1])[:, None] >> np.arange(trees.filters.shape[1])) & 1
    effects = leaves @ (2.0 * answers - 1)
    filters, which = np.unique(trees.filters.reshape(-1, 5), axis=0, return_inverse=True)
    totals = np.bincount(which.ravel(), effects.ravel())
    strongest = np.argsort(-np.abs(totals))[:_FILTERS_SHOWN]
    farthest = round(model.pixels**0.5 / cell)  # separable filters have no end
    filters[:, 1:] = filters[:, 1:].clip(-farthest, farthest)
    half = 80
    scale = (half - 4) / max(np.abs(filters[strongest, 1:] - 0.5).max(), 4)
    names = model.layout.names(model.textons, model.outputs.names)
    parts = [f'<rect width="{2 * half}" height="{2 * half}" fill="#8881"/>']
    for rank, index in enumerate(strongest):
        plane, top, left, bottom, right = filters[index].tolist()
        x, y, colour = (
            half + (left - 0.5) * scale,
            half + (top - 0.5) * scale,
            _FOR if totals[index] > 0 else _AGAINST,
        )
        parts.append(
            f'<rect x="{x:.1f}" y="{y:.1f}" width="{(right - left) * scale:.1f}" '
            f'height="{(bottom - top) * scale:.1f}" fill="{colour}" fill-opacity=".15" stroke="{colour}"/>'
        )
        size = f"{(right - left) * cell}x{(bottom - top) * cell}"
        caption = f"{'+' if totals[index] > 0 else '-'} {names[plane]}, {size}"
        parts.append(f'<g fill="{colour}">{_text(0, 2 * half + 16 + 14 * rank, caption, "start")}</g>')
    parts.append(
        f'<path d="M{half - 5} {half}h10M{half} {half - 5}v10" stroke="currentColor" stroke-width="2"/>'
    )
    return _svg(2 * half + 70, 2 * half + 10 + 14 * _FILTERS_SHOWN, parts)


def _text(x: float, y: float, text: str, anchor: str = "middle") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}">{escape(text)}</text>'


def _svg(width: int, height: int, parts: list[str]) -> str:
    return f'<svg width="{width}" height="{height}" viewBox="0 0 {width} {height}">{"".join(parts)}</svg>'
