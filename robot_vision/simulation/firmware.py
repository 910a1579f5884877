"""What a robot's firmware does round the client: ask how fast it may go, and carry out crossings."""

import math
from dataclasses import dataclass

from firmware_bridge.controller import Controller
from firmware_bridge.messages import DecisionMessage
from robot_vision.settings.line import RobotSettings

_NEAR_MM = 1500
_HOLD_MS = 1500  # before a hold is taken as final


@dataclass(frozen=True)
class Meeting:
    """An obstacle at which the robot acted, as the controller received it."""

    id: int
    label: str
    confidence: float
    range_mm: int
    crossing: str
    insulator: bool  # our string was reported near the end of the approach


class Firmware:
    """It knows nothing but the bytes that its client is fed, its clock and its odometry."""

    def __init__(self, client: Controller, settings: RobotSettings) -> None:
        self.client, self._settings = client, settings
        self.finished = False  # at a dead end or a hold
        self._ends_mm = 0.0
        self._held_since_ms: int | None = None
        self._insulator_ids: set[int] = set()

    @property
    def is_crossing(self) -> bool:
        return self.client.phase == "active"

    def tick(self, now_ms: int, odometry_mm: int, speed_mm_s: float) -> tuple[float, Meeting | None]:
        """The speed to drive at, and any obstacle that it has just acted on."""
        client, message = self.client, self.client.decision
        allowed_mm_s = client.allowed_speed(now_ms, odometry_mm)
        if self.is_crossing:
            left_mm = self._ends_mm - odometry_mm - speed_mm_s * self._settings.reaction_ms / 1000
            if left_mm < 15 and speed_mm_s == 0 and not self.finished:
                client.finish(now_ms)
            return min(
                allowed_mm_s, math.sqrt(1.5 * self._settings.braking_mm_s2 * left_mm) if left_mm >= 15 else 0
            ), None
        if self.finished:
            return 0, None
        if not message or not message.obstacles:
            self._held_since_ms = None
            return allowed_mm_s, None
        nearest = message.obstacles[0]
        if message.insulator and nearest.range_mm < _NEAR_MM:
            self._insulator_ids.add(nearest.id)
        if message.hint == "cross" and speed_mm_s <= message.offer_speed_mm_s:
            if client.acknowledge(message.offer_id, now_ms, odometry_mm):
                self._ends_mm, self.finished = (
                    odometry_mm + message.offer_travel_mm,
                    message.offer_crossing == "dead_end",
                )
                return 0, self._meeting(message)
        elif message.hint == "stop" and message.state == "obstacle" and nearest.crossing == "hold":
            self._held_since_ms = self._held_since_ms or now_ms
            self.finished = now_ms - self._held_since_ms > _HOLD_MS
            return 0, self._meeting(message) if self.finished else None
        self._held_since_ms = None
        return allowed_mm_s, None

    def _meeting(self, message: DecisionMessage) -> Meeting:
        seen = message.obstacles[0]
        insulator = seen.id in self._insulator_ids
        return Meeting(seen.id, seen.label, seen.confidence_percent / 100, seen.range_mm, seen.crossing, insulator)
