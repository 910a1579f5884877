"""A stand-in for the firmware and its wheels, on explicit time."""

from firmware_bridge.controller import Controller
from firmware_bridge.messages import DecisionMessage

_DEAD_END_S = 1.0


class Robot:
    """Goes exactly as fast as it is allowed. With `crosses`, it takes every crossing on offer."""

    def __init__(self, controller: Controller, crosses: bool = True) -> None:
        self.controller = controller
        self.crosses = crosses
        self.allowed_mm_s = 0
        self.odometry_mm = 0.0
        self._now_s = self._crossing_since_s = 0.0

    def tick(self, data: bytes, now_s: float) -> tuple[list[DecisionMessage], bytes]:
        """`now_s` counts from power-up. Returns the messages in `data`, and the bytes to send."""
        controller = self.controller
        self.odometry_mm += self.allowed_mm_s * (now_s - self._now_s)
        self._now_s = now_s
        now_ms, odometry_mm = int(1000 * now_s), int(self.odometry_mm)
        received = controller.feed(data, now_ms)
        offer_id = controller.decision.offer_id if controller.decision else 0
        if self.crosses and controller.acknowledge(offer_id, now_ms, odometry_mm):
            self._crossing_since_s = now_s
        self.allowed_mm_s = controller.allowed_speed(now_ms, odometry_mm)
        if controller.status == "travel_used_up" and now_s - self._crossing_since_s >= _DEAD_END_S:
            controller.finish(now_ms)
        return received, controller.report(now_ms, odometry_mm, self.allowed_mm_s)
