import os
import shutil

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright
from web_client import command, serving

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("ELECBERT_REQUIRE_BROWSER")), reason="chromium is not installed"
)
expect.set_options(timeout=120_000)

MARKUP = "<img src=x onerror=alert(1)> Smith is great"
POSTS = [[1, MARKUP], [2, '=HYPERLINK("x") Jones is awful'], [3, "I love @AnnSmith and Jones"], [4, "rain"]]


@pytest.fixture(scope="module")
def browser():
    assert CHROMIUM, "chromium is not installed"
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--no-sandbox"]
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=quiet)


@pytest.fixture
def page(browser):
    """Fails the test on a script's error, a dialog, or anything that the content security policy blocks."""
    problems = []
    with browser.new_page() as page:
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page
    assert not problems


def tab_to(page, selector):
    for _ in range(30):
        if page.locator(f"{selector}:focus").count():
            return
        page.keyboard.press("Tab")
    pytest.fail(f"the keyboard does not reach {selector}")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_an_upload_to_the_cells_of_the_download(page):
    workbook = openpyxl.Workbook()
    for row in [["No.", "What they said"], *POSTS]:
        workbook.active.append(row)
    workbook.active["B3"].data_type = "s"
    workbook.save("<i>posts.xlsx")

    with command() as (app, _):
        page.goto(app.url)
        with page.expect_file_chooser() as chooser:
            page.get_by_role("button", name="Choose a file").click()
        chooser.value.set_files("<i>posts.xlsx")
        expect(page.locator("td.chosen").first).to_have_text(MARKUP)
        for at, name in enumerate(["Smith", "Jones"]):
            page.get_by_label("Name", exact=True).nth(at).fill(name)
        page.get_by_label("Also called").first.fill("@AnnSmith, Ann")
        page.get_by_role("button", name="Label the posts").click()
        expect(page.get_by_role("heading", name="<i>posts.xlsx is labelled")).to_be_visible()
        page.reload()
        expect(page.frame_locator("iframe").get_by_role("heading", level=1)).to_contain_text("Smith")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download your file").click()
        download.value.save_as("back.xlsx")

    sheet = openpyxl.load_workbook("back.xlsx").active
    columns = {name: cells for name, *cells in sheet.iter_cols(values_only=True)}
    assert [list(row[:2]) for row in sheet.values] == [["No.", "What they said"], *POSTS]
    assert sheet["B3"].data_type == "s"
    assert columns["prediction"] == ["positive", "negative", "positive", "neutral"]
    assert columns["prediction_Smith"] == ["positive", None, "positive", None]


def test_the_sample_and_one_post_by_keyboard_on_a_phone(page, app):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(app.url)
    expect(page.locator("#try")).to_be_visible()
    tab_to(page, "#try-text")
    page.keyboard.type("What an awful debate")
    tab_to(page, "#try button")
    page.keyboard.press("Enter")
    expect(page.locator("#try-answer")).to_have_text("negative")
    assert fits(page)

    for button, outcome in [("#sample", "td.chosen"), ("#go", "iframe")]:
        tab_to(page, button)
        page.keyboard.press("Enter")
        expect(page.locator(outcome).first).to_be_visible()
        expect(page.locator(".caution:visible")).to_contain_text("synthetic")
        assert fits(page)
    report = page.frame_locator("iframe")
    report.get_by_role("link", name="Words").click()
    expect(report.get_by_role("heading", name="Words", exact=True)).to_be_in_viewport()
    page.get_by_role("button", name="Delete now").click()
    expect(page.locator("#drop")).to_be_visible()


def test_a_mistake_is_explained_and_can_be_put_right(page, app):
    def drop(name, text):
        script = """([name, text]) => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File([Uint8Array.from(text, (one) => one.charCodeAt())], name));
            dispatchEvent(new DragEvent("drop", { dataTransfer }));
        }"""
        page.evaluate(script, [name, text])

    alert = page.locator("[role=alert]:visible")
    page.goto(f"{app.url}/#gone")
    expect(alert).to_contain_text("It may have expired")
    drop("posts.csv", "a" * 1_000_001)
    expect(alert).to_contain_text("over the limit of 1 MB")
    drop("posts.csv", "text,date\ngreat café,03/11/2020")
    expect(page.locator("td.chosen")).to_have_text("great café")
    page.locator("details", has=page.get_by_label("Encoding")).evaluate("one => one.open = true")
    page.get_by_label("Encoding").select_option("utf-8")
    expect(alert).to_contain_text("is not utf-8")
    page.get_by_label("Encoding").select_option("cp1252")
    expect(page.locator("td.chosen")).to_have_text("great café")
    page.click("#go")
    expect(alert).to_contain_text("order of day and month")
    expect(page.locator("td.chosen")).to_have_text("great café")
    page.locator("[name=date_order]").select_option("dmy")
    page.click("#go")
    expect(page.get_by_role("link", name="Download your file")).to_be_visible()


def test_the_page_asks_for_the_token_once(page):
    with serving(token="correct-horse-battery") as app:
        page.goto(app.url)
        for token, outcome in [("wrong", "That is not the token"), ("correct-horse-battery", "Drop a file here")]:
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(outcome)).to_be_visible()
        page.reload()
        expect(page.locator("#drop")).to_be_visible()
