"""Ways to damage a file. Each knows enough of its format to get past the outer checks."""

import io
import json
import re
import zipfile
from contextlib import suppress

import numpy as np

NUMBERS = [0, -1, 1, 255, 256, 70_000, 2**31, -(2**31), 2**63, 10**30, 0.5, 1e38, 1e300, np.nan, np.inf]
TEXTS = ["", " ", "\0", "a\nb", "\ud800", "../x", "/", ".", "x" * 300, "9" * 5000, "天空", "[" * 5000, "a.b/"]
OTHERS = [None, True, [], {}, [[]], [None], {"": 0}]


def damaged(data, rng):
    """`rng` is a `random.Random`."""
    if rng.random() < 0.8:
        for way in (_in_zip, _in_array, _in_json, _in_text):
            with suppress(ValueError, EOFError, zipfile.BadZipFile):  # It is another kind of file.
                return way(data, rng)
    return _in_bytes(data, rng)


def _in_bytes(data, rng):
    """Headers are at the start of most files and at the end of a zip."""
    near = rng.randrange(min(len(data), 150) + 1)
    at = rng.choice([near, len(data) - near, rng.randrange(len(data) + 1)])
    patch = rng.choice([rng.randbytes(1), rng.randbytes(4), b"\xff" * 4, bytes(4), b"\x0e", b"\x0c", b"("])
    patched = data[:at] + patch + data[at + len(patch) :]
    return rng.choice([b"", data[:at], data[:at] + data[at + 7 :], patched, patched, patched, patched])


def _in_zip(data, rng):
    result = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(result, "w") as new:
        names = old.namelist()
        victim = rng.choice(rng.choice([names, names[:1]]))
        for name in names:
            if name != victim:
                new.writestr(name, old.read(name))
            elif rng.random() < 0.95:
                new.writestr(name, damaged(old.read(name), rng))
    return result.getvalue()


def _in_array(data, rng):
    array, result = np.load(io.BytesIO(data)), io.BytesIO()
    filled = array.copy()
    with np.errstate(all="ignore"):
        filled.flat[rng.choice([slice(None), slice(1)])] = np.array(float(rng.choice(NUMBERS))).astype(
            array.dtype
        )
    shapes = [
        array[:0],
        array[1:],
        array[..., :1],
        array.T,
        array[None],
        np.repeat(array, 2, -1),
        array.sum(),
    ]
    np.save(result, rng.choice([filled, rng.choice([*shapes, array.astype("f8"), array.astype("U1")])]))
    return result.getvalue()


def _in_json(data, rng):
    top = parent = [json.loads(data)]
    key = 0
    while parent[key] and isinstance(parent[key], list | dict) and rng.random() < 0.9:
        parent = parent[key]
        key = rng.choice(list(parent) if isinstance(parent, dict) else range(len(parent)))
    old = parent[key]
    alike = NUMBERS
    if isinstance(old, str):
        alike = [*TEXTS, *[_in_bytes(old.encode(), rng).decode("latin-1")] * 8]
    elif isinstance(old, list):
        alike = [old[1:], old[:1], old * 2, old[::-1]]
    parent[key] = rng.choice(rng.choice([alike, alike, NUMBERS + TEXTS + OTHERS, ["nested"]]))
    if parent is not top and rng.random() < 0.1:
        del parent[key]
    depth = rng.choice([300, 5000])
    return json.dumps(top[0]).replace('"nested"', "[" * depth + "]" * depth).encode()


def _in_text(data, rng):
    words = re.split(r"([\s,:]+)", data.decode())
    words[rng.randrange(len(words))] = str(rng.choice([*NUMBERS, *TEXTS, *OTHERS, '"', "&a", "*a", "#"]))
    return "".join(words).encode(errors="surrogatepass")
