"""Red and orange regions, by saliency in the a* (green to red) channel of Lab."""

from collections.abc import Sequence

import cv2
import numpy as np

from robot_vision.features.patch import colour_patch

SEARCH_SIDE_PX = 800
_BLUR_SHARES = (1 / 32, 1 / 8, 1 / 2)  # of the picture's longer side
_LEAST_CONTRAST = 5  # in a*: two-means splits anything, even the noise of a grey wall
_LEAST_AREA_PX = 12
_MOST_REGIONS = 300
_THUMBNAIL_PX = 24  # the box takes the middle 16
_BALL_REDNESS = (8, 24)  # in a*: a backlit ball barely reaches the first; past the second, shading would split it
_ROUND = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 3))


def redness(pixels: np.ndarray) -> np.ndarray:
    """a* of a BGR picture: 0 for grey, about 70 for a sunlit marker ball."""
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2Lab)[..., 1].astype(np.float32) - 128


def saliency(red: np.ndarray) -> np.ndarray:
    """How much redder each pixel is than its surroundings, averaged over three sizes of surroundings."""
    size = red.shape[::-1]
    small = cv2.resize(red, [max(1, side * 64 // max(size)) for side in size], interpolation=cv2.INTER_AREA)
    blurs = (cv2.resize(cv2.GaussianBlur(small, (0, 0), 64 * share), size) for share in _BLUR_SHARES)
    return np.mean([np.maximum(red - blur, 0) for blur in blurs], axis=0)


def upper_cluster(values: np.ndarray) -> np.ndarray:
    """The mask of the higher of two k-means clusters, for values of 0 to 255; empty where they hardly differ."""
    levels = values.astype(np.uint8)
    # On one axis, Otsu's threshold is the exact optimum that k-means' rounds approach.
    _, mask = cv2.threshold(levels, 0, 255, cv2.THRESH_OTSU)
    apart = cv2.mean(levels, mask)[0] - cv2.mean(levels, 255 - mask)[0]
    return mask if apart >= _LEAST_CONTRAST and not mask.all() else np.zeros_like(mask)


def salient_mask(pixels: np.ndarray) -> np.ndarray:
    """The red regions of a BGR picture, at no more than SEARCH_SIDE_PX."""
    mask = upper_cluster(saliency(redness(colour_patch(pixels, longest_side_px=SEARCH_SIDE_PX))))
    return cv2.morphologyEx(cv2.morphologyEx(mask, cv2.MORPH_OPEN, _ROUND), cv2.MORPH_CLOSE, _ROUND)


def region_boxes(mask: np.ndarray, picture_shape: tuple[int, ...]) -> np.ndarray:
    """Boxes (x0, y0, x1, y1) in whole pixels of the picture, round a mask's regions, largest first."""
    regions = cv2.connectedComponentsWithStats(mask)[2][1:].astype(np.int64)
    regions = regions[np.argsort(-regions[:, 4], kind="stable")[:_MOST_REGIONS]]
    regions = regions[regions[:, 4] >= _LEAST_AREA_PX]
    corners = np.stack([regions[:, :2], regions[:, :2] + regions[:, 2:4]], axis=1)
    return (corners * picture_shape[1::-1] // mask.shape[::-1]).reshape(-1, 4)


def salient_boxes(pixels: np.ndarray) -> np.ndarray:
    return region_boxes(salient_mask(pixels), pixels.shape)


def ball_colour_share(pixels_bgr: np.ndarray, box: Sequence[float]) -> float:
    """The share of a box that one red or orange region fills, if it stands out from what is round the box.

    A ball gives about 0.75. Grey frames give 0, and so does a view that is red all over, such as a sunset.
    """
    x0, y0, x1, y1 = box
    if pixels_bgr.ndim != 3 or not (x1 > x0 and y1 > y0):
        return 0.0
    margin = _THUMBNAIL_PX // 6
    step_x, step_y = (x1 - x0) / (4 * margin), (y1 - y0) / (4 * margin)
    to_picture = np.array([[step_x, 0, x0 - (margin - 0.5) * step_x], [0, step_y, y0 - (margin - 0.5) * step_y]])
    size = (_THUMBNAIL_PX, _THUMBNAIL_PX)
    red = redness(
        cv2.warpAffine(pixels_bgr, to_picture, size, flags=cv2.WARP_INVERSE_MAP, borderMode=cv2.BORDER_REPLICATE)
    )
    least, most = _BALL_REDNESS
    mask = upper_cluster(np.minimum(np.maximum(red, 0), most))
    if cv2.mean(red, mask)[0] < least:
        return 0.0
    mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _ROUND)  # the wire cuts a ball in two
    _, regions = cv2.connectedComponents(mask)
    inside = regions[margin:-margin, margin:-margin]
    region = 1 + np.bincount(inside.ravel(), minlength=2)[1:].argmax()
    filled = np.count_nonzero(inside == region)
    # A red field or roof behind a fitting runs on past the box, and a ball does not.
    spilt = np.count_nonzero(regions == region) - filled
    return max(0, int(filled - spilt)) / inside.size
