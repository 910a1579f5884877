"""Whatever the pictures, faults and odometry, the speed allowed can be braked within the wire last seen bare."""

from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_bridge.controller import ReferenceController
from firmware_bridge.session import Session
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.messages import decision_message, robot_state
from robot_vision.guidance.step import decide
from robot_vision.perception.survey import Survey
from tests.guidance.fakes import Run, seeing, setup_with

LABELS = st.sampled_from(["unknown", "damper", "splice", "tension_clamp", "suspension_clamp"])
THINGS = st.lists(st.tuples(LABELS, st.floats(340, 3500)), max_size=2).map(lambda x: sorted(x, key=lambda t: t[1]))
FAULTY = st.sampled_from(["dark", "frozen", "no_wire", "no_picture", "blurred"]).map(Survey)
PICTURES = st.one_of(st.just(seeing()), st.just(seeing()), THINGS.map(lambda things: seeing(*things)), FAULTY)
ROBOTS = st.fixed_dictionaries(
    {
        "braking_mm_s2": st.floats(50, 3000),
        "reaction_ms": st.floats(0, 600),
        "lens_to_wheel_mm": st.floats(-200, 500),
        "max_speed_mm_s": st.floats(100, 3000),
    }
)


def stopping_mm(speed_mm_s, delay_s, robot):
    front_mm = max(robot.lens_to_wheel_mm, 0)
    return front_mm + speed_mm_s * (delay_s + robot.reaction_ms / 1000) + speed_mm_s**2 / (2 * robot.braking_mm_s2)


STATES = st.fixed_dictionaries(
    {
        "speed_mm_s": st.floats(-500, 3000),
        "picture_age_s": st.floats(0, 1),
        "start_id": st.integers(0, 1),
        "crossing": st.sampled_from(["none", "none", "none", "active", "done"]),
        "crossing_id": st.integers(0, 2),
        "release_id": st.integers(0, 2),
    }
)


@settings(max_examples=150)
@given(ROBOTS, st.lists(st.tuples(PICTURES, st.floats(-400, 400), STATES), min_size=5, max_size=25))
def test_every_decision_can_be_braked_within_its_own_bare_wire(robot, frames):
    run, odometry_mm = Run(robot=robot), 0
    for seen, travel_mm, state in frames:
        odometry_mm += travel_mm
        decision = run.see(seen, odometry_mm, **state)
        assert all(decision.clear_mm <= obstacle.range_mm for obstacle in decision.obstacles)
        assert all(decision.clear_mm < sighting.anchor_mm for sighting in seen.sightings)
        assert (decision.hint == "cross") == (decision.offer is not None)
        if seen.health != "ok":
            assert decision.clear_mm == decision.max_speed_mm_s == 0
        if decision.max_speed_mm_s:
            needed_mm = stopping_mm(decision.max_speed_mm_s, decision.valid_ms / 1000, run.setup.settings.robot)
            assert needed_mm <= decision.clear_mm


@settings(max_examples=60)
@given(
    ROBOTS, st.lists(st.tuples(PICTURES, st.integers(3, 30), st.integers(0, 9), st.booleans()), min_size=8, max_size=25)
)
def test_the_controller_is_never_allowed_more_than_it_can_brake(robot, frames):
    """Over the real protocol, with late pictures, uneven frames and a line that goes dead."""
    setup, memory, session = setup_with(robot=robot), Memory(), Session(1)
    robot, controller = setup.settings.robot, ReferenceController(1, accept_bench=True)
    now_ms, position_mm, speed_mm_s, bare_until_mm = 0, 0.0, 0.0, {}
    for index, (seen, ticks, late_ticks, line_drops) in enumerate(frames):
        picture_s, taken_at_mm = now_ms / 1000, position_mm
        for tick in range(ticks):
            if tick == min(late_ticks, ticks - 1):
                state = robot_state(session.view(picture_s, now_ms / 1000), now_ms / 1000 - picture_s)
                decision, memory = decide(setup, memory, seen, setup.optics((480, 640)), index, picture_s, state)
                session.submit(decision_message(decision, setup, live=False), picture_s)
                bare_until_mm[index] = taken_at_mm + decision.clear_mm
            sent = session.transmit(now_ms / 1000)
            controller.feed(b"" if line_drops and index % 3 == 0 else sent, now_ms)
            session.receive(controller.report(now_ms, int(position_mm), int(speed_mm_s)), now_ms / 1000)
            if allowed_mm_s := controller.allowed_speed(now_ms, int(position_mm)):
                assert position_mm + stopping_mm(allowed_mm_s, 0, robot) <= bare_until_mm[controller.decision.frame]
            speed_mm_s += min(max(allowed_mm_s - speed_mm_s, -robot.braking_mm_s2 / 100), 10)
            now_ms, position_mm = now_ms + 10, position_mm + speed_mm_s / 100
