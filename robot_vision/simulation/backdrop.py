"""Distant scenery: sky, hills, woods and fields."""

import cv2
import numpy as np

WIDTH_PX, HEIGHT_PX = 900, 720


def _noise(rng: np.random.Generator, coarse_px: float, fine_px: float, rough: float, flat: float = 1.0) -> np.ndarray:
    """Fractal noise of unit spread; `flat` stretches it sideways."""
    total: np.ndarray = np.zeros((2, 2), np.float32)
    size_px, amplitude = coarse_px, 1.0
    while size_px >= fine_px:
        shape = (int(WIDTH_PX / size_px / flat) + 2, int(HEIGHT_PX / size_px) + 2)
        total = np.asarray(cv2.resize(total, shape, interpolation=cv2.INTER_CUBIC), np.float32)
        total += amplitude * rng.standard_normal(total.shape, np.float32)
        size_px, amplitude = size_px / 2, amplitude * rough
    return cv2.resize(total / total.std(), (WIDTH_PX, HEIGHT_PX), interpolation=cv2.INTER_CUBIC)


def _blend(under: np.ndarray, over: np.ndarray, share: np.ndarray) -> np.ndarray:
    share = np.clip(share, 0, 1).astype(np.float32)
    return cv2.blendLinear(under, over, 1 - share, share)


def _tinted(brightness: np.ndarray, colour: np.ndarray) -> np.ndarray:
    return cv2.transform(brightness.astype(np.float32), np.asarray(colour, np.float32)[:, None])


def landscape(rng: np.random.Generator) -> np.ndarray:
    u = rng.uniform
    rows = np.repeat(np.arange(HEIGHT_PX, dtype=np.float32)[:, None] - HEIGHT_PX / 2, WIDTH_PX, axis=1)
    clouds, cover = _noise(rng, u(60, 250), 4, u(0.45, 0.65), u(1.5, 3)), u(-1.2, 3)
    sky = _tinted(1 + rows / u(1200, 5000), np.array([235, u(160, 205), u(120, 170)]))
    cloud = _tinted(1 - u(0.01, 0.09) * clouds, np.full(3, u(140, 250)))
    picture = _blend(sky, cloud, (clouds + cover) * u(0.8, 3))
    leaves = _noise(rng, u(5, 28), u(1.2, 2.5), u(0.6, 1.1))
    patches = _noise(rng, 120, 20, 0.6, 3)
    skyline_px, haze = rng.normal(-25, 65), u(0.1, 0.6)
    for layer in range(3):
        ridge = _noise(rng, 300, 12, 0.45)[0] * u(2, 40) + skyline_px
        if layer == 2 and rng.random() < 0.5:
            crops = np.floor(patches * u(0.8, 2)) % 3
            colour = np.array([u(30, 80), u(70, 150), u(50, 150)])
            land, edge = _tinted(0.7 + 0.22 * crops + 0.04 * leaves, colour), rows - ridge * 0.3 - 0.7 * skyline_px
        else:
            green = np.array([u(0.5, 0.8), 1, u(0.6, 0.95)]) * u(35, 125)
            texture = np.exp(leaves * u(0.05, 0.2 + 0.12 * layer) + 0.12 * patches)
            land, edge = _tinted(texture * (1 - haze), green), rows - ridge + leaves * u(0, 2 + 3 * layer)
            land = land + np.array([190 * haze, 175 * haze, 160 * haze], np.float32)
        picture = _blend(picture, land, edge * 0.7)
        skyline_px, haze = skyline_px + u(15, 90), haze * 0.4
    return cv2.convertScaleAbs(picture)


def from_photo(rng: np.random.Generator, photo: np.ndarray) -> np.ndarray:
    """A photo as scenery, mirrored at its borders so that it need not be enlarged much."""
    zoom = max(rng.uniform(0.6, 1.6), 400 / min(photo.shape[:2]))
    middle = np.array(photo.shape[1::-1]) * rng.uniform(0.25, 0.75, 2)
    matrix = cv2.getRotationMatrix2D(tuple(middle), rng.normal(0, 12), zoom)
    matrix[:, 2] += (WIDTH_PX / 2, HEIGHT_PX / 2) - middle
    return cv2.warpAffine(photo, matrix, (WIDTH_PX, HEIGHT_PX), borderMode=cv2.BORDER_REFLECT)
