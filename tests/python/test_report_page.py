# SPDX-License-Identifier: BSD-3-Clause
"""The page of `clsweep report` in a real browser."""

import json
import re
import shutil

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from clsweep.analysis.report import write_report
from reporting import HOSTILE, HOSTILE_KNOB, failure, hostile_rows, space, write
from sweeping import PATIENCE_S


class Page:
    """A report in the browser, with every chart drawn."""

    def __init__(self, browser, path):
        self.browser, self.address = browser, path.as_uri()
        browser.get("about:blank")
        browser.get_log("performance")
        browser.get(self.address)
        for figure in self.all("figure"):
            self.scroll_to(figure)
            self.wait(lambda figure=figure: figure.get_dom_attribute("data-drawn") is not None)

    def all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def one(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def wait(self, condition):
        WebDriverWait(self.browser, PATIENCE_S, 0.05).until(lambda _: condition())

    def scroll_to(self, element):
        self.browser.execute_script("arguments[0].scrollIntoView({block: 'center'})", element)

    def hover(self, element):
        """The tooltip's heading."""
        self.scroll_to(element)
        ActionChains(self.browser, duration=0).move_to_element(element).perform()
        return self.one("#tooltip").text.split("\n")[0]

    def sort_by(self, column):
        """The design that then comes first."""
        self.browser.find_element(By.XPATH, f"//th/button[.='{column}']").click()
        return self.one("#rows td").text

    def assert_quiet(self):
        assert self.browser.get_log("browser") == []
        log = (json.loads(entry["message"]) for entry in self.browser.get_log("performance"))
        sent = (e["message"] for e in log if e["message"]["method"] == "Network.requestWillBeSent")
        assert {event["params"]["request"]["url"] for event in sent} == {self.address}


@pytest.fixture(scope="module")
def browser():
    driver, chromium = shutil.which("chromedriver"), shutil.which("chromium")
    if not (driver and chromium):
        pytest.skip("needs chromium and chromedriver")
    options = webdriver.ChromeOptions()
    options.binary_location = chromium
    # Chromium's sandbox does not start as root or in most containers.
    for flag in ("headless=new", "no-sandbox", "disable-dev-shm-usage", "window-size=1300,1000"):
        options.add_argument(f"--{flag}")
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started


@pytest.mark.slow
def test_the_page_draws_hovers_and_sorts_offline(browser, tmp_path):
    page = Page(browser, write_report(write(tmp_path, [*space(), failure("bad", "crash", "")])))
    assert len(page.all("figure")) == 6
    for figure in page.all("figure"):
        marks = figure.find_elements(
            By.CSS_SELECTOR, ".role-mark:is(.mark-symbol, .mark-rect) path"
        )
        hovered = page.hover(marks[-1])
        assert re.fullmatch(r"b\d-u\d|Geometric mean", hovered), figure.text

    front = "[data-name=front]"
    Select(page.one(f"{front} select")).select_by_visible_text("b.mtx")
    page.wait(lambda: "10" in page.one(f"{front} .chart").text.split("\n"))

    # As text, 10.5 would come before 3.25. The failure has no time, and stays last both ways.
    assert [page.sort_by("ms"), page.sort_by("ms")] == ["b4-u1", "b1-u2"]
    page.one("#filter").send_keys("B2 a.mtx")
    assert [cell.text for cell in page.all("#rows td:first-child")] == ["b2-u2", "b2-u1"]
    page.assert_quiet()


@pytest.mark.slow
def test_hostile_names_stay_text(browser, tmp_path):
    page = Page(browser, write_report(write(tmp_path, hostile_rows()), show_paths=True))
    for selector in (".winner h2", ".failure pre"):
        assert page.one(selector).text == HOSTILE
    assert page.one("#rows td").get_property("textContent") == HOSTILE
    assert page.hover(page.one("[data-name=inputs] .role-mark.mark-rect path")) == HOSTILE
    assert HOSTILE_KNOB in page.one("[data-name=knobs] .chart").text
    assert page.all("img") == []
    assert browser.execute_script("return window.hit") is None
    page.assert_quiet()


@pytest.mark.slow
def test_ten_thousand_rows(browser, tmp_path):
    rows = space(blocks=range(1, 251), unrolls=range(1, 21))
    page = Page(browser, write_report(write(tmp_path, rows)))
    assert page.one("[data-name=roofline] canvas").size["width"] > 0
    assert page.sort_by("ms") == "b250-u1"
    page.one("#next").click()
    assert page.one("#range").text == "51 to 100 of 10000"
    page.assert_quiet()


# It lists the texts of a chart that overlap or leave it, and the elements that scroll sideways.
FLAWS = """
const flaws = [];
for (const chart of document.querySelectorAll("figure svg")) {
  const frame = chart.getBoundingClientRect();
  const texts = [...chart.querySelectorAll("text")].filter(
    (text) => text.textContent && text.getAttribute("opacity") !== "0");
  const boxes = texts.map((text) => text.getBoundingClientRect());
  boxes.forEach((a, at) => {
    const isCut = a.left < frame.left - 1 || a.right > frame.right + 1;
    const collides = boxes.slice(0, at).some((b) =>
      Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1 &&
      Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3);
    const text = texts[at].textContent;
    if (isCut || collides || text.endsWith("\\u2026")) flaws.push(text);
  });
}
for (const box of document.querySelectorAll("html, .card, .card *:not(svg, svg *, select)")) {
  if (box.clientWidth && box.scrollWidth > box.clientWidth + 1) flaws.push(box.className);
}
return flaws;
"""


@pytest.mark.slow
@pytest.mark.parametrize(("inputs", "devices"), [(1, 1), (20, 1), (500, 1), (6, 3)])
def test_no_label_collides_or_is_cut_and_nothing_scrolls(browser, tmp_path, inputs, devices):
    names = [f"a_matrix_with_a_rather_long_name_{number}.mtx" for number in range(inputs)]
    beside = {"speedup": 1.5, "speedup_low": 1.2, "speedup_high": 1.9, "speedup_over": "mkl-csr"}
    beside |= {"speedup_own_ms": 12.34, "speedup_library_ms": 18.51}
    rows = [
        each | beside | {"device": f"A device with a long name, number {device}"}
        for device in range(devices)
        for each in space(inputs=names)
    ]
    Page(browser, write_report(write(tmp_path, rows)))
    assert browser.execute_script(FLAWS) == []
