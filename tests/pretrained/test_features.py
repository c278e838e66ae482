"""Training and labelling with pretrained features. Most tests put a made-up network in DINOv2's place."""

import os
import sys
from dataclasses import replace

import numpy as np
import PIL.Image
import pytest

import scenebrush
from scenebrush import Dataset, Learner, Model, ScenebrushError, read_image, train
from scenebrush.arrays import blank_mask
from scenebrush.pretrained import dino, networks
from scenebrush.scaling import resize_image
from scenebrush.training.presets import QUICK
from scenebrush_labeler.cli import main
from scenebrush_labeler.locations import PRETRAINED_STARTER, SAMPLES

SMALL = replace(QUICK, textons=16, vote_examples=2500, rounds=20)


@pytest.fixture
def runs(monkeypatch, tmp_path):
    """The images that the made-up network has described. It sees only each patch's mean colour."""
    seen, mixing = [], np.random.default_rng(0).normal(size=(3, dino.LENGTH))

    def run(image):
        seen.append(image)
        colours = resize_image(image, (len(image) // dino.PATCH, image.shape[1] // dino.PATCH))
        return np.tanh((colours / 128 - 1) @ mixing).astype(np.float16)

    monkeypatch.setattr(dino, "_run", run)
    monkeypatch.setattr(networks.Network, "load", lambda *_: None)
    monkeypatch.setenv("SCENEBRUSH_CACHE", str(tmp_path / "cache"))
    return seen


def accuracy(model, scene, ids=(0, 1, 2)):
    return np.mean([model.label(image) == np.array(ids)[mask] for image, mask in map(scene, range(60, 63))])


def test_borders_are_finer_than_patches_and_the_file_keeps_them(runs, scenes, scene, tmp_path):
    model = train(scenes, SMALL, features="pretrained")
    model.save(tmp_path / "model")
    loaded, image = Model.load(tmp_path / "model"), scene(9)[0]
    assert loaded.features == "pretrained" and np.array_equal(loaded.scores(image), model.scores(image))
    assert accuracy(loaded, scene) > 0.99


def test_the_network_runs_once_a_photo(runs, scenes, scene):
    model, image = train(scenes, SMALL, features="pretrained"), scene(9)[0]
    runs.clear()
    assert not dino.is_prepared(image, model.pixels)
    dino.patch_features(image, model.pixels)
    assert dino.is_prepared(image, model.pixels)
    model.label(image)
    assert len(runs) == 1


def test_live_learning_shares_the_features_of_a_large_jpeg(runs, scene, tmp_path):
    image, mask = scene(0, (1500, 2000))
    (tmp_path / "classes.txt").write_text("sky\ngrass\nball\n")
    PIL.Image.fromarray(image).save(tmp_path / "a.jpg")
    dataset = Dataset.open(tmp_path)
    dataset.write_mask(dataset.photos[0], mask)
    model = Learner(features="pretrained").update(dataset)
    assert dino.is_prepared(read_image(dataset.photos[0]), model.pixels)


def test_a_tuned_forest_is_the_same_on_any_number_of_threads(runs, write_scenes, scene, tmp_path):
    dataset, files = write_scenes(tmp_path / "scenes", 40), []
    try:
        for threads in (1, 3):
            scenebrush.set_threads(threads)
            model = train(dataset, replace(SMALL, member_photos=20, copies=1), features="pretrained")
            model.save(tmp_path / "model")
            files.append((tmp_path / "model").read_bytes())
    finally:
        scenebrush.set_threads(os.cpu_count())
    assert files[0] == files[1]
    assert model.head.weight != 1 and accuracy(model, scene) > 0.98


def test_live_learning_goes_from_either_kind_of_model_to_the_other(
    runs, write_scenes, scene, scene_model, tmp_path
):
    def strokes(mask):
        sparse = blank_mask(mask.shape)
        sparse[::12] = np.uint8([0, 1, 3])[mask[::12]]
        return sparse

    dataset = write_scenes(tmp_path / "painted", 2, ("sky", "grass", "ball", "balloon"), strokes)
    Learner(scene_model, "pretrained").update(dataset).save(tmp_path / "model")
    on = Model.load(tmp_path / "model")
    assert (on.features, on.prior.features) == ("pretrained", "textons")
    assert accuracy(on, scene, (0, 1, 3)) > 0.95
    for start in (on, train(dataset, SMALL, features="pretrained")):
        assert Learner(start).update(dataset).features == "pretrained"
        runs.clear()
        off = Learner(start, "textons").update(dataset)
        assert accuracy(off, scene, (0, 1, 3)) > 0.95 and not runs


@pytest.mark.parametrize("shape", [(1, 1), (50, 10_000), (3000, 2)])
def test_a_photo_of_any_shape_is_labelled(runs, scenes, shape):
    model = train(scenes, SMALL, features="pretrained")
    assert (model.label(np.full((*shape, 3), (200, 50, 40), np.uint8)) == 2).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "dino"}, "no features"),
        ({"features": "pretrained", "preset": "paper"}, "neither"),
        ({"features": "pretrained", "separable": True}, "neither"),
    ],
)
def test_settings_that_do_not_go_together_are_refused(scenes, settings, message):
    with pytest.raises(ScenebrushError, match=message):
        train(scenes, **settings)


def test_without_the_extra_a_model_opens_and_says_once_what_to_install(scenes, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(networks, "is_installed", lambda: False)
    monkeypatch.setattr(networks, "_loaded", {})
    monkeypatch.setitem(sys.modules, "torch", None)
    assert Model.load(PRETRAINED_STARTER).features == "pretrained"
    for command in (
        ["train", scenes.root, "--features", "pretrained", "-o", tmp_path / "out"],
        ["predict", PRETRAINED_STARTER, scenes.root, "-o", tmp_path / "out"],
        ["evaluate", PRETRAINED_STARTER, scenes.root],
    ):
        with pytest.raises(SystemExit, match="1"):
            main(list(map(str, command)))
        assert capsys.readouterr().err.count("[pretrained]") == 1
    assert not (tmp_path / "out").exists()


@pytest.mark.extra
def test_the_forward_pass_agrees_with_transformers():
    torch = pytest.importorskip("torch")
    from safetensors.torch import load_file

    from scenebrush.pretrained.transformer import layer_outputs

    reference, weights = networks.DINO.read().cpu(), load_file(networks.DINO.fetch() / "model.safetensors")
    pixels = torch.randn(1, 3, 70, 98, generator=torch.Generator().manual_seed(0))
    states = reference(pixels, output_hidden_states=True).hidden_states
    expected = torch.cat([reference.layernorm(states[layer][0, 1:]) for layer in (3, 12)], dim=1)
    assert torch.allclose(layer_outputs(weights, pixels, (3, 12)), expected, atol=1e-3)


@pytest.mark.extra
def test_the_pretrained_starter_still_labels_the_photos_it_was_trained_on():
    """Fails if the features change their meaning under models that users have stored."""
    pytest.importorskip("transformers")
    samples = Dataset.open(SAMPLES)
    assert scenebrush.evaluate(Model.load(PRETRAINED_STARTER), samples).confusion.mean_iou > 0.85


@pytest.mark.extra
@pytest.mark.data
def test_three_photos_teach_what_a_cow_is(data):
    pytest.importorskip("transformers")
    dataset = Dataset.open(data / "msrc21/train")
    cow = dataset.classes.id_of("cow")
    cows = [photo for photo in dataset.photos if (dataset.read_mask(photo) == cow).mean() > 0.1]
    model = train(replace(dataset, photos=tuple(cows[:3])), "quick", features="pretrained")
    labels, truths = zip(
        *((model.label(read_image(one)), dataset.read_mask(one)) for one in cows[-4:]), strict=True
    )
    right = np.concatenate(
        [
            (own == cow)[truth != 255] == (truth == cow)[truth != 255]
            for own, truth in zip(labels, truths, strict=True)
        ]
    )
    assert right.mean() > 0.93
