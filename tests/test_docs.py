"""The manual's examples: every `python` and `sh` block runs as written, page by page."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import cv2
import numpy as np
import pytest

import scenebrush

ROOT = Path(__file__).parents[1]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}
EXTRAS = {"docs/pretrained.md": "transformers", "docs/video.md": "av"}


def blocks(page, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", PAGES[page], re.DOTALL | re.MULTILINE))


def pages_with(language):
    return [
        pytest.param(page, marks=[pytest.mark.extra] * (page in EXTRAS))
        for page in PAGES
        if blocks(page, language)
    ]


@pytest.fixture
def readers_folder(page, scenes, scene, tmp_path, monkeypatch):
    """A clone's samples and pictures, and the reader's own files that the examples speak of."""
    if page in EXTRAS:
        pytest.importorskip(EXTRAS[page])
    for folder in ("sample_data", "docs/images"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for name in ("train", "photos", "other-dataset"):
        shutil.copytree(scenes.root, tmp_path / name)
    shutil.copytree(scenes.root / "images", tmp_path / "my-frames")
    scenebrush.export_labels(scenes, tmp_path / "from_labelme", "labelme")
    video = cv2.VideoWriter(str(tmp_path / "drive.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 25, (128, 96))
    for shift in range(6):
        video.write(np.roll(scene(0)[0], shift, axis=1))
    video.release()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)


@pytest.mark.parametrize("page", pages_with("python"))
def test_the_python_examples_run(page, readers_folder):
    names = {}
    exec(blocks(page, "python"), names)
    if page in ("README.md", "docs/python.md", "docs/pretrained.md"):
        segmentation = names["segmentation"]
        assert segmentation.labels[130, 220] == segmentation.classes.id_of("animal")


@pytest.mark.skipif(sys.platform == "win32", reason="the examples are for a Unix shell")
@pytest.mark.parametrize("page", pages_with("sh"))
def test_the_commands_run(page, readers_folder):
    done = subprocess.run(["bash", "-ex", "-c", blocks(page, "sh")], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES)
def test_every_link_leads_somewhere(page):
    for target, heading in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", PAGES[page]):
        path = (ROOT / page).parent / (target or Path(page).name)
        assert path.exists()
        if heading:
            titles = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.MULTILINE)
            assert heading in [re.sub(r"[^\w -]", "", title).lower().replace(" ", "-") for title in titles]
