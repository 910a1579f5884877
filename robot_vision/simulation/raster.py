"""Ray casting of solids over a backdrop, in linear light. Camera axes: x right, y down, z forward."""

import math

import numpy as np
from numba import njit

from robot_vision.simulation.shapes import COLOUR, CONE, GLOSS, KIND, PATTERN, RIBBED, SPHERE, STRANDED, A, B, C

SAMPLES = 2  # a side, in each pixel
NEAR_MM = 60.0
# Entries of the light vector: three directions, three colours, then the strands' look.
SUN, UP, ALONG, SUN_COLOUR, SKY_COLOUR, GROUND_COLOUR = 0, 3, 6, 9, 12, 15
STRANDS, STRAND_PITCH_MM, GROOVE, POSITION_MM, MOTTLE, GLINT, NOTCH = range(18, 25)


@njit(cache=True, fastmath=True, inline="always")
def _vector(row: np.ndarray, start: int) -> tuple[float, float, float]:
    return row[start], row[start + 1], row[start + 2]


@njit(cache=True, fastmath=True, inline="always")
def _dot(a: tuple, b: tuple) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True, fastmath=True, inline="always")
def _plus(a: tuple, b: tuple, times: float) -> tuple[float, float, float]:
    return a[0] + b[0] * times, a[1] + b[1] * times, a[2] + b[2] * times


@njit(cache=True, fastmath=True, inline="always")
def _cross(a: tuple, b: tuple) -> tuple[float, float, float]:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit(cache=True, fastmath=True, inline="always")
def _unit(a: tuple) -> tuple[float, float, float]:
    return _plus((0.0, 0.0, 0.0), a, 1 / math.sqrt(_dot(a, a) + 1e-18))


@njit(cache=True, fastmath=True)
def _footprint(point: tuple, radius: float, axis: tuple, focal: float) -> tuple[float, float, float, float]:
    """Centre and half sizes, in samples from the principal point, of a circle round `axis`."""
    deep = radius * math.sqrt(max(0.0, 1 - axis[2] ** 2))
    x, y, zoom = point[0] / point[2], point[1] / point[2], focal / max(point[2] - deep, 10.0)
    half_x = (radius * math.sqrt(max(0.0, 1 - axis[0] ** 2)) + abs(x) * deep) * zoom + 1
    half_y = (radius * math.sqrt(max(0.0, 1 - axis[1] ** 2)) + abs(y) * deep) * zoom + 1
    return x * focal, y * focal, half_x, half_y


@njit(cache=True, fastmath=True, error_model="numpy")
def _cast_round(solid: np.ndarray, mark: int, optics: tuple, depth: np.ndarray, owner: np.ndarray) -> None:
    focal, centre_x, centre_y = optics
    a, b, radius_a, radius_b = _vector(solid, A), _vector(solid, B), solid[C], solid[C + 1]
    if max(a[2], b[2]) <= NEAR_MM:
        return
    span = _plus(b, a, -1.0)
    length, axis, sphere = math.sqrt(_dot(span, span)), _unit(span), solid[KIND] == SPHERE
    start = a if a[2] >= NEAR_MM else _plus(a, span, (NEAR_MM - a[2]) / span[2])
    end = b if b[2] >= NEAR_MM else _plus(a, span, (NEAR_MM - a[2]) / span[2])
    x0, y0, half_x0, half_y0 = _footprint(start, max(radius_a, radius_b), axis, focal)
    x1, y1, half_x1, half_y1 = _footprint(end, max(radius_a, radius_b), axis, focal)
    half_x, half_y = max(half_x0, half_x1), max(half_y0, half_y1)
    slope = 0.0 if sphere else (radius_b - radius_a) / length
    stretch, a_along, a_square = 1 + slope * slope, _dot(a, axis), _dot(a, a)
    constant = a_square - stretch * a_along**2 + 2 * radius_a * slope * a_along - radius_a**2
    top, bottom = min(y0, y1) - half_y + centre_y, max(y0, y1) + half_y + centre_y
    for row in range(max(0, int(top)), min(depth.shape[0], int(bottom) + 1)):
        y, first, last = row - centre_y, 0.0, 1.0
        if abs(y1 - y0) > 1:
            first = min(1.0, max(0.0, (y - half_y - y0) / (y1 - y0)))
            last = min(1.0, max(0.0, (y + half_y - y0) / (y1 - y0)))
        from_x, to_x = x0 + first * (x1 - x0) + centre_x, x0 + last * (x1 - x0) + centre_x
        left, right = min(from_x, to_x) - half_x, max(from_x, to_x) + half_x
        for column in range(max(0, int(left)), min(depth.shape[1], int(right) + 1)):
            ray = ((column - centre_x) / focal, y / focal, 1.0)
            along, toward, square = _dot(ray, axis), _dot(ray, a), _dot(ray, ray)
            quadratic = square - stretch * along * along
            linear = -toward + (stretch * a_along - radius_a * slope) * along
            root = linear * linear - quadratic * constant
            if root < 0:
                continue
            t, face = (-linear - math.sqrt(root)) / quadratic, mark
            if not sphere and not 0 <= t * along - a_along <= length:
                cap, cap_radius = (a, radius_a) if along > 0 else (b, radius_b)
                t, face = _dot(cap, axis) / along, mark + 1
                off = _plus(cap, ray, -t)
                if not _dot(off, off) <= cap_radius**2:
                    continue
            if t > NEAR_MM and (owner[row, column] == 0 or t < depth[row, column]):
                depth[row, column], owner[row, column] = t, face


@njit(cache=True, fastmath=True, error_model="numpy")
def _cast_triangle(solid: np.ndarray, mark: int, optics: tuple, depth: np.ndarray, owner: np.ndarray) -> None:
    focal, centre_x, centre_y = optics
    a, b, c = _vector(solid, A), _vector(solid, B), _vector(solid, C)
    if min(a[2], b[2], c[2]) < NEAR_MM:
        return
    xs, ys = (a[0] / a[2], b[0] / b[2], c[0] / c[2]), (a[1] / a[2], b[1] / b[2], c[1] / c[2])
    side_a, side_b, side_c = _cross(b, c), _cross(c, a), _cross(a, b)
    volume = _dot(a, side_a)
    left, right = max(0, int(min(xs) * focal + centre_x)), min(depth.shape[1], int(max(xs) * focal + centre_x) + 1)
    top, bottom = max(0, int(min(ys) * focal + centre_y)), min(depth.shape[0], int(max(ys) * focal + centre_y) + 1)
    for row in range(top, bottom):
        for column in range(left, right):
            ray = ((column - centre_x) / focal, (row - centre_y) / focal, 1.0)
            u, v, w = _dot(ray, side_a), _dot(ray, side_b), _dot(ray, side_c)
            if u * volume > 0 and v * volume > 0 and w * volume > 0:
                t = volume / (u + v + w)
                if owner[row, column] == 0 or t < depth[row, column]:
                    depth[row, column], owner[row, column] = t, mark


@njit(cache=True, fastmath=True, error_model="numpy")
def _shade(solid: np.ndarray, cap: bool, ray: tuple, t: float, focal: float, light: np.ndarray) -> tuple:
    """Light leaving the surface, and the share of the backdrop that shows at its rim."""
    a, point, view = _vector(solid, A), _plus((0.0, 0.0, 0.0), ray, t), _unit(ray)
    span, off, up = _plus(_vector(solid, B), a, -1.0), _plus(point, a, -1.0), _vector(light, UP)
    along_mm, tone = _dot(point, _vector(light, ALONG)) + light[POSITION_MM], 1.0
    see_through = 0.0
    if solid[KIND] == SPHERE:
        normal = _unit(off)
    elif solid[KIND] == CONE:
        axis = _unit(span)
        radial = _plus(off, axis, -_dot(off, axis))
        slope = (solid[C + 1] - solid[C]) / math.sqrt(_dot(span, span))
        normal = axis if cap else _unit(_plus(_unit(radial), axis, -slope))
        if solid[PATTERN] == RIBBED and cap:
            wave = math.sin(math.sqrt(_dot(radial, radial)) * 0.24)
            normal, tone = _unit(_plus(normal, _unit(radial), 0.7 * wave)), 0.75 + 0.25 * wave
        elif solid[PATTERN] == STRANDED and not cap:
            around = _cross(axis, normal)
            phase = light[STRANDS] * math.atan2(_dot(normal, up), _dot(around, up))
            phase += 2 * math.pi * along_mm / light[STRAND_PITCH_MM]
            # Strands fade where one pixel covers more wire than lies between two of them.
            grazing = abs(_dot(normal, view)) + 1e-6
            covered = t / (focal * (grazing + 0.05) * light[STRAND_PITCH_MM])
            groove, crest = light[GROOVE] / (1 + 4 * covered**2), 0.5 + 0.5 * math.cos(phase)
            tone = 1 + 2 * groove * (crest ** light[GLINT] - 0.5 / math.sqrt(light[GLINT]))
            # On one side the line of sight runs along the grooves, and the outline is notched. Both rims mirror.
            aside = _dot(around, view)
            rim = abs(aside) / math.hypot(aside, grazing)
            notch = light[NOTCH] * (1 - crest) * (1 if aside * light[STRANDS] > 0 else 0.25)
            see_through = 1.0 if rim > 1 - notch else 0.4 * solid[GLOSS] * rim**12
            normal = _unit(_plus(normal, around, groove * math.sin(phase)))
    else:
        normal = _unit(_cross(span, _plus(_vector(solid, C), a, -1.0)))
    facing = _dot(normal, view)
    if facing > 0:
        normal, facing = _plus(normal, normal, -2.0), -facing
    stain = math.sin(along_mm * 0.011 + 2 * math.sin(along_mm * 0.0043)) * math.sin(0.05 * off[0] + 0.03 * off[1] + 1)
    tone *= 1 + light[MOTTLE] * stain
    mirrored, gloss = _plus(view, normal, -2 * facing), solid[GLOSS]
    sky = 0.5 + 0.5 * _dot(normal, up)
    sky += gloss * 0.7 * (min(1.0, max(0.0, 0.5 + 2.5 * _dot(mirrored, up))) - sky)
    sun = max(0.0, _dot(normal, _vector(light, SUN))) + 2 * gloss * max(0.0, _dot(mirrored, _vector(light, SUN))) ** 8
    tone *= 1 - see_through
    lit = _plus((0.0, 0.0, 0.0), _vector(light, GROUND_COLOUR), 1 - sky)
    lit = _plus(_plus(lit, _vector(light, SKY_COLOUR), sky), _vector(light, SUN_COLOUR), sun)
    blue, green, red = _vector(solid, COLOUR)
    return lit[0] * blue * tone, lit[1] * green * tone, lit[2] * red * tone, see_through


@njit(cache=True, fastmath=True, nogil=True)
def draw_solids(picture: np.ndarray, solids: np.ndarray, lens: tuple, light: np.ndarray, depth: np.ndarray) -> None:
    """Draw into a linear float picture. `lens` is focal length and principal point; `depth` is scratch space."""
    optics = (lens[0] * SAMPLES, (lens[1] + 0.5) * SAMPLES - 0.5, (lens[2] + 0.5) * SAMPLES - 0.5)
    owner = np.zeros(depth.shape, np.uint16)
    for index in range(len(solids)):
        if solids[index, KIND] <= SPHERE:
            _cast_round(solids[index], 2 * index + 2, optics, depth, owner)
        else:
            _cast_triangle(solids[index], 2 * index + 2, optics, depth, owner)
    pairs = owner.view(np.uint32)
    for y in range(picture.shape[0]):
        for x in range(picture.shape[1]):
            if pairs[2 * y, x] == 0 and pairs[2 * y + 1, x] == 0:
                continue
            total, behind, shaded, colour = (0.0, 0.0, 0.0), 0.0, 0, (0.0, 0.0, 0.0, 0.0)
            for row in range(SAMPLES * y, SAMPLES * (y + 1)):
                for column in range(SAMPLES * x, SAMPLES * (x + 1)):
                    face = int(owner[row, column])
                    if face == 0:
                        behind += 1
                        continue
                    if face != shaded:  # each surface is shaded once a pixel
                        ray = ((column - optics[1]) / optics[0], (row - optics[2]) / optics[0], 1.0)
                        solid, t = solids[face // 2 - 1], float(depth[row, column])
                        shaded, colour = face, _shade(solid, face % 2 == 1, ray, t, lens[0], light)
                    total, behind = _plus(total, colour, 1.0), behind + colour[3]
            for channel in range(3):
                picture[y, x, channel] = (total[channel] + behind * picture[y, x, channel]) / SAMPLES**2


@njit(cache=True, fastmath=True, nogil=True)
def draw_bars(picture: np.ndarray, bars: np.ndarray) -> None:
    """Draw distant steel: rows of x0, y0, x1, y1, width and grey. Bars thinner than a pixel come out faint."""
    for x0, y0, x1, y1, width, grey in bars:
        length = math.hypot(x1 - x0, y1 - y0) + 1e-6
        ux, uy, reach = (x1 - x0) / length, (y1 - y0) / length, width / 2 + 1
        for y in range(max(0, int(min(y0, y1) - reach)), min(picture.shape[0], int(max(y0, y1) + reach) + 1)):
            left, right = min(x0, x1) - reach, max(x0, x1) + reach
            if abs(uy) > 1e-3:
                middle = x0 + (y - y0) * ux / uy
                left, right = max(left, middle - reach / abs(uy)), min(right, middle + reach / abs(uy))
            for x in range(max(0, int(left)), min(picture.shape[1], int(right) + 1)):
                across, along = (x - x0) * uy - (y - y0) * ux, (x - x0) * ux + (y - y0) * uy
                cover = min(1.0, width, width / 2 + 0.5 - abs(across))
                if cover > 0 and -0.5 <= along <= length + 0.5:
                    tone = min(255.0, grey * (1.25 if across > 0.15 * width else 0.9))  # the two flanges of an angle
                    for channel in range(3):
                        picture[y, x, channel] = np.uint8(picture[y, x, channel] * (1 - cover) + tone * cover)
