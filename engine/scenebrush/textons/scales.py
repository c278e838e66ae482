"""Working scales: a model sees every photo at about one number of pixels."""

from scenebrush.arrays import Image
from scenebrush.scaling import Size, resize_image, size_with
from scenebrush.textons.histograms import CELL

SCALES = (320 * 240, 480 * 360, 640 * 480)


def working_size(pixels: float, shape: tuple[int, ...]) -> Size:
    """In whole cells."""
    return size_with(pixels, shape, CELL)


def at_scale(image: Image, pixels: float) -> Image:
    """Pretrained features are cached by these pixels, so all who resize a photo this way share them."""
    return resize_image(image, working_size(pixels, image.shape))
