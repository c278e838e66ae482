"""From hard labels to the share of each full-size pixel that belongs to a region.

The border is studied on the scene's overview. Only the tiles that it crosses are then read at full size.
"""

import cv2
import numpy as np

from scenebrush.arrays import Box, Flags, Floats, Mask
from scenebrush.distances import depth_in, within
from scenebrush.edits.borders import SLACK, opacity_lines, snapped
from scenebrush.edits.fields import Field, blurred, cells_under, spread, weighted
from scenebrush.edits.foliage import open_sky, see_through, sky_behind, sky_gaps, strands
from scenebrush.edits.kinds import ALIVE
from scenebrush.edits.light import tiles
from scenebrush.edits.recipe import Target
from scenebrush.edits.scene import Scene
from scenebrush.parallel import each, kernel
from scenebrush.projects import Kind

_TILE = 192


def soft_region(scene: Scene, target: Target) -> Mask:
    """The share of each pixel, from 0 to 255, that belongs to the target's classes or object."""
    opacity = scene.region(target).view(np.uint8) * np.uint8(255)
    region = _cells(scene.coverage(opacity))
    if region.all() or not region.any():
        return opacity
    sky, slack = scene.cells_of([Kind.SKY]), SLACK * max(region.shape)
    inverted = (sky & region).sum() < (sky & ~region).sum()  # The sky's side is the one that is worked out.
    labelled = region ^ inverted
    unsure = _narrow(scene.unlabelled_cells(), 2 * slack) & within(region, 4 * slack)
    region = snapped(scene.overview, labelled, unsure)
    trees = scene.cells_of([Kind.VEGETATION])
    trees = ~region & (trees | ((unsure | sky) & within(trees, slack)))
    sky, fade = region & within(sky & labelled, 2 * slack), np.zeros(region.shape, np.float32)
    twigs = guessed = np.zeros_like(sky)
    if sky.any() and not inverted:
        guessed, fade = _more_sky(scene, region, sky, trees)
        region, sky, trees = region | (fade > 0), sky | (fade > 0.9), trees | guessed
        twigs = strands(scene.overview, sky)
    lines = opacity_lines(scene.overview, region)
    if fade.any():
        lines *= spread(blurred(weighted(np.where(fade > 0, fade, 1)[..., None], region), 1))
    has_gaps = sky.any() and (trees | twigs).any()
    gaps = sky_gaps(scene.overview, sky, trees, twigs, guessed) if has_gaps else None
    _draw(scene, lines, gaps, opacity)
    return np.invert(opacity, out=opacity) if inverted else opacity


def _more_sky(scene: Scene, region: Flags, sky: Flags, trees: Flags) -> tuple[Flags, Floats]:
    """Sky that the labels miss: more cells that count as trees, and the sky's share of the solid ones."""
    others = ~(region | trees | scene.cells_of(ALIVE))
    behind = sky_behind(scene.overview, sky, ~region & scene.unlabelled_cells())
    guessed = others & within(behind, SLACK * max(region.shape))
    return guessed, open_sky(scene.overview, sky, others & ~guessed)


def _draw(scene: Scene, lines: Floats, gaps: Floats | None, opacity: Mask) -> None:
    def draw(tile: Box) -> None:
        cells = cells_under(tile, scene.step).grown(1).clipped(Box.whole(lines.shape)).slices
        low, high = lines[cells][..., 4].min(), lines[cells][..., 5].max()
        crossed, leafy = high - low > 0.002, gaps is not None and gaps[cells][..., 4].any()
        if not (crossed or leafy):
            opacity[tile.slices] = round(255 * float(high))
            return
        light, shares = scene.light(tile), np.full(tile.shape, high, np.float32)
        if crossed:
            _along_lines(light, Field(lines, scene.step).over(tile), shares)
        if gaps is not None and leafy:
            see_through(light, Field(gaps, scene.step).over(tile), shares)
        opacity[tile.slices] = cv2.convertScaleAbs(shares, alpha=255)

    each(draw, tiles(scene.box, _TILE, _TILE))


def _cells(coverage: Mask) -> Flags:
    """The cells that are mostly covered, and those of parts too thin to cover any."""
    mostly = coverage > 127
    return mostly | ((coverage > 30) & ~within(mostly, 1.5))


def _narrow(region: Flags, radius: float) -> Flags:
    """The parts of a region that no disc of `radius` fits into."""
    return region & ~within(depth_in(region) > radius, radius + 1)


@kernel
def _along_lines(light: Floats, lines: Floats, opacity: Floats) -> None:
    for y in range(light.shape[0]):
        for x in range(light.shape[1]):
            share = lines[y, x, 3]
            for c in range(3):
                share += lines[y, x, c] * light[y, x, c]
            opacity[y, x] = min(max(share, lines[y, x, 4]), lines[y, x, 5])
