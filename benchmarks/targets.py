"""Every target beside its baseline. It runs the other benchmarks, in 40 to 65 minutes, and sums them up.

    xvfb-run -s "-screen 0 1366x768x24" python benchmarks/targets.py --data DATA --results FOLDER

Each script's full output is kept in FOLDER. A script whose output is there already is not run again.
"""

import argparse
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from harness import table

SCRIPTS = [
    "window",
    "edits",
    "pretrained",
    "video",
    "context",
    "sam",
    "accuracy",
    "clicks",
    "annotator",
    "scale",
]


def output_of(script: str, data: Path, results: Path) -> str:
    kept = results / f"{script}.md"
    if not kept.exists():
        print(f"Running {script}.py", file=sys.stderr)
        options = ["--visits", "0"] if script == "window" else ["--data", data.absolute()]
        command = [sys.executable, Path(__file__).absolute().with_name(f"{script}.py"), *options]
        kept.write_bytes(subprocess.run(command, cwd=results, stdout=subprocess.PIPE, check=True).stdout)
    return kept.read_text()


class Output:
    """What one script printed."""

    def __init__(self, text: str) -> None:
        self._text, self._rows = text, []
        for block in re.findall(r"(?:^\|.*\n)+", text, re.MULTILINE):
            titles, _, *rows = (
                [cell.strip() for cell in line.split("|")[1:-1]] for line in block.splitlines()
            )
            self._rows += [dict(zip(titles, row, strict=True)) for row in rows]

    def __call__(self, row: str, *columns: str, nth: int = 0) -> str:
        """From the `nth` row whose first cells are `row`, the cells whose titles start with `columns`."""
        found = [
            [next(cell for title, cell in cells.items() if title.startswith(column)) for column in columns]
            for cells in self._rows
            if f"{' | '.join(cells.values())} |".startswith(f"{row} |")
            and all(any(title.startswith(column) for title in cells) for column in columns)
        ]
        return "; ".join(found[nth])

    def largest(self, start: str) -> str:
        """The greatest of the figures that end the lines which match `start`."""
        lines = re.findall(rf"^{start}.* (\d[\d.]*)( ms|)$", self._text, re.MULTILINE)
        return "".join(max(lines, key=lambda line: float(line[0])))


def accuracy_rows(out: dict[str, Output]) -> Iterator[list[str]]:
    plain, deep, scale = out["accuracy"], out["pretrained"], out["scale"]
    all_three = "Global", "Training", "Labelling"
    for preset, must, goal in (
        ("`paper`", "72.2 / 57.7; 3x", "76 / 63; 1x"),
        ("`default`", "85 / 77; 5x; 0.5x", "88 / 82; 3x; 0.2x"),
        ("`quick`", "75 / 62; 0.75x", "80 / 70; 0.5x"),
    ):
        yield [
            f"{preset}, MSRC",
            plain(preset, *all_three),
            f"Forest {plain('Forest', *all_three)}",
            must,
            goal,
        ]
    ours, forest = (plain(method, "Global", nth=1) for method in ("`default`", "Forest"))
    yield ["`default`, CamVid", ours, f"Forest {forest}", "mIoU 48", "60"]
    for data, must, goal in (("MSRC", "96 / 95.3; 2x", "97.5 / 97; 1x"), ("CamVid", "mIoU 68", "75")):
        ours, probe = (deep(f"{data} | {method}", "Global", "Labelling") for method in ("`default`", "Probe"))
        yield [f"Pretrained, {data}", ours, f"Probe {probe}", must, goal]
    skies = plain.largest("Starter"), deep.largest("Pretrained starter")
    yield ["Starters' sky IoU, textons / pretrained", " / ".join(skies), "", "0.6 / 0.85", "0.8 / 0.93"]
    peaks = (scale(f"`train`, {count} photos", "Peak") for count in ("276", "2,760"))
    yield ["Training memory, 1x / 10x", " / ".join(peaks), "", "3 / 4 GB", "1.5 / 2 GB"]
    large = scale("`predict`, 24 megapixels", "Whole", "Peak")
    yield ["Labelling 24 megapixels", large, "", "4 s; 1.5 GB", "1.5 s; 0.8 GB"]


def click_rows(out: dict[str, Output]) -> Iterator[list[str]]:
    clicks, sam, sets = out["clicks"], out["sam"], ("MSRC val", "CamVid val")
    matching = " / ".join(clicks(data, "Clicks to match") for data in sets)
    yield ["Clicks to match the disc, MSRC / CamVid", matching, "disc 10", "5", "3"]
    ours, theirs = (
        clicks(method, "IoU, sparse", "IoU, dense", "A photo") for method in ("Scenebrush", "GrabCut")
    )
    yield ["Strokes, sparse; dense", ours, f"GrabCut {theirs}", "0.75; 0.89; 1x", "0.85; 0.93; 0.5x"]
    ours, theirs = (clicks(method, "Clicks to 90%") for method in ("Scenebrush", "GrabCut"))
    yield ["Clicks on grabcut", ours, f"GrabCut {theirs}", "8", "4"]
    ours, theirs = (sam(method, "Clicks to 90%") for method in ('Scenebrush, `selector="sam"`', "SAM"))
    yield ["The same, with SAM", ours, f"SAM {theirs}", "1.5", "1.2"]
    times = " / ".join(clicks(data, "A click") for data in sets)
    yield ["One click, MSRC / CamVid", times, f"SAM {sam('SAM', 'A click')}", "50 ms", "19 ms"]
    times = " / ".join(out["annotator"](start, "Stroke") for start in ("nothing", "the starter model"))
    yield ["Stroke to retrained, from nothing / the starter", times, "", "2 s", "0.5 s"]


def window_rows(out: dict[str, Output]) -> Iterator[list[str]]:
    for what, lines, must, goal in (
        ("Start to first photo", "Start to first", 2500, 1000),
        ("Brush, pan or zoom frame, the worst", "(?:Brush|Zoom|Pan), 95th", 33, 8),
        ("Longest stall, the worst", "Longest stall", 100, 30),
        ("Click to repainted view", "Click to repainted view, median", 200, 50),
        ("Next photo", "Next photo", 200, 50),
        ("Edit slider to preview, the worst", "Edit slider.*median", 50, 16),
    ):
        yield [what, out["window"].largest(lines), "", f"{must} ms", f"{goal} ms"]
    three, erase, pillow = (
        out["edits"](job, "Seconds")
        for job in (
            "Three edits, JPEG to JPEG, mattes included",
            "Erase a tenth, JPEG to JPEG",
            "Baseline: Pillow with hard masks",
        )
    )
    yield [
        "Export with three edits / erase",
        f"{three} / {erase} s",
        f"Pillow {pillow} s",
        "6 / 15 s",
        "2 / 4 s",
    ]


def video_rows(out: dict[str, Output]) -> Iterator[list[str]]:
    video, context = out["video"], out["context"]
    yield [
        "Video, frames a second",
        *(video("Frames a second", side) for side in ("Scene", "Base")),
        "10",
        "60",
    ]
    for row in ("Wrong label changes", "Error of carried labels, frame to frame, with the model"):
        yield [row, video(row, "Scenebrush", "Ratio"), video(row, "Baseline"), "0.7x", "0.4x"]
    ours = " / ".join(context(f"Scenebrush, {features}", "Places") for features in ("textons", "pretrained"))
    gist, thumbnails = (context(f"{name}, nearest neighbour", "Places") for name in ("Gist", "Thumbnails"))
    yield [
        "Places, textons / pretrained",
        ours,
        f"gist {gist}; thumbnails {thumbnails}",
        "above both",
        "80 / 96%",
    ]
    ours, alone = context("... with the temporal filter", "Places"), context("Scenebrush, textons", "Places")
    yield ["Places, temporal", ours, f"frame by frame {alone}", "a quarter fewer errors", "92%"]
    yield [
        "Tagging, frames a second",
        context("320x240 JPEG files, decoding included", "Frames"),
        "",
        "60",
        "200",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="holds msrc21/, camvid/, grabcut/ and places/"
    )
    parser.add_argument("--results", type=Path, required=True, help="a folder for each script's output")
    options = parser.parse_args()
    options.results.mkdir(parents=True, exist_ok=True)
    out = {script: Output(output_of(script, options.data, options.results)) for script in SCRIPTS}
    parts = accuracy_rows, click_rows, window_rows, video_rows
    table(["What", "Scenebrush", "Baseline", "Must", "Goal"], (row for part in parts for row in part(out)))


if __name__ == "__main__":
    main()
