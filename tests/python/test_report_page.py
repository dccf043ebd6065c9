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
    assert [page.sort_by("time_ms"), page.sort_by("time_ms")] == ["b4-u1", "b1-u2"]
    page.one("#filter").send_keys("B2 a.mtx")
    assert [cell.text for cell in page.all("#rows td:first-child")] == ["b2-u2", "b2-u1"]
    page.assert_quiet()


@pytest.mark.slow
def test_hostile_names_stay_text(browser, tmp_path):
    page = Page(browser, write_report(write(tmp_path, hostile_rows())))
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
    assert page.sort_by("time_ms") == "b250-u1"
    page.one("#next").click()
    assert page.one("#range").text == "51 to 100 of 10000"
    page.assert_quiet()
