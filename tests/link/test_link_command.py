import json
import subprocess
import sys
from dataclasses import replace

from firmware_bridge.framing import Decoder, encode
from firmware_bridge.messages import ControllerMessage, ObstacleEntry
from firmware_bridge.monitor import interleave
from firmware_bridge.testing.emulator import Emulator
from firmware_bridge.testing.scenario import bundled_scenarios


def test_monitor_decodes_a_capture_of_both_directions(cli, tmp_path, go):
    capture = tmp_path / "capture.bin"
    decision = replace(go, obstacles=(ObstacleEntry(3, "damper", 97, 1900),))
    capture.write_bytes(b"\x1b[2Jlogin:" + encode(decision) + encode(ControllerMessage(odometry_mm=-4)) + b"\x05cut")
    records = cli.records("link", "monitor", capture)
    assert [record["kind"] for record in records] == ["damaged", "decision", "controller", "damaged"]
    assert (records[1]["obstacles"][0]["label"], records[2]["odometry_mm"]) == ("damper", -4)
    text = cli("link", "monitor", capture).stdout
    assert "damper 3 at 1900 mm" in text
    assert "\x1b" not in text


def test_monitor_saves_what_it_hears_and_overwrites_nothing(cli, tmp_path, virtual_port):
    capture = tmp_path / "capture.bin"
    with Emulator(virtual_port):
        heard = cli.records("link", "monitor", virtual_port.path, "--seconds", 2, "--save", capture)
    assert "exists" in cli.refusal("link", "monitor", capture, "--save", capture)
    assert cli.records("link", "monitor", capture)[: len(heard)] == heard


def test_both_directions_of_a_recording_merge_without_cutting_a_frame(go):
    report = encode(ControllerMessage())
    stream = b"".join(interleave([(encode(go), report[:20]), (encode(go), report[20:])]))
    assert Decoder().feed(stream) == [go, ControllerMessage(), go]


def test_unusable_input_is_named(cli, tmp_path, go):
    (tmp_path / "hex.txt").write_text(encode(go).hex(" "))
    assert "raw bytes" in cli.refusal("link", "monitor", tmp_path / "hex.txt")
    assert "No such file" in cli.refusal("link", "monitor", tmp_path / "missing")
    assert "not an empty folder" in cli.refusal("link", "kit", tmp_path)
    assert ", ".join(bundled_scenarios()) in cli.refusal("link", "play", "missing")


def test_play_drives_the_controller_command_over_a_port(cli, tmp_path):
    send = "{state: clear, hint: proceed, clear_mm: 9000, max_speed_mm_s: 300, valid_ms: 5000}"
    (tmp_path / "go.yaml").write_text(f"version: 1\nsteps: [{{name: go, seconds: 2, send: {send}, expect: moving}}]")
    command = [cli.path, "link", "controller", "--accept-bench", "--json", "--seconds", "120"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as controller:
        try:
            records = map(json.loads, controller.stdout)
            assert cli.records("link", "play", tmp_path / "go.yaml", "--port", next(records)["port"])[0]["passed"]
            assert any(record["allowed_mm_s"] == 300 for record in records)
            assert any(record["decision"] and record["decision"]["hint"] == "stop" for record in records)
        finally:
            controller.kill()


def test_no_damaged_message_is_accepted_and_none_costs_the_next(cli, tool):
    tool("cc")
    tallies = cli.records("link", "stress", "--messages", 3000)
    assert [(tally["damaged"], tally["wrong_accepted"], tally["next_lost"]) for tally in tallies] == [(3000, 0, 0)] * 3


def test_the_plugin_serves_another_project(run, tmp_path):
    (tmp_path / "test_theirs.py").write_text(
        "def test_fixtures(virtual_port, faulty_line, golden_vectors, reference_controller):\n"
        "    frame = bytes.fromhex(golden_vectors['steps'][3]['receive'])\n"
        "    assert reference_controller.feed(faulty_line.carry(frame, 0), 0)\n"
        "    faulty_line.damage_rate = 1\n"
        "    assert faulty_line.carry(frame, 0) != frame\n"
        "def test_scenarios(link_scenario):\n"
        "    assert link_scenario.steps\n"
    )
    assert f"{1 + len(bundled_scenarios())} passed" in run(sys.executable, "-m", "pytest", "-q", cwd=tmp_path)
