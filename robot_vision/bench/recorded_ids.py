"""Following a recorded controller whose ids are not this replay's.

JPEG, another model or other settings list a glimpse more or less, and every later id shifts. The controller crossed a
place on the line, so its ids are matched to ours by range.
"""

from dataclasses import replace

from robot_vision.guidance.crossing import offered
from robot_vision.guidance.decision import Decision
from robot_vision.guidance.memory import Memory
from robot_vision.guidance.robot_state import RobotState

_SAME_PLACE_MM = 500.0


class RecordedIds:
    def __init__(self) -> None:
        self._ours: dict[int, int] = {}

    def translated(self, memory: Memory, robot: RobotState, recorded: Decision) -> tuple[Memory, RobotState]:
        """The memory and the controller's state for the step that `recorded` came from."""
        theirs = recorded.offer if robot.crossing == "active" else None
        if theirs and theirs.id == robot.crossing_id and not memory.handshake.active:
            ours = self._match(memory, recorded, theirs.id)
            if ours and not (memory.handshake.offer and memory.handshake.offer.id == ours):  # ours would come later
                ends_mm = memory.position_mm + theirs.travel_mm
                memory = replace(memory, handshake=offered(memory.handshake, replace(theirs, id=ours), ends_mm))
        self._match(memory, recorded, robot.release_id)
        crossing_id, release_id = (self._ours.get(number, number) for number in (robot.crossing_id, robot.release_id))
        return memory, replace(robot, crossing_id=crossing_id, release_id=release_id)

    def _match(self, memory: Memory, recorded: Decision, their_id: int) -> int:
        """Our id for that obstacle, or 0."""
        range_mm = next((obstacle.range_mm for obstacle in recorded.obstacles if obstacle.id == their_id), None)
        if range_mm is None or memory.handshake.active:
            return 0
        listed = (track for track in memory.tracks if track.id and not track.crossed)
        misses_mm = {track.id: abs(track.start_mm - memory.position_mm - range_mm) for track in listed}
        near = [number for number, miss_mm in misses_mm.items() if miss_mm < _SAME_PLACE_MM]
        self._ours[their_id] = their_id if their_id in near else min(near, key=misses_mm.__getitem__, default=0)
        return self._ours[their_id]
