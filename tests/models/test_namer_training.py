import joblib
import numpy as np

from robot_vision.models.model_file import Model, load_model, save_model
from robot_vision.models.namer import Namer
from robot_vision.training import namer
from robot_vision.training.reduced_svm import Samples, Size, calibrated, fit_reduced_svm


def rings(rng, count):
    """Inside or outside a circle, which no linear machine can tell, and the radius to regress."""
    points = rng.uniform(0, 2, (count, 6)).astype(np.float32)
    radius = np.hypot(points[:, 0] - 1, points[:, 1] - 1)
    return Samples.of(points, radius > 0.8, radius[:, None])


def test_a_reduced_svm_learns_a_curved_boundary_and_doubts_what_it_has_never_seen():
    rng = np.random.default_rng(0)
    svm = fit_reduced_svm(rings(rng, 4000), 3, Size(4, 48, 120, (1.0,), dropout=0), fallback=2)
    svm, unseen = calibrated(svm, rings(rng, 500), 3), rings(rng, 500)
    scores = svm.scores(unseen.unpacked())
    assert (scores[:, :3].argmax(axis=1) == unseen.labels).mean() > 0.95
    assert abs(scores[:, 3] - unseen.values[:, 0]).mean() < 0.06
    assert svm.scores(np.full((1, 6), 50, np.float32))[0, :3].argmax() == 2


def test_the_namer_is_rebuilt_from_the_data_folder(data, tmp_path, monkeypatch):
    small = {key: Size(4, 16, 1, size.value_weights) for key, size in namer.SIZES.items()}
    for name, value in {
        "SIZES": small,
        "_BATCHES": 2,
        "_SCENES_A_BATCH": 4,
        "_RIG_COPIES": 1,
        "_WIRELESS_VIEWS": 4,
    }.items():
        monkeypatch.setattr(namer, name, value)
    with joblib.parallel_config(backend="sequential"):
        part = namer.train_bundled(data, left_out_mm=((230, 1000),))
    save_model(Model({"namer": part}), tmp_path / "model")
    rebuilt, bundled = (load_model(path).build("namer", Namer.from_part) for path in (tmp_path / "model", None))
    for key in namer.SIZES:
        assert getattr(rebuilt, key).windows == getattr(bundled, key).windows
        assert getattr(rebuilt, key).classes == getattr(bundled, key).classes
