"""`saliency run`."""

import resource
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import cv2
import pytest
from recordings import CLIP, camera, out_fixture, point, rows, run_fixture, write_bag, write_video  # noqa: F401

from saliency_ros.cli import main
from saliency_ros.imaging.video import Video
from saliency_ros.offline.tables import TABLES, Table
from tools.rig.scenes import THREE, discs, near, wall


@pytest.mark.compatibility
def test_a_video_gives_all_files_and_repeats_exactly(tmp_path, run, out):
    video = write_video(tmp_path / "clip.mp4", [wall(size=(320, 240))] * 2 + CLIP)
    assert run(video, "--maps")[0] == 0
    first = (out / "foci.csv").read_text()
    assert first.startswith("frame,stamp,x,y,score,status,activity\n0,0.000000,,,,none,0.0000\n1,0.040000,,,,none,")
    assert (
        len(rows(out)) == len(list(Video(out / "overlay.mp4"))) == len(list(out.glob("maps/conspicuity/color/*"))) == 32
    )
    assert cv2.imread(str(out / "heatmap.png")).shape == (240, 320, 3)
    code, errors = run(video)
    assert code == 1 and "--overwrite" in errors
    assert run(video, "--overwrite")[0] == 0 and (out / "foci.csv").read_text() == first


def test_an_image_and_a_folder_with_a_broken_one(tmp_path, run, out):
    for number, place in zip((1, 2, 10), THREE, strict=True):
        cv2.imwrite(str(tmp_path / f"frame{number}.png"), discs([place]))
    (tmp_path / "frame3.jpg").write_text("broken")
    code, errors = run(tmp_path)
    assert code == 0 and "frame3.jpg" in errors
    assert [row["status"] for row in rows(out)] == ["focus", "focus", "dropped", "focus"]
    assert near(point(rows(out)[3]), THREE[2])
    assert run(tmp_path / "frame2.png", "--overwrite", "--params", "le_meur")[0] == 0
    assert len(rows(out)) == 1 and near(point(rows(out)[0]), THREE[1])


@pytest.mark.parametrize("kind", ["mcap", "avi"])
def test_a_cut_off_file_keeps_what_is_done(tmp_path, run, out, kind):
    if kind == "mcap":
        (file,) = write_bag(tmp_path / "bag", camera()).glob("*.mcap")
    else:
        file = write_video(tmp_path / "clip.avi", CLIP * 2)
    file.write_bytes(file.read_bytes()[: file.stat().st_size * 2 // 3])
    code, errors = run(file)
    assert code == 1 and "what was done is kept" in errors
    assert 5 < len(rows(out)) == len(list(Video(out / "overlay.mp4")))


def test_ctrl_c_keeps_what_is_done(tmp_path, out, compiled):
    video = write_video(tmp_path / "long.mp4", CLIP * 40)
    command = [sys.executable, "-m", "saliency_ros.cli", "run", video, "--out", out, "--params", "le_meur"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not ((out / "foci.csv").exists() and rows(out)):
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "what was done is kept" in process.communicate()[1] and process.returncode == 130
    assert 0 < len(rows(out)) == len(list(Video(out / "overlay.mp4"))) < 1200 and (out / "heatmap.png").exists()


def test_a_run_that_cannot_start_loses_nothing(tmp_path, run, out):
    run(write_video(tmp_path / "clip.mp4", CLIP))
    (tmp_path / "junk.mp4").write_text("junk")
    for source, reason in (
        (tmp_path / "junk.mp4", "junk.mp4"),
        (tmp_path / "no", "no file"),
        (out / "overlay.mp4", "input"),
    ):
        code, errors = run(source, "--overwrite")
        assert code == 1 and reason in errors and len(rows(out)) == 30


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def put(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


@pytest.fixture
def still(tmp_path):
    cv2.imwrite(str(tmp_path / "still.png"), discs(THREE))
    return tmp_path / "still.png"


def test_only_what_an_earlier_run_wrote_is_replaced(still, run, out):
    names = "maps/floor.pgm", "maps/000000.png", "maps/floors/000000.png", "maps/saliency/best.png", "notes.csv"
    mine = dict.fromkeys(names, b"mine")
    put(out, mine)
    assert run(still, "--maps", "--seconds", "0.1")[0] == 0 and (out / "maps/visited/000002.png").exists()
    assert run(still, "--overwrite")[0] == 0
    assert contents(out).keys() == {*mine, *TABLES, "overlay.mp4", "heatmap.png"}
    assert mine.items() <= contents(out).items() and not (out / "maps/conspicuity").exists()


def test_a_map_whose_index_is_beyond_the_earlier_runs_frames_is_kept(still, run, out):
    assert run(still, "--maps")[0] == 0
    put(out, {"maps/saliency/202405.png": b"mine"})
    assert run(still, "--overwrite")[0] == 0
    assert not (out / "maps/saliency/000000.png").exists() and contents(out)["maps/saliency/202405.png"] == b"mine"


def test_the_results_of_version_1_are_left_unchanged(still, run, out):
    stored = dict.fromkeys(["overlay.mp4", "heatmap.png", "maps/conspicuity/color/000000.tiff"], b"old")
    stored["foci.csv"] = b"frame,stamp,x,y,score,status\n0,0.000000,,,,none\n"
    put(out, stored)
    code, errors = run(still, "--overwrite")
    assert code == 1 and "foci.csv is not a result in this release's format" in errors and contents(out) == stored


def test_a_parameter_file_of_version_1_is_migrated(still, run, caplog):
    assert run(still, "--params", str(Path(__file__).with_name("version_1.yaml")))[0] == 0
    assert "are now retina.reach" in caplog.text


@pytest.mark.parametrize("name", [*TABLES, "overlay.mp4", "heatmap.png", "maps/saliency/000000.png"])
def test_a_users_file_under_the_name_of_a_result_stops_the_run(still, run, out, name):
    put(out, {name: b"frame,stamp\n"})
    code, errors = run(still, "--overwrite", "--maps")
    assert code == 1 and name in errors and contents(out) == {name: b"frame,stamp\n"}


def test_saved_maps_are_not_replaced_by_their_own_results(still, run, out):
    run(still, "--maps")
    before = contents(out)
    code, errors = run(out / "maps/saliency", "--overwrite")
    assert code == 1 and "input" in errors and contents(out) == before


def test_a_new_table_is_written_and_replaced(still, run, out, monkeypatch):
    monkeypatch.setitem(TABLES, "more.csv", Table(("frame", "status"), lambda each: [[each.frame, each.status]]))
    assert run(still, "--seconds", "0.1")[0] == run(still, "--overwrite")[0] == 0
    assert (out / "more.csv").read_text() == "frame,status\n0,focus\n"


@contextmanager
def file_size_limit(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@pytest.mark.compatibility
def test_a_video_that_lost_a_frame_is_an_error(tmp_path):
    frames = [frame[:48, :64] for frame in CLIP[:6]]
    whole = write_video(tmp_path / "whole.mp4", frames).read_bytes()
    for limit in range(0, whole.rindex(b"stco") + 12, 11):  # only the encoder's name comes later
        with pytest.raises(OSError, match=r"cut\.mp4"), file_size_limit(limit):
            write_video(tmp_path / "cut.mp4", frames)


@pytest.mark.parametrize("name", ["foci.csv", "overlay.mp4", "heatmap.png", "maps/saliency/000000.png"])
def test_a_failed_write_is_an_error_that_names_the_file(tmp_path, run, out, name):
    source = write_video(tmp_path / "clip.mp4", CLIP[:1])
    options = ["--overwrite", *["--maps"] * name.startswith("maps")]
    run(source, *options)
    with file_size_limit(10 if name == "foci.csv" else (out / name).stat().st_size // 2):
        code, errors = run(source, *options)
    assert code == 1 and f"cannot write {out / name}" in errors


def test_no_progress_bar_goes_to_a_file(still, run):
    assert run(still) == (0, "")


def test_seconds_gives_a_scan_path(still, run, out, tmp_path):
    assert run(still, "--seconds", "6", "--rate", "10")[0] == 0
    assert len(rows(out)) == 60 and float(rows(out)[-1]["stamp"]) == 5.9
    assert sum(any(near(point(row), place) for row in rows(out)) for place in THREE) > 1
    for source, seconds in ((write_video(tmp_path / "clip.mp4", CLIP), "1"), (still, "1e308")):
        code, errors = run(source, "--seconds", seconds, "--overwrite")
        assert code == 1 and "--seconds" in errors


def test_p_overrides_the_file(still, run, out, tmp_path):
    (tmp_path / "mine.yaml").write_text("/**: {ros__parameters: {max_rate: 1, maps.encoding: 32FC1}}")
    options = ["--params", str(tmp_path / "mine.yaml"), "--seconds", "0.2", "--maps", "-p", "use_sim_time:=true"]
    assert run(still, *options, "-p", "max_rate:=5", "-p", "max_rate:=1.5e1")[0] == 0
    assert sorted(file.name for file in out.glob("maps/saliency/*")) == ["000000.tiff", "000002.tiff", "000004.tiff"]


@pytest.mark.parametrize(
    "text, reason",
    [("max_rate=5", "name:=value"), ("max_rat:=5", "nearest is 'max_rate'"), ("seed:=", "seed"), ("seed:=[", "seed")],
)
def test_a_bad_p_is_refused(still, run, out, text, reason):
    code, errors = run(still, "-p", text)
    assert code == 1 and reason in errors and not out.exists()


@pytest.mark.parametrize("arguments", [["--version"], ["run", "--version"]])
def test_version(arguments, capsys):
    with pytest.raises(SystemExit, match="0"):
        main(arguments)
    assert capsys.readouterr().out == f"saliency {version('saliency_ros')}\n"
