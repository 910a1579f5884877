"""Which pictures are too alike to test one on what the other taught."""

import re
from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components

from robot_vision.features.grey import to_grey
from robot_vision.training.datasets import Picture

FINGERPRINTS = "fingerprints"  # the array by which `evaluate` knows a part's training pictures
FINGERPRINT_BITS = 256
_MOST_DIFFERING_BITS = 40  # unrelated pictures differ in about half of the bits
_BATCH = 512
# IMG_0412-3 and run7_frame0031 are pieces of IMG_0412 and run7; img-3 is not a piece of anything.
_PIECE = re.compile(r"(.*\d.*?)[-_. ]+[a-z]*[-_ ]?\d+", re.IGNORECASE)


def fingerprint(pixels: np.ndarray) -> np.ndarray:
    """The signs of the lowest frequencies, which survive resizing, recompression, noise and a change of exposure."""
    thumbnail = cv2.resize(to_grey(pixels), (32, 32), interpolation=cv2.INTER_AREA)
    return np.packbits(cv2.dct(thumbnail.astype(np.float32))[:16, :16] > 0.01)


def near_duplicates(fingerprints: np.ndarray, among: np.ndarray) -> np.ndarray:
    """For each fingerprint, whether one like it is among the others."""
    return np.concatenate([alike.any(axis=1) for alike in _alike(fingerprints, among)])


def group_pictures(pictures: Sequence[Picture], fingerprints: np.ndarray) -> np.ndarray:
    """A group number for each picture: the same for one run, for pieces of one source and for near-duplicates."""
    return group_sources(number_sources(pictures), fingerprints)


def number_sources(pictures: Iterable[Picture]) -> np.ndarray:
    numbers: dict[object, int] = {}
    return np.array([numbers.setdefault(_source(picture), len(numbers)) for picture in pictures])


def group_sources(sources: np.ndarray, fingerprints: np.ndarray) -> np.ndarray:
    """Join the sources that have near-duplicate pictures."""
    distinct, first, kinds = np.unique(fingerprints, axis=0, return_index=True, return_inverse=True)
    # Linking each picture to its first and last twin keeps the links few when thousands of frames are alike.
    twins = np.hstack(
        [[alike.argmax(axis=1), -1 - alike[:, ::-1].argmax(axis=1)] for alike in _alike(distinct, distinct)]
    )
    others = sources[first[twins[:, kinds.ravel()]]].ravel()
    links = coo_matrix((np.ones(len(others)), (np.tile(sources, 2), others)), (sources.max() + 1,) * 2)
    return connected_components(links, directed=False)[1][sources]


def splittable(
    groups: np.ndarray, labels: np.ndarray, is_extra: np.ndarray | None = None
) -> tuple[np.ndarray, list[int]]:
    """Cut each class that lies nearly all in one group into five stretches, and say which classes those were.

    An extra row stays with the row before it.
    """
    groups, lumped = groups.copy(), []
    for label in np.unique(labels):
        mine = labels == label
        if np.bincount(groups[mine]).max() > 0.8 * mine.sum():
            rank = np.arange(mine.sum()) if is_extra is None else np.cumsum(~is_extra[mine])
            groups[mine] = groups.max() + 1 + (rank - rank[0]) * 5 // (rank[-1] - rank[0] + 1)
            lumped.append(int(label))
    return groups, lumped


def _source(picture: Picture) -> object:
    piece = _PIECE.fullmatch(picture.path.stem)
    return picture.run or (piece[1] if piece else picture.path.stem)


def _alike(fingerprints: np.ndarray, among: np.ndarray) -> Iterator[np.ndarray]:
    ours, theirs = (np.unpackbits(bits, axis=1).astype(np.float32) * 2 - 1 for bits in (fingerprints, among))
    for start in range(0, len(ours), _BATCH):
        yield ours[start : start + _BATCH] @ theirs.T >= FINGERPRINT_BITS - 2 * _MOST_DIFFERING_BITS
