"""The colour and texture figures of docs/published.md.

Run as `python -m robot_vision.training.surface_trials DATA [TRIAL...]`.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from time import process_time

import cv2
import numpy as np
from sklearn.metrics import balanced_accuracy_score
from sklearn.model_selection import GridSearchCV, GroupKFold, PredefinedSplit, StratifiedGroupKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from robot_vision.bench.truth import read_truth
from robot_vision.features.colour import ball_colour_share, salient_boxes
from robot_vision.frames.images import find_images, read_image
from robot_vision.models.classifier import describer
from robot_vision.perception.scan_boxes import best_overlap
from robot_vision.training.crops import CropRecipe, Examples
from robot_vision.training.cutouts import map_cutouts
from robot_vision.training.datasets import Dataset, LabelledBox, Picture, open_dataset
from robot_vision.training.groups import group_sources
from robot_vision.training.job import Job
from robot_vision.training.lssvm import LSSVC
from robot_vision.training.surface_recipes import EMD_SVM, SURFACE, WAVELET_SVM, region_cutouts


def _answers(
    recipe: CropRecipe, known: np.ndarray, labels: np.ndarray, groups: np.ndarray | None, new: np.ndarray
) -> np.ndarray:
    svm = recipe.fit(known, labels, groups).svm
    return svm.probabilities(svm.scores(new)).argmax(axis=1)


def brodatz(data: Path) -> Iterator[str]:
    """Each texture is a class of 16 tiles: 8 to train and 8 to test."""
    textures = [read_image(path) for path in find_images(data / "brodatz")]
    tiles = [tile for texture in textures for row in np.vsplit(texture, 4) for tile in np.hsplit(row, 4)]
    numbers = np.arange(len(tiles)).reshape(-1, 16)
    orders = [np.random.default_rng(seed).permuted(numbers, axis=1) for seed in (11, 12, 13)] + [numbers]
    for recipe in (EMD_SVM, WAVELET_SVM, SURFACE):
        describe = describer(recipe.features, recipe.parameters)
        describe(tiles[0])  # may compile
        start_s = process_time()
        features = np.array([describe(tile) for tile in tiles])
        described_s, shares = process_time(), []
        for order in orders:
            train, test = order[:, :8].ravel(), order[:, 8:].ravel()
            shares.append(np.mean(_answers(recipe, features[train], train // 16, None, features[test]) == test // 16))
        yield (
            f"{recipe.features}: random tiles {np.mean(shares[:3]):.1%} "
            f"({min(shares[:3]):.1%} to {max(shares[:3]):.1%}), "
            f"top half to bottom half {shares[3]:.1%}; features {described_s - start_s:.1f} s, "
            f"search, fit and test {(process_time() - described_s) / len(orders):.1f} s"
        )


def rust(data: Path) -> Iterator[str]:
    """Five folds, drawn six times. Near-duplicates share a fold."""
    for recipe in (EMD_SVM, WAVELET_SVM, SURFACE):
        general, fittings = (_examples(recipe, data / "rust" / name) for name in ("general", "fittings"))
        rows, rusty = general.features, general.labels == "rust"
        groups = group_sources(general.sources, general.fingerprints)
        right = [
            _answers(recipe, rows[train], rusty[train], groups[train], rows[test]) == rusty[test]
            for seed in range(20, 26)
            for train, test in StratifiedGroupKFold(5, shuffle=True, random_state=seed).split(rows, rusty, groups)
        ]
        new, truth = fittings.features, fittings.labels == "rust"
        carried = _answers(recipe, rows, rusty, groups, new)
        # One of each class is left out at a time. One alone would always belong to the smaller class.
        pairs = PredefinedSplit(np.where(truth, np.cumsum(truth), np.cumsum(~truth))).split()
        alone = sum(sum(_answers(recipe, new[rest], truth[rest], None, new[two]) == truth[two]) for rest, two in pairs)
        yield (
            f"{recipe.features}: general {np.concatenate(right).mean():.1%}; of {len(new)} fittings, taught by general "
            f"{sum(carried == truth)} ({sum(carried[truth])} of the rusty), by the other fittings {alone}"
        )


def _examples(recipe: CropRecipe, folder: Path) -> Examples:
    describe = describer(recipe.features, recipe.parameters)
    return Examples.of(map_cutouts(lambda pixels, _: describe(pixels), open_dataset(folder)))


def fruit(data: Path) -> Iterator[str]:
    yield from _compare_machines(open_dataset(data / "fruit"), ("ripe", "half_ripe"))


def balls(data: Path) -> Iterator[str]:
    """Blocks of 200 mm of range are left out in turn."""
    pictures = []
    for label in ("marker_ball", "damper", "suspension_clamp"):
        folder, shares = data / "robot_view" / label, []
        for frame, truth in read_truth(folder / "truth.csv").items():
            assert truth.box and truth.range_mm
            path, box, block = folder / f"{frame:03d}.jpg", truth.box, min(truth.range_mm, 999) // 200
            pictures.append(Picture(path, boxes=(LabelledBox(label, box),), run=str(block)))
            shares.append(ball_colour_share(read_image(path), box))
        yield f"{label}: red fills 0.45 of the box or more in {sum(np.array(shares) >= 0.45)} of {len(shares)} frames"
    yield from _compare_machines(Dataset(data, "truth tables", tuple(pictures)), ("marker_ball",))


def _compare_machines(dataset: Dataset, wanted: tuple[str, ...]) -> Iterator[str]:
    found = [
        best_overlap(np.array([box.box]), regions)[0] >= 0.3
        for picture in dataset.pictures
        for regions in [salient_boxes(read_image(picture.path))]
        for box in picture.boxes
        if box.label in wanted
    ]
    yield f"saliency finds {sum(found)} of {len(found)}"
    cutouts = list(region_cutouts(Job(dataset, "")))
    rows, truth = np.array([row.result for row in cutouts]), np.array([row.label in wanted for row in cutouts])
    groups = [row.picture.run or row.picture.path.name for row in cutouts]
    grid = {"C": [0.3, 3, 30], "gamma": [0.03, 0.3]}
    for name, machine in (("LS-SVM", LSSVC), ("SVM", SVC)):
        paper, tuned = (
            machine(C=0.3682, gamma=1 / 150.385),
            make_pipeline(StandardScaler(), GridSearchCV(machine(), grid, cv=3)),
        )
        for setting, estimator in (("the paper's setting", paper), ("tuned", tuned)):
            said = cross_val_predict(estimator, rows, truth, groups=groups, cv=GroupKFold(min(5, len(set(groups)))))
            balanced = balanced_accuracy_score(truth, said)
            yield f"{name}, {setting}: {np.mean(said == truth):.1%}, balanced {balanced:.1%}"
        best = tuned.fit(rows, truth)[-1].best_estimator_
        scaled = tuned[0].transform(rows)
        start_s = process_time()
        best.fit(scaled, truth)
        fitted_s = process_time()
        best.predict(scaled)
        yield (
            f"{name} on {len(rows)} regions, {truth.sum()} wanted: fit {1000 * (fitted_s - start_s):.0f} ms, "
            f"answer {1000 * (process_time() - fitted_s):.0f} ms"
        )


if __name__ == "__main__":
    trials = {trial.__name__: trial for trial in (brodatz, rust, fruit, balls)}
    cv2.setNumThreads(1)
    with threadpool_limits(1):
        for name in sys.argv[2:] or trials:
            for line in trials[name](Path(sys.argv[1])):
                print(f"{name}: {line}", flush=True)
