"""Following a box and finding an example, on drawn scenes."""

import math

import cv2
import numpy as np
import pytest

from saliency_ros.appearance.example import FOUND, Example
from saliency_ros.appearance.follower import Follower
from saliency_ros.appearance.patches import describe

pytestmark = pytest.mark.compatibility

RED, GREEN, BLUE = (30, 30, 220), (40, 180, 40), (220, 60, 30)
FRAME = 1 / 30
STILL = (0.0, 0.0)
WALLS = ["plain", "textured"]


def wall(kind, seed=0):
    random = np.random.default_rng(seed)
    if kind == "plain":
        return random.normal(128, 1, (240, 320, 3)).astype(np.uint8)
    blotches = random.integers(80, 180, (40, 53, 3), dtype=np.uint8)
    return cv2.resize(blotches, (320, 240), interpolation=cv2.INTER_CUBIC)


def draw(picture, x, y, radius=12, shape="disc", colour=RED):
    down, across = np.abs(np.mgrid[:240, :320] + 0.5 - np.reshape((y, x), (2, 1, 1)))
    far, near = np.maximum(down, across), np.minimum(down, across)
    outside = {
        "disc": np.hypot(down, across) - radius,
        "square": far - 0.9 * radius,
        "cross": np.maximum(far - radius, near - radius / 3),
    }[shape]
    cover = np.clip(0.5 - outside, 0, 1)[..., None]
    return (picture * (1 - cover) + cover * colour).astype(np.uint8)


def grey(picture):
    return cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), cv2.COLOR_GRAY2BGR)


def around(x, y, radius=12):
    return x - radius, y - radius, x + radius, y + radius


def centre(box):
    return (box[0] + box[2]) / 2, (box[1] + box[3]) / 2


@pytest.mark.parametrize("kind", WALLS)
@pytest.mark.parametrize("camera", [np.asarray, grey])
def test_a_disc_is_followed_past_identical_ones(kind, camera):
    scene = draw(draw(wall(kind), 130, 150), 200, 90)
    follower = Follower(camera(draw(scene, 60, 120)), around(60, 120))
    for x in range(64, 260, 4):
        follower.step(camera(draw(scene, x, 120)), STILL, FRAME)
        assert follower.visible
        assert math.dist(centre(follower.box), (x, 120)) < 4


@pytest.mark.parametrize("kind", WALLS)
@pytest.mark.parametrize("radii", [(12, 30), (30, 12)])
def test_the_box_follows_a_change_of_size(kind, radii):
    scene = wall(kind)
    follower = Follower(draw(scene, 160, 120, radii[0]), around(160, 120, radii[0]))
    for radius in np.geomspace(*radii, 60):
        follower.step(draw(scene, 160, 120, radius), STILL, FRAME)
    assert follower.box[2] - follower.box[0] == pytest.approx(2 * radii[1], rel=0.25)


@pytest.mark.parametrize("kind", WALLS)
def test_a_disc_is_taken_up_again_after_passing_behind_a_pillar(kind):
    scene, seen = wall(kind), {}
    follower = Follower(draw(scene, 60, 120), around(60, 120))
    for x in range(63, 250, 3):
        picture = draw(scene, x, 120)
        picture[:, 130:190] = 70
        follower.step(picture, STILL, FRAME)
        seen[x] = follower.visible
    assert not seen[159]
    assert follower.visible
    assert math.dist(centre(follower.box), (249, 120)) < 5


@pytest.mark.parametrize("kind", WALLS)
@pytest.mark.parametrize("camera", [np.asarray, grey])
def test_a_removed_disc_is_not_swapped_for_its_twin_and_is_found_on_its_return(kind, camera):
    scene = draw(wall(kind), 195, 120)
    follower = Follower(camera(draw(scene, 160, 120)), around(160, 120))
    for _ in range(60):
        follower.step(camera(scene), STILL, FRAME)
        assert not follower.visible
    for _ in range(20):
        follower.step(camera(draw(scene, 120, 90)), STILL, FRAME)
    assert follower.visible
    assert math.dist(centre(follower.box), (120, 90)) < 4


def test_a_featureless_patch_moves_with_the_scene():
    follower = Follower(wall("plain"), around(100, 100))
    for seed in range(10):
        follower.step(wall("plain", seed), (3.0, -1.0), FRAME)
    assert follower.visible
    assert follower.box == pytest.approx(around(130, 90))


@pytest.mark.parametrize("side", [8, 30, 200])
@pytest.mark.parametrize("axis", [0, 1])
def test_samples_lie_at_the_centres_of_their_cells(side, axis):
    ramp = np.indices((256, 256, 3), np.uint8)[axis]
    shifts = np.array([0, 0.3, 0.9])
    levels = 256 * describe(ramp, [(120 + by, 120 + by, side, side) for by in shifts], (8, 8)).planes[:, 0] ** 2
    expected = shifts[:, None, None] + 119.5 + (np.indices((8, 8))[axis] - 3.5) * side / 8
    np.testing.assert_allclose(levels, expected, atol=0.01)


@pytest.mark.parametrize(
    "box", [(100, 100, 102, 102), (0, 0, 320, 240), (-20, -20, 15, 15), (300, 100, 400, 140), (50, 0, 52, 240)]
)
def test_any_box_stays_put_in_a_still_scene(box):
    scene = wall("textured")
    follower = Follower(scene, box)
    for _ in range(60):
        follower.step(scene, STILL, FRAME)
    assert follower.visible
    assert follower.box == pytest.approx(box, abs=1 + 0.05 * max(box[2] - box[0], box[3] - box[1]))


@pytest.mark.parametrize("radius", [4, 12, 30])
@pytest.mark.parametrize("error", [(30, 0), (-21, 21), (0, -14)])
def test_look_near_allows_for_a_poor_aim(radius, error):
    scene = wall("textured")
    follower = Follower(draw(scene, 60, 60, radius), around(60, 60, radius))
    follower.step(scene, STILL, FRAME)
    aim, expected = around(200 + error[0], 150 + error[1], radius), follower.box
    assert not follower.look_near(scene, aim)
    assert (follower.visible, follower.box) == (False, expected)
    assert follower.look_near(draw(scene, 200, 150, radius), aim)
    assert follower.visible
    assert math.dist(centre(follower.box), (200, 150)) < 3


def crop_of(kind, shape="disc", colour=RED):
    return draw(wall(kind, seed=1), 160, 120, 14, shape, colour)[104:136, 144:176]


def search(example, picture, scale=1.0, objects=()):
    return [example.step(picture, scale, objects) for _ in range(5)][-1]


@pytest.mark.parametrize("kind", WALLS)
@pytest.mark.parametrize("shape", ["disc", "square", "cross"])
@pytest.mark.parametrize("radius", [8, 14, 26])
def test_an_example_is_told_from_other_shapes_and_colours(kind, shape, radius):
    scene = draw(draw(wall(kind), 50, 60, radius, shape, GREEN), 160, 60, radius, shape, BLUE)
    for x, other in zip((50, 160), sorted({"disc", "square", "cross"} - {shape}), strict=True):
        scene = draw(scene, x, 180, radius, other)
    assert search(Example(crop_of(kind, shape)), scene).score < FOUND

    scene, example = draw(scene, 263, 131, radius, shape), Example(crop_of(kind, shape))
    match = search(example, scene)
    assert match.score >= FOUND
    assert math.dist(centre(match.box), (263, 131)) < radius / 4
    assert example.score(scene, match.box) == pytest.approx(match.score, abs=0.05)


@pytest.mark.parametrize(("grey_crop", "camera"), [(True, grey), (True, np.asarray), (False, grey)])
def test_a_pattern_is_found_when_either_side_is_grey(grey_crop, camera):
    scene = wall("textured")
    crop = cv2.resize(scene[50:90, 200:240], None, fx=3, fy=3)
    match = search(Example(grey(crop)[..., 0] if grey_crop else crop), camera(scene), scale=0.4)
    assert match.score >= FOUND
    assert math.dist(centre(match.box), (220, 70)) < 4


def test_a_match_is_kept_as_it_moves_dropped_when_it_goes_and_found_again():
    scene, example = wall("textured"), Example(crop_of("textured"))
    search(example, draw(scene, 40, 120, 14))
    for x in range(45, 280, 5):
        match = example.step(draw(scene, x, 120, 14), 1.0, [])
        assert match.score >= FOUND
        assert math.dist(centre(match.box), (x, 120)) < 5
    assert all(match is None or match.score < FOUND for match in (example.step(scene, 1.0, []) for _ in range(20)))
    back = draw(scene, 100, 50, 14)
    assert [example.step(back, 1.0, []) for _ in range(20)][-1].score >= FOUND


def test_a_known_object_is_tried_even_at_a_size_that_is_not_scanned():
    scene = draw(wall("plain"), 160, 120, 70)
    match = search(Example(crop_of("plain")), scene, objects=[around(160, 120, 70)])
    assert match.score >= FOUND
    assert match.box == pytest.approx(around(160, 120, 80), abs=8)


def test_a_swatch_of_one_colour_finds_that_colour():
    match = search(
        Example(np.full((12, 12, 3), RED, np.uint8)), draw(draw(wall("plain"), 80, 60), 200, 99, colour=BLUE)
    )
    assert match.score >= FOUND
    assert math.dist(centre(match.box), (80, 60)) < 12


@pytest.mark.parametrize("shape", [(4, 4), (4, 900, 3), (900, 4, 3), (1500, 2000, 3)])
@pytest.mark.parametrize("scale", [0.08, 5.0])
def test_any_crop_gives_a_score_in_range(shape, scale):
    example = Example(np.random.default_rng(0).integers(0, 256, shape, dtype=np.uint8))
    match = search(example, wall("textured"), scale, [(0, 0, 320, 240), (-5, -5, 1, 1)])
    assert 0 <= match.score <= 1
    assert np.isfinite(match.box).all()


@pytest.mark.parametrize("camera", [np.asarray, grey])
def test_a_pattern_from_another_scene_is_not_found(camera):
    example = Example(camera(wall("textured", seed=5))[50:90, 200:240])
    assert search(example, camera(wall("textured"))).score < FOUND


def test_a_faint_speck_is_followed_and_not_taken_for_a_featureless_patch():
    sky = wall("plain")
    follower = Follower(draw(sky, 100, 100, 1.2, colour=(105, 105, 105)), around(100, 100, 6))
    for x in range(101, 140):
        follower.step(draw(sky, x, 100, 1.2, colour=(105, 105, 105)), STILL, FRAME)
    assert math.dist(centre(follower.box), (139, 100)) < 3
