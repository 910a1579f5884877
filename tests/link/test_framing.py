import random
import zlib
from dataclasses import replace
from typing import get_args

import pytest
from cobs import cobs
from hypothesis import given
from hypothesis import strategies as st

from firmware_bridge.framing import Damaged, Decoder, encode
from firmware_bridge.generate.files import generated_files
from firmware_bridge.generate.vectors import START_ID, vectors
from firmware_bridge.messages import BAUD, PERIOD_MS, ControllerMessage, DecisionMessage, ObstacleEntry, Status, pack
from firmware_bridge.testing.stress import random_record

messages = st.builds(
    random_record, st.sampled_from([DecisionMessage, ControllerMessage]), st.integers().map(random.Random)
)


@given(messages)
def test_a_frame_is_cobs_of_the_payload_and_its_crc_between_zeros(message):
    before, inside, after = encode(message).split(b"\0")
    assert before == after == b""
    assert cobs.decode(inside) == pack(message) + zlib.crc32(pack(message)).to_bytes(4, "little")


@given(st.binary(max_size=600), messages, st.integers(1, 100))
def test_a_message_arrives_after_any_noise_and_in_any_pieces(noise, message, size):
    stream, decoder = noise + encode(message), Decoder()
    *before, last = [item for at in range(0, len(stream), size) for item in decoder.feed(stream[at : at + size])]
    assert last == message
    assert all(isinstance(item, Damaged) for item in before)


def test_a_stream_without_zeros_is_not_hoarded():
    decoder = Decoder()
    for _ in range(100):
        assert decoder.feed(b"x" * 100_000) == []
    assert len(decoder.feed(b"\0")[0].data) < 256


@pytest.mark.parametrize(
    "changes", [{"clear_mm": 65536}, {"clear_mm": 1.5}, {"hint": "fly"}, {"obstacles": (ObstacleEntry(1),) * 4}]
)
def test_a_value_that_does_not_fit_is_named(changes):
    with pytest.raises(ValueError, match=next(iter(changes))):
        pack(replace(DecisionMessage(), **changes))


def test_both_directions_together_fit_a_third_of_the_line_at_30_frames_a_second():
    bytes_per_s = 30 * len(encode(DecisionMessage())) + 1000 / PERIOD_MS * len(encode(ControllerMessage()))
    assert 10 * bytes_per_s <= BAUD / 3


def test_generated_files_match_the_definition():
    drifted = [path.name for path, text in generated_files().items() if path.read_text(encoding="utf-8") != text]
    assert not drifted, "run: python -m firmware_bridge.generate"


def test_the_golden_vectors_hold(make_controller):
    controller = make_controller(START_ID)
    for vector in vectors():
        assert vector.run(controller) == vector


def test_the_golden_vectors_show_every_status(golden_vectors):
    assert {step["status"] for step in golden_vectors["steps"]} == set(get_args(Status))
