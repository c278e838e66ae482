import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest

from scenebrush import Cancelled, ScenebrushError, read_image
from scenebrush.video import Video, extract_frames
from scenebrush.video.overlay import overlay_note

pytestmark = pytest.mark.extra

COLOURS = np.array([[(200, 40, 40), (40, 180, 60)], [(20, 20, 20), (235, 235, 235)]], np.uint8)


def quarters(height=32, width=48):
    return COLOURS[(2 * np.arange(height) // height)[:, None], 2 * np.arange(width) // width]


def corners(image):
    return image[[[3], [-4]], [3, -4]].astype(int)


def first(path):
    return next(Video(path).frames()).image


def tagged(**tags):
    def prepare(stream):
        for name, value in tags.items():
            setattr(stream.cctx, name, value)

    return prepare


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_every_rotation_comes_out_upright(film, turns, mirrored):
    path = film(
        "a.mov", [quarters()], prepare=lambda stream: stream.set_display_rotation(90 * turns, mirrored)
    )
    shown = np.rot90(quarters(), turns)[:, :: -1 if mirrored else 1]
    assert first(path).shape == shown.shape and np.abs(corners(first(path)) - corners(shown)).max() < 6


def test_the_matrix_of_a_phone_held_upright_turns_clockwise(film):
    portrait = [0, 1 << 16, 0, -1 << 16, 0, 0, 32 << 16, 0, 1 << 30]
    path = film("a.mp4", [quarters()], prepare=lambda stream: stream.set_display_matrix(portrait))
    assert np.abs(corners(first(path)) - corners(np.rot90(quarters(), -1))).max() < 6


@pytest.mark.parametrize(
    ("name", "size", "options"),
    [
        ("odd.webm", (33, 47), {"codec": "libvpx-vp9"}),
        ("odd.mp4", (33, 47), {"pixels": "yuv444p"}),
        ("a:b é.MP4", (32, 48), {}),
        ("100%d.mp4", (32, 48), {}),
        ("deep.mp4", (32, 48), {"pixels": "yuv420p10le"}),
        ("camera.avi", (32, 48), {"codec": "mjpeg", "pixels": "yuvj420p"}),
        ("full.mp4", (32, 48), {"dst_color_range": "JPEG", "prepare": tagged(color_range=2)}),
        (
            "deep-full.mkv",
            (32, 48),
            {"pixels": "yuv420p10le", "dst_color_range": "JPEG", "prepare": tagged(color_range=2)},
        ),
        ("709.mp4", (32, 48), {"dst_colorspace": "ITU709", "prepare": tagged(colorspace=1)}),
        ("untagged-hd.mp4", (720, 1280), {"dst_colorspace": "ITU709"}),
        ("broadcast.ts", (32, 48), {}),
    ],
)
def test_sizes_and_colours_are_kept(film, name, size, options):
    frames = list(Video(film(name, [quarters(*size)] * 3, **options)).frames())
    assert [frame.seconds for frame in frames] == [0, Fraction(1, 10), Fraction(2, 10)]
    assert frames[2].image.shape == (*size, 3) and np.abs(corners(frames[2].image) - COLOURS).max() < 6


@pytest.mark.parametrize(("transfer", "levels"), [(16, (0.41, 0.58)), (18, (0.435, 0.75))], ids=["PQ", "HLG"])
def test_hdr_grey_and_white_become_those_of_srgb(film, transfer, levels):
    image = np.repeat(np.uint8(255 * np.array(levels)), 24 * 3).reshape(1, 48, 3).repeat(32, axis=0)
    prepare = tagged(color_trc=transfer, color_primaries=9, colorspace=9)
    shown = first(film("a.mp4", [image], pixels="yuv420p10le", prepare=prepare))
    assert np.abs(corners(shown) - [[128], [255]]).max() < 10


def test_a_title_in_an_old_encoding_is_no_obstacle(film):
    path = film(
        "a.mp4", [quarters()], prepare=lambda stream: stream.container.metadata.update(comment="cafe")
    )
    assert path.read_bytes().count(b"cafe") == 1
    path.write_bytes(path.read_bytes().replace(b"cafe", "café".encode("latin-1")))
    assert first(path).shape == (32, 48, 3) and overlay_note(path) is None


def test_a_relative_name_with_a_colon_is_a_file(film, tmp_path, monkeypatch):
    film("take:2.mp4", [quarters()])
    monkeypatch.chdir(tmp_path)
    assert first("take:2.mp4").shape == (32, 48, 3)


def test_a_sound_track_takes_no_frame_away(tmp_path):
    av = pytest.importorskip("av")
    silence = av.AudioFrame.from_ndarray(np.zeros((1, 24_000), np.float32), "fltp", "mono")
    silence.sample_rate = 8000
    with av.open(tmp_path / "a.mp4", "w") as video:
        sound, picture = video.add_stream("aac", 8000), video.add_stream("libx264", 10, width=48, height=32)
        for _ in range(30):
            video.mux(picture.encode(av.VideoFrame.from_ndarray(quarters())))
        video.mux([*sound.encode(silence), *sound.encode(), *picture.encode()])
    assert [10 * frame.seconds for frame in Video(tmp_path / "a.mp4").frames()] == list(range(30))


def test_damage_in_the_middle_costs_only_some_frames(film, pan):
    path = film("a.mp4", [image for image, _ in pan(30, noise=8)])
    data = bytearray(path.read_bytes())
    data[len(data) // 3 : len(data) // 3 + 12_000] = bytes(12_000)
    path.write_bytes(data)
    frames = []
    with pytest.raises(ScenebrushError, match="damaged at frame"):
        frames.extend(Video(path).frames())
    assert frames[-1].seconds > 2.5


def test_rotation_applies_to_pixels_made_square(film):
    def prepare(stream):
        stream.cctx.sample_aspect_ratio = Fraction(4, 3)
        stream.set_display_rotation(90)

    assert first(film("a.mp4", [quarters()], prepare=prepare)).shape == (64, 32, 3)


def test_a_variable_frame_rate_adds_and_drops_no_frame(film):
    times = [0, 33, 50, 900, 933, 3000]
    path = film("a.mp4", [np.full((32, 48, 3), 40 * at, np.uint8) for at in range(6)], times=times)
    frames = list(Video(path).frames())
    assert [round(1000 * frame.seconds) for frame in frames] == times
    assert [round(frame.image.mean() / 40) for frame in frames] == list(range(6))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("a.mp4", {"muxing": {"movflags": "faststart"}}),
        ("a.mkv", {}),
        ("a.avi", {"codec": "mjpeg", "pixels": "yuvj420p"}),
    ],
)
def test_a_truncated_video_gives_its_start_and_then_an_error(film, pan, tmp_path, name, options):
    path = film(name, [image for image, _ in pan(30, noise=8)], **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3])
    with pytest.raises(ScenebrushError, match=f"{name} is cut short"):
        extract_frames(path, tmp_path / "frames")
    assert 5 < len(list((tmp_path / "frames").iterdir())) < 30


@pytest.mark.parametrize("content", [b"", b"not a video", None])
def test_what_is_no_video_gets_a_message(film, tmp_path, content):
    if content is not None:
        (tmp_path / "a.mp4").write_bytes(content)
    with pytest.raises(ScenebrushError, match=r"Cannot read .*a\.mp4"):
        Video(tmp_path / "a.mp4")


def test_extraction_resumes_and_keeps_to_its_own_folder(film, pan, tmp_path):
    images, folder = [image for image, _ in pan(40)], tmp_path / "frames"
    path = film("a.mp4", images)

    def cancel(stage, done, total):
        assert total == 14
        if done == 2:
            raise Cancelled

    with pytest.raises(Cancelled):
        extract_frames(path, folder, cancel, every=3)
    written = (folder / "000000.jpg").stat().st_mtime_ns
    files = extract_frames(path, folder, every=3)
    assert files == sorted(folder.iterdir()) == [folder / f"{at:06}.jpg" for at in range(0, 40, 3)]
    assert files[0].stat().st_mtime_ns == written
    assert np.abs(read_image(files[5]).astype(int) - images[15]).mean() < 4
    with pytest.raises(ScenebrushError, match="is not a frame of"):
        extract_frames(film("b.mp4", images[:5]), folder)


def test_telling_a_video_by_name_loads_nothing_heavy():
    check = "import sys, scenebrush.video as v; v.is_video; assert not {'av', 'numba'} & set(sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0
