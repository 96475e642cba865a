import io
import re
from functools import partial

import numpy as np
import pytest
from matplotlib.image import imread
from playwright.sync_api import Locator, expect
from scipy.spatial.distance import cdist

from neighborlab import ThresholdedKNNClassifier, sweep_maps
from neighborlab.datasets import load_mnist
from study.stored import ROOT, open_result
from study.tsne.maps import LabeledPoints
from study.tsne.shapes import make_shape


@pytest.fixture(params=["chromium", "firefox"])
def browser_name(request):
    return request.param


def needs_chromium(browser_name):
    if browser_name != "chromium":
        pytest.skip("Playwright can neither touch an ordinary Firefox nor turn its scripts off.")


@pytest.fixture
def tap(browser_name):
    """A finger in Chromium, and the mouse in Firefox."""
    return Locator.tap if browser_name == "chromium" else Locator.click


def read(page, name, path):
    return page.evaluate(f"Bokeh.documents[0].get_model_by_name({name!r}).{path}")


def column(page, source, name):
    script = "([s, c]) => Array.from(Bokeh.documents[0].get_model_by_name(s).data[c])"
    return np.array(page.evaluate(script, [source, name]))


def slide(page, name, value):
    slider = page.get_by_role("slider", name=name, exact=True)
    slider.fill(str(slider.evaluate(f"s => JSON.parse(s.dataset.texts).indexOf('{value:g}')")))


def place_of(page, exponent, threshold):
    return page.evaluate(f"""() => {{
        const {{frame}} = Bokeh.index.find_one(Bokeh.documents[0].get_model_by_name("panel"))
        return {{x: frame.x_scale.compute({exponent}), y: frame.y_scale.compute({threshold})}}
    }}""")


@pytest.fixture(scope="module")
def accuracy():
    result = open_result("knn_held_out")
    return 100 * result.correct.astype(float) / result.n_scored


def test_the_grid_shows_every_stored_accuracy_and_the_chapters_best(visit, accuracy):
    page = visit("book/explore_grid.html")
    choice = {"dataset": "mnist", "images": "choosing", "weighting": "linear_rooted", "k": 12}

    def shows(**change):
        choice.update(change)
        panel = accuracy.sel(choice).values
        top = accuracy.sel(dataset=choice["dataset"], images=choice["images"]).max().item()
        expect(page.locator("#best")).to_contain_text(f"{panel.max():.1f}%")
        image = page.evaluate("[...Bokeh.documents[0].get_model_by_name('cells').data.image[0]]")
        np.testing.assert_allclose(image, 1 + top - panel.ravel())
        assert read(page, "colors", "low") <= min(image) < max(image) < read(page, "colors", "high")

    shows()
    page.get_by_label("weighting", exact=True).select_option("reciprocal rooted")
    slide(page, "k", 8)
    shows(weighting="reciprocal_rooted", k=8)
    expect(page.locator("#best")).to_contain_text("86.8% at threshold 0.83, exponent 0.3")
    page.get_by_label("data", exact=True).select_option("Fashion-MNIST")
    shows(dataset="fashion")
    page.get_by_label("images", exact=True).select_option("9,000 held out")
    shows(images="held out")


def test_a_collapse_is_painted_darker_than_a_dip(visit, accuracy):
    page = visit("book/explore_grid.html")
    page.get_by_label("data", exact=True).select_option("Fashion-MNIST")
    panel = accuracy.sel(dataset="fashion", images="choosing", weighting="linear_rooted", k=12)
    picture = imread(io.BytesIO(page.locator(".explorer .plot").screenshot()))
    brightness = []
    for target in (77, 70, 56):
        threshold = abs(panel.sel(exponent=1) - target).idxmin().item()
        assert abs(panel.sel(exponent=1, threshold=threshold) - target) < 3
        place = place_of(page, 1, threshold)
        brightness.append(picture[int(place["y"]), int(place["x"]), 1])
    assert (np.diff(brightness) < -0.08).all()


def test_a_tap_or_a_key_picks_a_cell_and_its_value_stays(visit, phone, tap, accuracy):
    page = visit("book/explore_grid.html", **phone)
    panel = accuracy.sel(dataset="mnist", images="choosing", weighting="linear_rooted", k=12)

    def picked():
        shown, *cell = map(float, re.findall(r"\d[\d.]*", page.locator("#cell").inner_text()))
        assert shown == pytest.approx(panel.sel(threshold=cell[0], exponent=cell[1]).item())
        assert [read(page, "picked", f"data.{axis}[0]") for axis in "yx"] == cell
        return cell

    tap(page.locator(".explorer .plot"), position=place_of(page, 15, 0.8))
    expect(page.locator("#cell")).not_to_contain_text("threshold 0,")
    threshold, exponent = picked()
    assert threshold == pytest.approx(0.8, abs=0.011) and exponent == pytest.approx(15, abs=0.11)
    page.get_by_role("slider", name="exponent").press("ArrowLeft")
    assert picked() == pytest.approx([threshold, exponent - 0.1])


@pytest.mark.parametrize("device", ["mouse", "finger"])
@pytest.mark.parametrize(("milliseconds", "slide_by"), [(350, 0), (0, 8)])
def test_a_slow_or_sliding_press_picks_a_cell(
    visit, phone, browser_name, device, milliseconds, slide_by
):
    if device == "finger":
        needs_chromium(browser_name)
    page = visit("book/explore_grid.html", **(phone if device == "finger" else {}))
    plot = page.locator(".explorer .plot")
    plot.evaluate("plot => plot.scrollIntoView({block: 'center', behavior: 'instant'})")
    box, place = plot.bounding_box(), place_of(page, 15, 0.5)
    x, y = box["x"] + place["x"], box["y"] + place["y"]
    if device == "mouse":
        page.mouse.move(x, y - slide_by)
        page.mouse.down()
        page.wait_for_timeout(milliseconds)
        page.mouse.move(x, y)
        page.mouse.up()
    else:
        send = partial(page.context.new_cdp_session(page).send, "Input.dispatchTouchEvent")
        send({"type": "touchStart", "touchPoints": [{"x": x, "y": y - slide_by}]})
        page.wait_for_timeout(milliseconds)
        send({"type": "touchMove", "touchPoints": [{"x": x, "y": y}]})
        send({"type": "touchEnd", "touchPoints": []})
    expect(page.locator("#cell")).to_contain_text(
        re.compile(r"threshold 0.(49|5|51), exponent (14.9|15|15.1)$")
    )


def test_the_map_row_and_overlap_follow_a_slider_that_says_gamma(visit):
    result = open_result("tsne_mnist_gamma")
    page = visit("book/explore_map.html")
    slider = page.get_by_role("slider", name="gamma")
    assert page.locator(".explorer .plot").bounding_box()["width"] > 400
    slider.press("End")
    for gamma in result.gamma.values[::-1]:
        expect(slider).to_have_attribute("aria-valuetext", f"gamma {gamma:g}")
        expect(page.locator("label", has=slider)).to_have_text(f"gamma {gamma:g}")
        stored = result.sel(gamma=gamma)
        np.testing.assert_allclose(column(page, "overlap", "y"), stored.overlap)
        np.testing.assert_allclose(column(page, "row", "y"), stored.mean_row)
        assert stored.mean_row.max() < read(page, "row plot", "y_range.end")
        x = column(page, "points", "x")
        assert np.corrcoef(x, stored.embedding[: len(x), 0])[0, 1] > 1 - 1e-6
        slider.press("ArrowLeft")


def test_the_map_zooms_singles_out_4_and_9_and_colors_by_overlap(visit, phone, tap):
    stored = open_result("tsne_mnist_gamma").sel(gamma=1)
    page = visit("book/explore_map.html", **phone)
    tap(page.get_by_label("only 4 and 9"))
    rows = np.flatnonzero(stored.digit[:20_000].isin([4, 9]))
    assert np.array_equal(column(page, "points", "digit"), stored.digit[rows])
    page.get_by_label("color", exact=True).select_option("neighbors kept")
    assert read(page, "by overlap", "visible") and not read(page, "by digit", "visible")
    spaces = LabeledPoints.of_images("mnist", 0, 70_000).x, stored.embedding.values
    lists = [cdist(space[rows[:10]], space).argsort()[:, 1:31] for space in spaces]
    expected = [len(set(a) & set(b)) / 30 for a, b in zip(*lists, strict=True)]
    np.testing.assert_allclose(column(page, "points", "overlap")[:10], expected, atol=1e-6)

    def width():
        return read(page, "map", "x_range.end") - read(page, "map", "x_range.start")

    framed = width()
    for name, expected in (
        ("zoom in", 1 / 1.4),
        ("zoom in", 1 / 1.96),
        ("zoom out", 1 / 1.4),
        ("reset", 1),
    ):
        tap(page.get_by_role("button", name=name))
        assert width() == pytest.approx(expected * framed)


def test_a_pinch_zooms_the_map(visit, phone, browser_name):
    needs_chromium(browser_name)
    page = visit("book/explore_map.html", **phone)
    plot = page.locator(".explorer .plot")
    plot.scroll_into_view_if_needed()
    box, screen = plot.bounding_box(), page.context.new_cdp_session(page)
    for kind, apart in [("touchStart", 20), *(("touchMove", apart) for apart in (40, 60, 80, 100))]:
        fingers = [{"x": 187 + side * apart, "y": box["y"] + 150} for side in (-1, 1)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
    page.wait_for_function("Bokeh.documents[0].get_model_by_name('map').x_range.span < 1.99")


def in_view(page):
    """Which of the drawn points lie in the map's frame."""
    places = {axis: column(page, "points", axis) for axis in "xy"}
    ends = {
        axis: [read(page, "map", f"{axis}_range.{end}") for end in ("start", "end")]
        for axis in "xy"
    }
    return np.all([(ends[a][0] <= places[a]) & (places[a] <= ends[a][1]) for a in "xy"], axis=0)


def test_on_a_laptop_4_and_9_are_framed_beside_the_controls_and_keys_pan(visit):
    page = visit("book/explore_map.html", viewport={"width": 1366, "height": 657})
    plot, zoom_in = page.locator(".explorer .plot"), page.get_by_role("button", name="zoom in")
    box, button = plot.bounding_box(), zoom_in.bounding_box()
    assert box["y"] + box["height"] <= 657 and box["x"] > button["x"] + button["width"]
    page.get_by_label("only 4 and 9").check()
    zoom_in.click()
    for key in ("Home", "End"):
        digits = column(page, "points", "digit")
        assert min(in_view(page)[digits == digit].mean() for digit in (4, 9)) > 0.9
        page.get_by_role("slider", name="gamma").press(key)

    zoom_in.click()
    for key, axis, sign in (("ArrowRight", "x", 1), ("ArrowRight", "x", 1), ("ArrowDown", "y", -1)):
        before = read(page, "map", f"{axis}_range.start")
        plot.press(key)
        assert sign * (read(page, "map", f"{axis}_range.start") - before) > 0
    shown = column(page, "points", "overlap")[in_view(page)]
    assert 0 < len(shown) < 0.95 * len(digits)
    expect(page.locator("#summary")).to_contain_text(
        f"{len(shown):,} points in view keep {shown.mean():.1%}"
    )
    expect(page.locator("article a[href$='tsne_mnist_gamma.nc']")).to_contain_text("coordinates")


def test_a_tied_vote_is_told_as_a_tie(visit):
    page = visit("book/explore_distance.html")
    page.locator(".digits label").nth(16).click()
    page.get_by_label("weighting", exact=True).select_option("average")
    expect(page.locator("#vote")).to_have_text(
        "Wrong: the true label is 8, and the vote is tied between 2 and 8, with 42% each. "
        "A tie goes to the smallest label, 2."
    )


def test_a_high_threshold_and_a_large_exponent_pick_some_other_neighbors(visit):
    page, lists = visit("book/explore_distance.html"), []
    for threshold, exponent in ((0.8, 2), (0, 20)):
        slide(page, "threshold", threshold)
        slide(page, "exponent", exponent)
        pictures = "canvases => canvases.map(canvas => canvas.toDataURL())"
        lists.append(set(page.eval_on_selector_all(".voter canvas:first-child", pictures)))
    assert 0 < len(lists[0] & lists[1]) < 12


@pytest.mark.parametrize("device", ["keyboard", "touch"])
def test_the_playground_follows_its_controls(visit, phone, tap, device):
    page = visit("notebooks/what_gamma_does.html", **(phone if device == "touch" else {}))
    gamma, summary = page.get_by_role("slider", name="gamma"), page.locator("#summary")

    def picture(name):
        return page.locator(f".explorer #{name}").evaluate("canvas => canvas.toDataURL()")

    def near_overlap():
        return int(re.search(r"keeps (\d+)%", summary.inner_text())[1]) / 100

    expect(summary).to_contain_text("4 separate groups")
    clusters = picture("truth")
    page.get_by_label("shape", exact=True).select_option("sheet")
    sheet, standard = picture("truth"), picture("map")
    if device == "touch":
        tap(gamma, position={"x": 2, "y": 16})
    else:
        gamma.press("Home")
    expect(gamma).to_have_attribute("aria-valuetext", "gamma 0")
    expect(summary).to_contain_text("1 separate group.")
    assert picture("truth") == sheet != clusters and picture("map") != standard
    slide(page, "perplexity", 100)
    overlap = sweep_maps(make_shape("sheet", 1500, 0)[0], 100, 0, k_max=10, progress=False).overlap
    assert near_overlap() == pytest.approx(overlap.mean().item(), abs=0.02)


@pytest.mark.parametrize(
    ("threshold", "exponent", "local_scaling", "weighting"),
    [(0, 2, 0, "linear_rooted"), (0.2, 20, 0, "reciprocal"), (0.8, 1, 12, "linear")],
)
def test_the_distance_explorer_shows_the_classifiers_pixels_and_vote(
    visit, phone, tap, threshold, exponent, local_scaling, weighting
):
    X, y, X_test, _ = load_mnist(n_train=1000, n_test=1000)
    page = visit("book/explore_distance.html", **phone)
    choice = page.locator(".digits label").nth(17)
    tap(choice)
    query = X_test[[int(choice.locator("input").get_attribute("aria-label").split()[2][:-1])]]
    slide(page, "threshold", threshold)
    slide(page, "exponent", exponent)
    page.get_by_label("weighting", exact=True).select_option(weighting.replace("_", " "))
    page.get_by_label("local scaling").set_checked(bool(local_scaling))

    model = ThresholdedKNNClassifier(
        12, threshold, exponent, weighting, local_scaling=local_scaling
    )
    shares = model.fit(X, y).predict_proba(query)[0]
    expect(page.locator("#vote")).to_contain_text(f"{shares.argmax()} wins with {shares.max():.0%}")
    pixels = """canvases => canvases.map(canvas =>
        [...canvas.getContext("2d").getImageData(0, 0, 28, 28).data].filter((_, i) => i % 4 == 3))"""
    drawn = np.reshape(page.eval_on_selector_all(".voter canvas", pixels), (12, 2, 784))
    (distances,), (rows,) = model.kneighbors(query)
    shown = [
        text.split()[-1].replace(",", "") for text in page.locator(".voter small").all_inner_texts()
    ]
    np.testing.assert_allclose(np.float64(shown), distances, rtol=0.006)
    euclidean = ThresholdedKNNClassifier(12).fit(X, y).kneighbors(query)[1]
    is_new = [text.startswith("new") for text in page.locator(".voter span").all_inner_texts()]
    assert is_new == np.isin(rows, euclidean, invert=True).tolist()
    voters = X[rows]
    gaps = np.rint(255 * abs(voters - query))
    np.testing.assert_allclose(drawn[:, 0], 255 * voters, atol=0.01)
    terms = (gaps > round(255 * threshold)) * 255 * (gaps / 255) ** exponent
    np.testing.assert_allclose(drawn[:, 1], terms, atol=0.51)


@pytest.mark.parametrize(
    "name",
    [
        *(f"book/explore_{name}.html" for name in ("distance", "grid", "map")),
        "notebooks/what_gamma_does.html",
    ],
)
def test_each_is_small_and_has_a_figure_without_javascript(visit, browser_name, name):
    needs_chromium(browser_name)
    assert (ROOT / "_build" / "html" / name).stat().st_size < 15e6
    page = visit(name, java_script_enabled=False)
    expect(page.locator(".explorer")).to_be_hidden()
    expect(page.locator("article figure img").first).to_be_visible()
