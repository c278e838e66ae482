from fractions import Fraction

import cv2
import numpy as np
import pytest

QUALITY = {"libx264": {"crf": "12", "preset": "veryfast"}, "libvpx-vp9": {"crf": "12"}}


@pytest.fixture(scope="session")
def pan(scene):
    def frames(count, seed=0, step=2, noise=0):
        """(image, mask) pairs, as the camera pans over a scene with marks to follow."""
        rng = np.random.default_rng(seed)
        image, mask = scene(seed, (96, 128 + step * count))
        marks = cv2.GaussianBlur(rng.normal(0, 30, mask.shape), (0, 0), 1.5)[..., None]
        for left in range(0, step * count, step) if step else [0] * count:
            seen = (image + marks)[:, left : left + 128] + rng.normal(0, noise, (96, 128, 1))
            yield seen.clip(0, 255).astype(np.uint8), mask[:, left : left + 128].copy()

    return lambda *arguments, **options: list(frames(*arguments, **options))


@pytest.fixture
def film(tmp_path):
    av = pytest.importorskip("av")

    def write(
        name, images, codec="libx264", pixels="yuv420p", times=None, prepare=None, muxing=None, **colour
    ):
        """`times` are in milliseconds, `prepare` is given the stream, and `colour` goes to the conversion."""
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        with av.open(path, "w", options=muxing) as container:
            stream = container.add_stream(codec, 10, QUALITY.get(codec))
            stream.cctx.height, stream.cctx.width, stream.cctx.pix_fmt = *images[0].shape[:2], pixels
            if times:
                stream.cctx.time_base = Fraction(1, 1000)
            if prepare:
                prepare(stream)
            for number, image in enumerate(images):
                frame = av.VideoFrame.from_ndarray(image).reformat(format=pixels, **colour)
                if times:
                    frame.pts, frame.time_base = times[number], Fraction(1, 1000)
                container.mux(stream.encode(frame))
            container.mux(stream.encode())
        return path

    return write
