"""The comparisons of the TextonBoost paper, with the `paper` preset on MSRC-21."""

from dataclasses import replace

import cv2
import numpy as np

from harness import data_folder, judge, pairs, scores, table
from scenebrush import UNLABELLED, Dataset, Model, train
from scenebrush.boosting.trees import Trees
from scenebrush.crf.inference import CrfWeights
from scenebrush.training.presets import PAPER

NO_CRF = CrfWeights(0, 0, 0, 0)


def region_accuracy(model: Model, dataset: Dataset) -> float:
    """The share of the truth's connected regions in which the commonest label is right."""
    right = []
    for image, truth in pairs(dataset):
        labels = model.label(image)
        for label in np.unique(truth[truth != UNLABELLED]):
            count, regions = cv2.connectedComponents((truth == label).view(np.uint8))
            right += [np.bincount(labels[regions == region]).argmax() == label for region in range(1, count)]
    return float(np.mean(right))


def first_rounds(model: Model, rounds: int) -> Model:
    trees = model.trees
    return replace(
        model, trees=Trees(trees.filters[:rounds], trees.thresholds[:rounds], trees.leaves[:rounds])
    )


def main() -> None:
    data = data_folder(__doc__)
    training, test = Dataset.open(data / "msrc21/train"), Dataset.open(data / "msrc21/test")
    model = train(training, PAPER)

    def score(model: Model, crf: CrfWeights = NO_CRF) -> str:
        return scores(judge(replace(model, crf=crf).label, test)[0])

    title = "Global / class average / mIoU"
    potentials = {
        "texture-layout alone": NO_CRF,
        "+ location": replace(NO_CRF, location=model.crf.location),
        "+ edges": replace(model.crf, colour=0),
        "+ colour": model.crf,
    }
    table(["Potentials", title], ([name, score(model, crf)] for name, crf in potentials.items()))
    short = replace(PAPER, rounds=1000, pools=4)
    table(
        ["Textons, 1,000 rounds, no CRF", title],
        (
            [name, score(train(training, replace(short, channels=(name,))))]
            for name in ("bank", "chroma", "luminance")
        ),
    )
    table(
        ["Rounds, no CRF", title], ([n, score(first_rounds(model, n))] for n in (30, 250, 1000, 2000, 5000))
    )
    print(f"\nRegion accuracy: {100 * region_accuracy(model, test):.1f}")


if __name__ == "__main__":
    main()
