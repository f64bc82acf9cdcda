"""Saved pages, as a browser shows them."""

import os
import shutil

import numpy as np
import pytest

import eqsat
from eqsat import explore

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
OFFLINE = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]
OFFLINE += ["--no-first-run", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND"]
RULES = "views_compose", "view_into_elementwise"
AWKWARD = "<img src=x onerror=alert(1)>"


@pytest.fixture(scope="module")
def browser():
    if not (CHROMIUM and shutil.which("neato")):
        (pytest.fail if os.environ.get("EQSAT_REQUIRE_CHROMIUM") else pytest.skip)("needs Chromium and Graphviz")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=OFFLINE)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a view's page. No page may raise an error or ask for another file."""
    page, faults = browser.new_page(offline=True, viewport={"width": 1100, "height": 800}), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.is_navigation_request() or faults.append(request.url))

    def opened(view, name="page.html"):
        view.save(tmp_path / name)
        page.goto((tmp_path / name).as_uri())
        return page

    yield opened
    page.close()
    assert not faults


@pytest.fixture(scope="module")
def result():
    program = eqsat.trace(lambda x, mean: np.tanh(x.T - mean).T, "tensor<8x32xf32>", "tensor<1x8xf32>")
    text = eqsat.optimize(program, rules=[]).mlir.replace("@traced", f'@"{AWKWARD}"')
    return eqsat.optimize(text, rules=[eqsat.default_rules()[name] for name in RULES])


def frame(page):
    """The caption and the picture that can be seen."""
    [picture] = page.locator("img:visible").all()
    assert picture.evaluate("image => image.naturalWidth > 0 && image.width < innerWidth")
    [caption] = [line for line in page.inner_text("body").splitlines() if line.startswith(("After ", "As written"))]
    return caption.partition(":")[0], picture.get_attribute("src")


def test_the_slider_follows_the_keys_and_the_mouse(show, result):
    page, last = show(explore.egraph(result)), len(result._egraphs.units[0].iterations)
    assert AWKWARD in page.inner_text("body")
    caption, final = frame(page)
    assert caption == f"After iteration {last}"
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowLeft")
    assert frame(page)[0] == f"After iteration {last - 1}"
    page.locator("input").click(position={"x": 1, "y": 5})
    assert frame(page)[0] == "As written" and frame(page)[1] != final
    page.locator("img:visible").click()
    page.keyboard.press("ArrowRight")
    assert frame(page)[0] == "After iteration 1"


def test_each_page_draws_its_pictures_and_fits_the_window(show, result):
    views = [explore.interactions(result), explore.vregs((20, 200), "bf16")]
    for at, view in enumerate([*views, explore.derivation(result), explore.activity(result), explore.costs(result)]):
        page = show(view)
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert all(widths) and bool(widths) == (at < len(views))
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_what_is_folded_opens(show, result):
    page = show(explore.derivation(result, chains=0))
    assert "views_compose" not in page.inner_text("body")
    page.click("summary")
    assert "views_compose" in page.inner_text("body")


def test_a_saved_picture_opens_as_svg(show, result):
    page = show(explore.egraph(result, "%arg1"), "graph.svg")
    assert page.evaluate("document.documentElement instanceof SVGSVGElement")
    assert "%arg1 : 1x8xf32" in page.locator("text").all_text_contents()
