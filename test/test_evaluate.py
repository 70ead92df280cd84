"""`saliency evaluate`, on tiny data sets made here."""

from contextlib import closing

import cv2
import numpy as np
import pytest

from saliency_ros.cli import main
from saliency_ros.imaging.files import VideoWriter
from tools.rig.scenes import THREE, discs, only, texture

pd = pytest.importorskip("pandas", reason="the evaluate extra is not installed")

from saliency_ros.evaluation.datasets import load_dataset  # noqa: E402

TABLE = "image,observer,index,x,y,duration_ms\n" + "".join(
    f"00{at},{observer},0,{x + observer}.5,{y},200\n" for at, (x, y) in enumerate(THREE) for observer in range(4)
)


@pytest.fixture
def stills(tmp_path):
    (tmp_path / "images").mkdir()
    for at, place in enumerate(THREE):
        cv2.imwrite(str(tmp_path / f"images/00{at}.jpg"), discs([place]))
    (tmp_path / "fixations.csv").write_text(TABLE)
    return tmp_path


@pytest.fixture
def clip(tmp_path):
    (tmp_path / "videos").mkdir()
    places = [(150 + 8 * at, 130) for at in range(21)]
    with closing(VideoWriter(tmp_path / "videos/=walk.mp4", 25)) as video:
        for place in places:
            video.write(discs([place], on=texture()))
    return places


def summary(root, *options):
    assert main(["evaluate", str(root), "--out", str(root / "out"), *options]) == 0
    return pd.read_csv(root / "out/summary.csv", index_col="model")


def test_stills(stills):
    scores = summary(stills, "--params", "default", "le_meur")
    assert (scores.loc[["default.yaml", "le_meur.yaml", "human"], "nss"] > 3).all()
    assert scores.loc["uniform", ["nss", "auc", "cc"]].tolist() == [0, 0.5, 0]
    assert all(cv2.imread(str(stills / "out" / name)) is not None for name in ("scores.png", "roc.png"))
    assert main(["evaluate", str(stills), "--out", str(stills / "out")]) == 1


def test_foci(stills):
    scores = summary(stills, "--seeds", "2", "--only", "001").loc["default.yaml"]
    assert scores["cc"] > 0.9 and scores["reproducibility"] > 0.9 and scores["fixation_ms"] == 10_000


def test_a_video_from_raw_samples(tmp_path, clip):
    lines = [f"=walk,{observer},{40 * at},{x},{y}\n" for observer in "ab" for at, (x, y) in enumerate(clip)]
    (tmp_path / "samples.csv").write_text("video,observer,time_ms,x,y\n" + "".join(lines))
    scores = summary(tmp_path, "--pixels-per-degree", "30")
    assert scores.loc["default.yaml", "nss"] > 3 and scores.loc["flicker", "cc"] > scores.loc["centred", "cc"]
    assert ",'=walk.mp4," in (tmp_path / "out/scores.csv").read_text()


def test_movers(tmp_path, clip):
    (tmp_path / "masks/=walk").mkdir(parents=True)
    for at, place in enumerate(clip):
        cv2.imwrite(str(tmp_path / f"masks/=walk/{at:05d}.png"), only(place, 25))
    scores = summary(tmp_path).loc["default.yaml"]
    assert scores["motion_on_mover"] == scores["saliency_on_mover"] == 1 and scores["mover_kept"] > 0.9


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", ";").replace(".", ","),
        TABLE.replace(",", "\t"),
        "My study,,\n\n" + TABLE.replace("image,", " Image ,") + ",,,,,\n\n",
        TABLE.replace("\n00", "\n"),
    ],
    ids=["windows", "semicolons", "tabs", "title", "zeros lost"],
)
def test_a_spreadsheets_table_reads_like_a_clean_one(stills, text):
    def read():
        return [(each.path, each.fixations.to_numpy().tolist()) for each in load_dataset(stills)]

    clean = read()
    (stills / "fixations.csv").write_bytes(text.encode())
    assert read() == clean and np.shape(clean[0][1]) == (4, 4)


@pytest.mark.parametrize(
    "text, reason",
    [
        (TABLE.replace(",y,", ",z,"), "no column 'y'"),
        (TABLE.replace("002,", "beach,"), "'beach'"),
        (TABLE.replace("131.5", "left"), "line 3: x 'left' is not a number"),
        (TABLE.replace("131.5", '"1,315"'), "ambiguous"),
    ],
    ids=range(4),
)
def test_a_fault_in_the_table_is_named(stills, capsys, text, reason):
    (stills / "fixations.csv").write_text(text)
    assert main(["evaluate", str(stills)]) == 1 and reason in capsys.readouterr().err


@pytest.mark.parametrize(
    "points, reason",
    [
        ([(0.2, 0.3), (0.9, 0.5), (1.02, 0.4)], "0..1"),
        ([(130, 140), (900, 500), (1500, 800)], "67% of the fixations on"),
        ([(130, 140), (-90, 50), (80, -60)], "outside the picture, which is 640x480"),
    ],
    ids=["shares", "a larger screen", "from the centre"],
)
def test_gaze_that_is_mostly_not_in_the_pictures_pixels_is_refused(stills, capsys, points, reason):
    (stills / "fixations.csv").write_text("image,observer,x,y\n" + "".join(f"000,a,{x},{y}\n" for x, y in points))
    assert main(["evaluate", str(stills)]) == 1 and reason in capsys.readouterr().err


def test_some_gaze_outside_the_picture_is_left_out(stills, capsys):
    (stills / "fixations.csv").write_text(TABLE + "000,0,1,900,500,200\n000,1,1,0,0,200\n")
    assert summary(stills).loc["default.yaml", "nss"] > 3
    assert capsys.readouterr().err == ""  # and so no progress bar
