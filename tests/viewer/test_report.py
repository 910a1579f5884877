import csv
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

from robot_vision.errors import InputError
from robot_vision.guidance.decision import Decision
from robot_vision.simulation.camera import film
from robot_vision.simulation.scenes import approach
from robot_vision.viewer.moment_view import BINS, hog_cells
from robot_vision.viewer.report import write_report
from tests.viewer.samples import DAMPER, MARKUP, TOKEN, clear, facing, record, sent, texture

NO_PICTURE = 32


def passing_a_damper():
    for index in range(40):
        if index == NO_PICTURE:
            yield Decision(0, 0, "the camera is silent", health="no_picture", calibrated=True, events=("reopened",))
        else:
            box = (300, 190, 320 + 5 * index, 210 + 5 * index)
            yield facing(replace(DAMPER, range_mm=3000 - 100 * index, box=box)) if 10 <= index < 28 else clear()


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    return record(tmp_path_factory.mktemp("recording"), passing_a_damper(), texture())


@pytest.fixture(scope="module")
def report(recording, tmp_path_factory):
    return write_report(recording, tmp_path_factory.mktemp("report") / "run.html")


def read_rows(path):
    return list(csv.DictReader(path.read_text("utf-8-sig").splitlines()))


def test_the_command_writes_the_page_and_the_crews_table(cli, recording, tmp_path):
    (summary,) = cli.records("report", recording, cwd=tmp_path)
    assert (summary["page"], summary["frames"], summary["frames_shown"]) == ("run0001.html", 40, 40)
    (row,) = read_rows(tmp_path / summary["table"])
    assert (row["label"], row["position_m"], row["photo_s"], row["condition"]) == ("damper", "3.0", "2.7", "not judged")
    assert TOKEN not in (tmp_path / summary["page"]).read_text("utf-8")


def test_a_replay_of_footage_can_be_reported(cli, tmp_path):
    for frame in film(approach(1, "marker_ball"), start_mm=3000, speed_mm_s=1000, count=12):
        cv2.imwrite(str(tmp_path / f"{frame.index}.jpg"), frame.pixels)
    decisions = cli.records("replay", tmp_path, "--speed-mm-s", 1000, "--record", tmp_path / "runs")
    (summary,) = cli.records("report", tmp_path / "runs", cwd=tmp_path)
    assert summary["frames"] == len(decisions) == 12
    last_labels = {obstacle["label"] for obstacle in decisions[-1]["obstacles"]}
    assert last_labels
    assert last_labels <= {fitting["label"] for fitting in summary["fittings"]}


def test_the_command_refuses_what_is_no_recording(cli, tmp_path):
    assert "not a recording" in cli.refusal("report", tmp_path, cwd=tmp_path)
    assert not list(tmp_path.iterdir())


def test_a_stretch_keeps_the_runs_own_times(recording, tmp_path):
    part = write_report(recording, tmp_path / "part.html", start_s=2.2, end_s=3)
    assert (part.frames, part.fittings[0].first_seen_s) == (9, 2.2)


@pytest.mark.parametrize(
    ("options", "cause"), [({"start_s": 60}, "no frames from 60 s"), ({"max_pictures": 1}, "2 to")]
)
def test_a_refusal_leaves_the_earlier_report(recording, tmp_path, options, cause):
    (tmp_path / "run.html").write_text("earlier")
    with pytest.raises(InputError, match=cause):
        write_report(recording, tmp_path / "run.html", **options)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_it_never_writes_over_a_recording(recording):
    with pytest.raises(InputError, match=r"\.html"):
        write_report(recording, next(recording.glob("*.mcap")))


def test_a_cut_off_recording_is_reported_as_far_as_it_goes(recording, tmp_path):
    last = max(shutil.copytree(recording, tmp_path / "cut").glob("*.mcap"))
    last.write_bytes(last.read_bytes()[: last.stat().st_size // 2])
    assert 30 <= write_report(tmp_path / "cut", tmp_path / "cut.html").frames < 40


def test_the_hog_picture_shows_an_edges_direction():
    level_edge = np.zeros((128, 128), np.uint8)
    level_edge[60:] = 200
    cells = np.frombuffer(hog_cells(level_edge), np.uint8).reshape(16, 16, BINS)
    assert (cells[7].argmax(axis=1) == BINS // 2).all()
    assert not cells[:6].any()


def lane_colour(page, name, share):
    script = (
        "(c, share) => [...c.getContext('2d').getImageData(GUTTER_PX + share * plotWidth(), 8, 1, 1).data.slice(0, 3)]"
    )
    return page.locator(f"#lane-{name}").evaluate(script, share)


def test_the_page_stands_alone_and_shows_why(report, page, check_layout):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(report.page.as_uri())
    page.fill("#slider", "20")
    expect(page.locator("#reason")).to_have_text("damper 3 ahead")
    expect(page.locator("#obstacles")).to_contain_text("damper90%splice10%")
    expect(page.locator("#facts")).to_contain_text("40 ms")
    expect(page.locator("#picture")).to_have_js_property("naturalWidth", 640)
    expect(page.locator("#messages")).to_contain_text("damper 3 at 1000 mm")
    assert bytes.fromhex(page.inner_text("#sent")) == sent(facing(replace(DAMPER, range_mm=1000), frame=20))
    assert page.locator("#hog").evaluate("c => c.getContext('2d').getImageData(0, 0, 384, 384).data.some(Boolean)")
    colours = [lane_colour(page, "state", frame / 39) for frame in (5, 20, NO_PICTURE + 0.5)]
    assert colours == [[61, 220, 151], [255, 194, 61], [255, 107, 107]]
    expect(page.locator("#fittings li")).to_contain_text("at 3.00 m")
    assert [url for url in asked if not url.startswith("data:")] == [report.page.as_uri()]
    check_layout("report")


def test_every_control_moves_the_scrubber(report, page):
    page.goto(report.page.as_uri())
    frame = page.locator("#frame")
    for control, number in (
        ("#after", 1), ("#change-after", 10), ("#before", 9), ("#change-before", 0),
        ("#fittings button", 27), ("#log button", NO_PICTURE),
    ):  # fmt: skip
        page.click(control)
        expect(frame).to_have_text(f"frame {number}")
    expect(page.locator("#picture")).to_be_hidden()
    expect(page.locator("#events")).to_contain_text("The camera gave no picture")
    page.keyboard.press("ArrowRight")
    expect(frame).to_have_text("frame 33")
    page.click("#play")
    expect(frame).to_have_text("frame 39")

    left_edge = {"position": {"x": 59, "y": 8}}
    page.click("#zoom-in")
    page.click("#lane-state", **left_edge)
    expect(frame).to_have_text("frame 26")
    page.click("#zoom-out")
    page.click("#lane-state", **left_edge)
    expect(frame).to_have_text("frame 0")


def test_the_page_saves_the_same_table(report, page):
    page.goto(report.page.as_uri())
    with page.expect_download() as download:
        page.click("#download")
    assert download.value.path().read_bytes() == report.table.read_bytes()


def test_a_label_stays_text_on_the_page_and_in_the_table(tmp_path, page, check_layout):
    label = f"=1+1{MARKUP}{'long' * 30}"
    decision = facing(replace(DAMPER, label=label, scores={label: 1.0}), events=(label,), calibrated=False)
    report = write_report(record(tmp_path, [decision], texture()[..., 0]), tmp_path / "run.html")
    page.goto(report.page.as_uri())
    for place in ("#reason", "#obstacles", "#log", "#fittings"):
        expect(page.locator(place)).to_contain_text(label)
    assert page.locator("b").count() == 0
    expect(page.get_by_text("Uncalibrated:")).to_be_visible()
    assert read_rows(report.table)[0]["label"] == f"'{label}"
    check_layout("odd-text")


def test_an_hour_opens_with_a_bounded_number_of_frames_and_says_how_to_see_more(tmp_path, page):
    blind = Decision(0, 0, "glare", health="glare")
    hour = (blind if second == 1801 else clear() for second in range(3600))
    report = write_report(record(tmp_path, hour, texture(32, 24), fps=1, segment_s=600), tmp_path / "hour.html")
    page.goto(report.page.as_uri())
    assert (report.frames, page.locator("script.moment").count()) == (3600, 300)
    assert lane_colour(page, "state", 1801 / 3599) == [255, 107, 107]
    page.click("#change-after")
    expect(page.locator("#state")).to_have_text("blind")
    expect(page.locator("#stretch")).to_have_text("--start-s 1797 --end-s 1805")
