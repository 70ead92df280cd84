"""Scores against labelled boxes: cases small enough to work out on paper, and tiny data sets made here."""

from contextlib import closing

import cv2
import numpy as np
import pytest

from saliency_ros.cli import main
from saliency_ros.imaging.files import VideoWriter
from tools.rig.scenes import discs, texture

pd = pytest.importorskip("pandas", reason="the evaluate extra is not installed")

from saliency_ros.evaluation import boxes, targets  # noqa: E402
from saliency_ros.evaluation.box_sets import Labels, load_boxes  # noqa: E402
from saliency_ros.evaluation.boxes import Box, Seen  # noqa: E402
from saliency_ros.evaluation.report import summarise  # noqa: E402

HEADER = "video,frame,id,x,y,width,height\n"
FRAMES = 31
WALK = HEADER + "".join(f"walk,{at},ann,{125 + 8 * at},105,50,50\n" for at in range(FRAMES))
BOX, FAR = (100, 100, 40, 40), (300, 300, 40, 40)


def write_video(path, frames, rate=10):
    path.parent.mkdir(exist_ok=True)
    with closing(VideoWriter(path, rate)) as video:
        for frame in frames:
            video.write(frame)


@pytest.fixture
def walk(tmp_path):
    write_video(tmp_path / "videos/walk.mp4", (discs([(150 + 8 * at, 130)], on=texture()) for at in range(FRAMES)))
    (tmp_path / "boxes.csv").write_text(WALK)
    return tmp_path


def summary(root):
    assert main(["evaluate", str(root), "--out", str(root / "out")]) == 0
    return pd.read_csv(root / "out/summary.csv", index_col="model").loc["default.yaml"]


def scripted(root, see):
    """The scores of a model that sees `see(frame number)` in clips of 10 Hz."""
    models = {"scripted": lambda: lambda _, stamp: see(round(10 * stamp))}
    return summarise(boxes.score_boxes(load_boxes(root), models)).loc["scripted"]


def test_a_point_is_on_a_box_grown_by_a_fiftieth_of_the_width():
    points = [(90, 90), (150, 150), (89, 120), (120, 151), None]
    assert [boxes.on_box(point, np.array([FAR, BOX]), 500) for point in points] == [True, True, False, False, False]


def test_a_maps_point_is_the_middle_of_its_highest_cell_and_lights_the_boxes_that_touch_it():
    values = np.zeros((30, 40))
    assert boxes.highest_point(values, (640, 480)) is None
    values[2, 5], values[20, 20] = 0.1, 0.09
    assert boxes.highest_point(values, (640, 480)) == (87.5, 39.5)
    labels = [(95, 47, 9, 9), (-20, -20, 101, 53), (96, 32, 9, 9), (320, 320, 9, 9)]
    assert [boxes.lit(values, np.array(box), (640, 480)) for box in labels] == [True, True, False, False]


def test_only_the_first_three_regions_match_and_each_label_once():
    half, less = Box(100, 100, 40, 20), Box(100, 100, 40, 19)
    assert boxes.matches([less, half, Box(*BOX), Box(*FAR)], np.array([FAR, BOX])) == {1: half}


def test_a_new_id_counts_only_within_a_second_of_the_last_match():
    ids = [1, 1, 2, None, 3, None, None, 4]
    frames = [(Seen(None, [Box(*BOX, each)] if each else []), Labels(np.array([BOX]), ["a"])) for each in ids]
    assert boxes.id_changes(frames, rate=2) == {"id_changes_per_s": 2 / 2.5, "id_changes_per_s_weight": 2.5}


def test_pooled_measures_weigh_each_clip_and_the_others_do_not():
    rows = [("m", "a", 1, 1, 3), ("m", "b", 0, 0, 1), ("m", "c", np.nan, np.nan, np.nan)]
    scores = pd.DataFrame(rows, columns=["model", "stimulus", "plain", "pooled", "pooled_weight"])
    assert summarise(scores).loc["m"].to_dict() == {"plain": 0.5, "pooled": 0.75}


def test_scores_start_at_frame_3_and_leave_out_empty_frames(walk):
    (walk / "boxes.csv").write_text(HEADER + "".join(f"walk,{at},,100,100,40,40\n" for at in range(7)))
    scores = scripted(walk, lambda at: Seen(BOX[:2] if at < 4 else None, [Box(*BOX)], np.full((3, 4), at > 12)))
    assert scores[["focus_on_object", "whole_boxes", "objects_lit"]].tolist() == [1 / 4, 1, 0]
    assert scores["empty_frames_lit"] == pytest.approx(18 / 24) and "id_changes_per_s" not in scores


def test_activity_leaves_out_the_first_second_and_empty_frames_beside_occupied_ones():
    occupied = np.array([1, 0, 0, 0, 0, 1, 1, 0, 0, 0], bool)
    levels = [0, 1, 1, 0, 1, 0.1, 0.09, 1, 0, 0]
    assert boxes.activity(levels, occupied, 2) == {
        "occupied_active": 0.5,
        "empty_active": 0.25,
        "empty_active_weight": 4,
    }


@pytest.mark.parametrize(
    "text, expected",
    [
        (WALK, True),
        (WALK.replace("ann", ""), True),
        (WALK.replace("walk,9,ann,", "walk,9,bob,"), False),
        (WALK.replace("walk,0,ann,125,105,50,50\n", ""), False),
        (WALK.replace("ann", "") + "walk,0,,5,5,9,9\n", False),
    ],
    ids=["one id", "no ids", "two ids", "not in frame 0", "two boxes"],
)
def test_a_set_has_one_target_if_each_clip_follows_one_object_from_frame_0(walk, text, expected):
    (walk / "boxes.csv").write_text(text)
    assert targets.have_one_target(load_boxes(walk)) == expected


def test_held_and_found_of_a_model_that_stays_put_and_matches_red(walk):
    write_video(walk / "videos/wall.mp4", [texture()] * 16)
    (walk / "boxes.csv").write_text(WALK + "wall,0,1,638,0,2,2\nwall,15,1,638,0,2,2\n")

    def search(example):
        assert min(example.shape[:2]) >= 4
        match = float(example[..., 2].mean() > 180)
        return lambda _, stamp: Seen((270, 130) if stamp == 4 / 30 else None, [Box(*BOX, match=match)])

    model = targets.Steerable(lambda _, box: lambda *_: Seen(box[:2] + box[2:] / 2), search)
    scores = targets.score_targets(load_boxes(walk), {"scripted": model}).set_index("stimulus")
    measures = ["held", "found", "called_found", "other_called_found"]
    # Its grown box leaves the place where it began after frame 4, and is on (270, 130) in frame 15 but not 30.
    assert scores.loc["walk.mp4", measures].tolist() == pytest.approx([2 / 28, 1 / 2, 1, 0])
    assert scores.loc["wall.mp4", measures].tolist() == [1, 0, 0, 1]


def test_a_mover(walk, capsys):
    scores = summary(walk)
    assert (scores[["focus_on_object", "motion_on_object", "objects_lit", "occupied_active"]] > 0.9).all()
    assert scores[["held", "found", "called_found"]].tolist() == [1, 1, 1] and "other_called_found" not in scores
    assert capsys.readouterr().err == ""  # and so no progress bar


def test_clips_in_which_nothing_moves_need_no_rows(tmp_path):
    write_video(tmp_path / "videos/rest.mp4", [texture()] * 14)
    (tmp_path / "videos/._rest.mp4").write_text("left by macOS")
    (tmp_path / "videos/notes.txt").write_text("no clip")
    (tmp_path / "boxes.csv").write_text(HEADER)
    assert summary(tmp_path)[["empty_frames_lit", "empty_active"]].tolist() == [0, 0]


def test_photos_lose_their_labels_under_a_hundredth(tmp_path):
    (tmp_path / "images").mkdir()
    cv2.imwrite(str(tmp_path / "images/007.jpg"), discs([(300, 200)], radius=40))
    (tmp_path / "boxes.csv").write_text("image,x,y,width,height\n7,260,160,80,80\n7,10,10,50,50\n")
    assert scripted(tmp_path, lambda _: Seen(None, [Box(260, 160, 80, 80)]))["whole_boxes"] == 1
    scores = summary(tmp_path)
    assert scores["focus_on_object"] == 1 and "objects_lit" not in scores


@pytest.mark.parametrize(
    "text, reason",
    [
        (WALK.replace(",width,", ",w,"), "no column 'width'"),
        (WALK.replace("walk,3,", "run,3,"), "'run'"),
        (WALK.replace("walk,3,", "walk,3.5,"), "line 5: frame '3.5' is not a whole number"),
        (WALK.replace("walk,3,", f"walk,{FRAMES},"), f"has {FRAMES} frames; they count from 0"),
        (WALK.replace("133,105,50", "133,105,-50"), "line 3: width '-50.0' is not more than 0"),
        (WALK.replace(",105,", ",705,"), "lie outside the picture, which is 640x480"),
        (HEADER + "walk,4,,0.5,0.4,0.1,0.1\n", "0..1"),
    ],
    ids=range(7),
)
def test_a_fault_in_the_table_is_named(walk, capsys, text, reason):
    (walk / "boxes.csv").write_text(text)
    assert main(["evaluate", str(walk)]) == 1 and reason in capsys.readouterr().err
