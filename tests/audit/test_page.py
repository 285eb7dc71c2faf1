"""The HTML report, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.audit.test_audit import FLEET, HOME
from tests.repository import settings

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="needs Chromium on PATH")
INJECTION = "<img src=x onerror=alert(1)></script>"


@pytest.fixture
def open_page(repo):
    repo.write(FLEET | settings("sly/.claude/settings.json", allow=[f"Bash(A='{INJECTION}' node *)"]))
    repo.run("audit", "--format", "html", "--output", "audit.html", env=HOME)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        requests = []

        def opened(**context):
            page = browser.new_context(**context).new_page()
            page.on("request", lambda request: requests.append(request.url))
            page.goto((repo.root / "audit.html").as_uri())
            return page

        yield opened
        assert all(url.endswith("audit.html") for url in requests)


def names(page):
    return page.locator("#matrix tbody tr:visible th").all_inner_texts()


def test_it_sorts_filters_and_opens(open_page):
    page = open_page()
    assert names(page) == ["open", "sly", "plain", "closed"]
    page.get_by_role("button", name="repository").click()
    assert names(page) == ["closed", "open", "plain", "sly"]
    page.select_option("#layer", label="network")
    assert names(page) == ["open", "sly"]
    page.fill("#search", "open-client")
    assert names(page) == ["open"]
    assert not page.locator("#r1 .findings").is_visible()
    page.get_by_role("link", name="open").click()
    assert "Bash(curl *)" in page.locator("#r1 .findings").inner_text()


def test_it_reads_without_javascript_and_shows_markup_as_text(open_page):
    page = open_page(java_script_enabled=False)
    page.click("#r2 summary")
    assert len(names(page)) == 4
    assert INJECTION in page.locator("#r2 .findings").inner_text()
    assert page.locator("img").count() == 0


def test_phone_dark_mode_and_print(open_page):
    page = open_page(viewport={"width": 360, "height": 700}, color_scheme="dark")
    page.click("#r1 summary")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(20, 24, 29)"
    assert page.locator("#r1 .stack th").first.evaluate("cell => cell.scrollWidth <= cell.clientWidth")
    page.emulate_media(media="print")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") == "rgb(255, 255, 255)"
    assert page.locator("#r2 .findings").evaluate("table => table.checkVisibility()")
