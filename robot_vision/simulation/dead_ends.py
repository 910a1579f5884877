"""Tension clamps, bolted and compressed, with their strings and jumpers."""

from dataclasses import replace

import numpy as np

from robot_vision.simulation.hardware import ALONG, Conductor, Hardware, finish, trough
from robot_vision.simulation.insulators import add_string, string_design
from robot_vision.simulation.shapes import STRANDED, Material, Shape


def _bolted_body(rng: np.random.Generator, body: Shape, r: float, steel: Material) -> tuple[np.ndarray, float]:
    """The wire bends down through a row of U-bolts. Gives the tail's last two points, and the clevis's distance."""
    u = rng.uniform
    girth_mm, tail_mm, bend_mm, lean = r + u(7, 16), u(130, 290), u(40, 150), u(-0.5, 0.7)
    path = np.array(
        [(0, 0, 0), (0, -6, bend_mm * 0.6), (0, -45, bend_mm), (0, -45 - tail_mm, bend_mm + lean * tail_mm)]
    )
    path[3, 2] = max(path[3, 2], 0)
    body.tube(path[2:], girth_mm, steel)
    style = rng.integers(3)
    if style == 0:
        body.tube(path[:3], girth_mm, steel)
    elif style == 1:
        trough(body, np.array([(0, 0, r + 2), (bend_mm + 20, -8, r + 2)]), girth_mm - r, u(1.4, 2.3), steel)
    else:
        body.block((0, -r - 22, bend_mm / 2 + 10), (2 * girth_mm, 44, bend_mm + 20), steel)
        for x_mm in (-r - 6, r + 6):
            body.block((x_mm, -r / 2, bend_mm / 2 + 10), (10, 2.6 * r, bend_mm + 20), steel)
    wide_mm, bolt_mm, count = r + u(6, 14), u(4.5, 7.5), int(rng.integers(3, 6))
    outward = np.cross(path[3] - path[2], (1, 0, 0)) * rng.choice((-1, 1))
    outward *= (girth_mm + u(12, 30)) / np.linalg.norm(outward)
    for at in np.linspace(path[2], path[3], count + 1)[:-1] + (path[3] - path[2]) * 0.5 / count:
        body.block(at, (2 * wide_mm + u(10, 20), 16, 2 * girth_mm + 8), steel)
        for x_mm in (-wide_mm, wide_mm):
            body.bolt(at + (x_mm, 0, 0) - outward * 0.8, at + (x_mm, 0, 0) + outward, bolt_mm, steel)
    clevis_mm = bend_mm + u(80, 220)
    for x_mm in (-girth_mm * 0.7, girth_mm * 0.7):
        body.rod((x_mm * 1.3, -8, bend_mm * 0.7), (x_mm, 0, clevis_mm), u(7, 12), steel)
    return path[2:], clevis_mm


def _compression_body(rng: np.random.Generator, body: Shape, r: float, steel: Material) -> tuple[np.ndarray, float]:
    """A long sleeve, with the jumper bolted to a pad at its far end."""
    u = rng.uniform
    length_mm, girth_mm, pad_mm, lean = u(350, 750), r * u(1.4, 2), u(90, 170), u(-0.6, 0.6)
    body.turned((0, 0, 0), ALONG, [(0, r * u(1.03, 1.35)), (u(20, 110), girth_mm), (length_mm, girth_mm)], steel)
    root_mm, wide_mm = length_mm - u(20, 80), u(20, 85)
    body.block((0, -pad_mm / 2, root_mm), (wide_mm, pad_mm, 105 - wide_mm), steel)
    for y_mm in (-0.45 * pad_mm, -0.8 * pad_mm):
        body.bolt((-wide_mm / 2 - 10, y_mm, root_mm - 20), (wide_mm / 2 + u(10, 28), y_mm, root_mm - 20), 6, steel)
    tail = np.array([(0, -pad_mm, root_mm), (0, -pad_mm - u(120, 260), root_mm + lean * 200)])
    body.rod(tail[0], tail[1], girth_mm, steel)
    return tail, length_mm


def tension_clamp(rng: np.random.Generator, wire: Conductor) -> Hardware:
    u, steel, made = rng.uniform, finish(rng, wire), Hardware(roll_rad=rng.normal(0, 0.1), wire_ends_mm=40)
    build = _bolted_body if rng.random() < 0.5 else _compression_body
    tail, clevis_mm = build(rng, made.body, wire.radius_mm, steel)
    design, trim, live_mm = string_design(rng), made.trim, clevis_mm + u(120, 450)
    trim.rod((0, 0, clevis_mm - 20), (0, 0, live_mm), u(10, 16), steel)
    trim.bolt((-35, 0, clevis_mm), (42, 0, clevis_mm), 8, steel)
    heading, far_end = np.array([rng.normal(0, 0.015), rng.normal(0.02, 0.035), 1]), ALONG * live_mm
    spread_mm = u(170, 240) * (rng.random() < 0.35)
    if spread_mm:
        trim.block((0, 0, live_mm - 70), (2 * spread_mm + 50, u(14, 30), 90), steel)
    if rng.random() < 0.93:
        for x_mm in {spread_mm, -spread_mm}:
            far_end = add_string(made.string, design, np.array([x_mm, 0, live_mm]), heading) * (0, 1, 1)
    made.tower_mm = far_end + ALONG * u(150, 500)
    # The next span leaves the far side of the tower at an angle, and the jumper hangs across to it.
    onward = np.array([rng.normal(0, 0.4), -u(0.05, 0.3), 1])
    onward /= np.linalg.norm(onward)
    other_end = made.tower_mm + ALONG * u(600, 1500) + onward * design.length_mm
    if rng.random() < 0.7:
        add_string(trim, design, other_end, -onward)
    if rng.random() < 0.95:
        t, sag_mm = np.linspace(0, 1, 15)[:, None], u(700, 2000)
        leaving = (tail[1] - tail[0]) / np.linalg.norm(tail[1] - tail[0]) * sag_mm + (rng.normal(0, 150), 0, 0)
        arriving = other_end + (rng.normal(0, 300), -sag_mm * 1.3, 0)
        curve = (1 - t) ** 3 * tail[1] + 3 * t * (1 - t) * ((1 - t) * (tail[1] + leaving) + t * arriving)
        trim.tube(curve + t**3 * other_end, wire.radius_mm, replace(wire.material, pattern=STRANDED))
    return made
