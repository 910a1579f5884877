"""Line hardware, each in several designs."""

import numpy as np

from robot_vision.simulation.dead_ends import tension_clamp
from robot_vision.simulation.hardware import ALONG, Conductor, Design, Hardware, finish, trough
from robot_vision.simulation.insulators import add_string, string_design
from robot_vision.simulation.shapes import Material, metal


def damper(rng: np.random.Generator, wire: Conductor) -> Hardware:
    u, r, steel = rng.uniform, wire.radius_mm, finish(rng, wire)
    half_mm, drop_mm, weight_mm, grip_mm = u(170, 270), r + u(45, 105), u(19, 38), u(14, 28)
    made = Hardware(anchor_mm=half_mm - grip_mm, roll_rad=rng.normal(0, 0.08))
    body, iron = made.body, steel if rng.random() < 0.6 else metal(rng)
    body.rod((0, 0, half_mm - grip_mm), (0, 0, half_mm + grip_mm), r + u(5, 12), steel)
    body.block((0, -drop_mm / 2 - 5, half_mm), (u(14, 32), drop_mm, 1.6 * grip_mm), steel)
    side = rng.choice((-1, 1))
    body.bolt((-side * 18, -r - 16, half_mm), (side * u(22, 38), -r - 16, half_mm), 5.5, steel)
    body.rod((0, -drop_mm, 10), (0, -drop_mm, 2 * half_mm - 10), u(4, 6.5), steel)
    style, length_mm, droop_mm = rng.integers(4), u(85, 140), u(0, 10)
    for end_mm, inward, size_mm in ((0, 1, weight_mm), (2 * half_mm, -1, weight_mm * u(0.8, 1.1))):
        tip = np.array([0, -drop_mm - droop_mm, end_mm])
        if style == 0:  # dog bone
            for lobe in (-1, 1):
                body.ball(tip + np.array([lobe * size_mm * 0.7, -8, inward * size_mm]), size_mm * 0.8, iron)
            body.rod(tip + inward * 20 * ALONG, tip + inward * length_mm * ALONG, size_mm * 0.5, iron)
            continue
        nose = (0.45, 0.6, 0.85)[style - 1]
        profile = [(0, nose), (0.25 * size_mm, 0.6 + 0.4 * nose), (0.7 * size_mm, 1), (length_mm, u(0.8, 1.05))]
        body.turned(tip, inward * ALONG, np.multiply(profile, (1, size_mm)), iron)
        body.rod(tip - inward * 2 * ALONG, tip, size_mm * u(0.15, 0.4), iron.shaded(u(0.1, 1.5)))
    return made


def suspension_clamp(rng: np.random.Generator, wire: Conductor) -> Hardware:
    u, r, steel = rng.uniform, wire.radius_mm, finish(rng, wire)
    made, length_mm, boat_mm = Hardware(roll_rad=rng.normal(0, 0.04)), u(170, 300), r + u(6, 17)
    body, middle_mm, cheek_mm, eye_mm = made.body, length_mm / 2, boat_mm + u(3, 10), u(55, 125)
    mouth_mm = boat_mm * u(0.8, 1.25)
    profile = [(0, mouth_mm), (0.2 * length_mm, boat_mm * 0.9), (middle_mm, boat_mm), (length_mm, mouth_mm)]
    if rng.random() < 0.3:
        body.turned((0, -u(2, 10), 0), ALONG, profile, steel)
    else:  # the ends of a boat curve down and flare, so that the wire can leave at any slope
        droop_mm, flare = u(2, 22), u(1, 1.35)
        path = [
            (0, -droop_mm, flare),
            (0.22, -droop_mm / 4, 1),
            (0.5, 0, 1),
            (0.78, -droop_mm / 4, 1),
            (1, -droop_mm, flare),
        ]
        trough(body, np.multiply(path, (length_mm, 1, r + u(1, 4))), u(6, 13), u(1.3, 2.1), steel)
    if rng.random() < 0.85:
        post_mm, height_mm, bolt_mm = r + u(5, 13), r + u(18, 48), u(4.5, 8)
        wide, inset = rng.random() < 0.4, u(0.2, 0.35)
        body.block(
            (0, r + 7, middle_mm), (2 * post_mm + u(0, 22) if wide else r * u(1, 2), u(8, 16), length_mm * 0.6), steel
        )
        for z_mm in (inset * length_mm, (1 - inset) * length_mm):
            if not wide:
                body.rod((-post_mm - 12, r + 12, z_mm), (post_mm + 12, r + 12, z_mm), 1.2 * bolt_mm, steel)
            for x_mm in (-post_mm, post_mm):
                low, high = (x_mm, -boat_mm * u(0.6, 1.2), z_mm), (x_mm, height_mm, z_mm)
                body.bolt(low, high, bolt_mm, steel)
    strap_mm, side = u(5, 10), rng.choice((-1, 1))
    top_mm = cheek_mm * u(0.6, 1)
    for x in (-1, 1):
        body.rod((x * cheek_mm, -boat_mm / 2, middle_mm), (x * top_mm, eye_mm + 12, middle_mm), strap_mm * 0.8, steel)
    for y_mm in (0, eye_mm):
        reach_mm = cheek_mm + u(10, 28)
        body.bolt((-side * (cheek_mm + 10), y_mm, middle_mm), (side * reach_mm, y_mm, middle_mm), u(5, 8), steel)
    live_end = np.array([0, eye_mm + u(70, 230), middle_mm])
    made.trim.rod((0, eye_mm - 10, middle_mm), live_end, u(9, 15), steel)
    made.trim.ball((0, live_end[1] - u(30, 70), middle_mm), u(16, 28), steel)
    made.tower_mm = live_end
    if rng.random() < 0.88:  # ground wires hang with no insulator
        design, lean = string_design(rng), rng.choice((0.0, 0.8), p=(0.9, 0.1))
        for x in {lean, -lean}:
            made.tower_mm = add_string(made.string, design, live_end, np.array([x, 1, rng.normal(0, 0.03)])) * (0, 1, 1)
    return made


def splice(rng: np.random.Generator, wire: Conductor) -> Hardware:
    u, r, made, steel = rng.uniform, wire.radius_mm, Hardware(), finish(rng, wire)
    length_mm, girth_mm, taper_mm = u(300, 900), r * u(1.4, 1.9), u(15, 110)
    profile = [(0, r * u(1.03, 1.3)), (taper_mm, girth_mm)]
    if rng.random() < 0.4:  # the marks of the press
        profile += [(z, girth_mm * (1 - 0.07 * (i % 2))) for i, z in enumerate(np.arange(130, length_mm - 130, 35))]
    made.body.turned((0, 0, 0), ALONG, [*profile, (length_mm - taper_mm, girth_mm), (length_mm, r)], steel)
    return made


def spacer(rng: np.random.Generator, wire: Conductor) -> Hardware:
    u, made, steel = rng.uniform, Hardware(), finish(rng, wire)
    grip_mm, jaw_mm, arm_mm = u(45, 90), wire.radius_mm + u(9, 20), u(10, 20)
    corners = np.array([(x, y, grip_mm / 2) for x, y in ((0, 0), *wire.partners_mm)])
    hub = corners.mean(axis=0) - (0, u(0, 60) * (rng.random() < 0.4), 0)
    elbows = hub + (corners - hub) * u(0.4, 0.7)
    for corner, elbow in zip(corners, elbows, strict=True):
        made.body.rod(corner * (1, 1, 0), corner * (1, 1, 2), jaw_mm, steel)
        made.body.rod(corner, elbow, arm_mm, steel)
        made.body.ball(elbow, arm_mm * u(1, 1.9), steel)
        neck = corner + (elbow - corner) * 0.4
        made.body.bolt(neck + (0, 26, 0), neck - (0, 36, 0), 6, steel)
    made.body.tube([*elbows, elbows[0]], arm_mm * u(0.8, 1.3), steel)
    return made


def marker_ball(rng: np.random.Generator, wire: Conductor) -> Hardware:
    u, made = rng.uniform, Hardware(roll_rad=rng.uniform(-1.6, 1.6))
    colours = ((0.02, 0.18, 0.85), (0.02, 0.03, 0.6), (0.85, 0.85, 0.85), (0.03, 0.65, 0.85))
    shell = Material(colours[rng.integers(4)], u(0, 0.5)).shaded(u(0.4, 1.1))
    radius_mm, collar_mm = float(np.exp(u(np.log(110), np.log(460)))), u(2, 45)
    centre = ALONG * (radius_mm + collar_mm)
    made.body.ball(centre, radius_mm, shell)
    collar = shell if rng.random() < 0.4 else metal(rng)
    made.body.rod((0, 0, 0), centre, wire.radius_mm + u(0, 26), collar)
    if rng.random() < 0.75:
        flange_mm = radius_mm + u(5, 28)
        made.body.rod(centre - (0, 5, 0), centre + (0, 5, 0), flange_mm, shell)
        for turn in np.arange(0.3, 6.28, 0.785):
            at = centre + (flange_mm - 8) * np.array([np.cos(turn), 0, np.sin(turn)])
            made.body.rod(at - (0, 14, 0), at + (0, 14, 0), 6, collar)
    return made


def line_monitor(rng: np.random.Generator, wire: Conductor) -> Hardware:
    """A sensor in a finned case. The bundled model is never shown one, so it stands for a user's own hardware."""
    made, case = Hardware(), Material((0.6, 0.6, 0.55), 0.2).shaded(rng.uniform(0.8, 1.2))
    made.body.block((0, -15, 110), (170, 130, 220), case)
    for x_mm in range(-70, 71, 28):
        made.body.block((x_mm, -15, 110), (8, 160, 224), case.shaded(0.15))
    return made


DESIGNS: dict[str, Design] = {
    design.__name__: design
    for design in (damper, suspension_clamp, tension_clamp, splice, spacer, marker_ball, line_monitor)
}
