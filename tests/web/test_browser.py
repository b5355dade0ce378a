import os
import shlex
import shutil

import openpyxl
import pytest
from playwright.sync_api import expect, sync_playwright
from web_client import StudyClient, aimed_posts, serving

from elecbert.data.classes import SENTIMENT

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(
    not (CHROMIUM or os.environ.get("ELECBERT_REQUIRE_BROWSER")), reason="chromium is not installed"
)
expect.set_options(timeout=120_000)

# A moving progress bar keeps the browser drawing for as long as a job runs.
STILL = """{
    const sheet = new CSSStyleSheet();
    sheet.replaceSync("progress { display: none !important }");
    document.adoptedStyleSheets = [sheet];
}"""
MARKUP = "<img src=x onerror=alert(1)> Smith is great"
POSTS = [
    [1, MARKUP],
    [2, '=HYPERLINK("x") Jones is awful'],
    [3, "I love @RealSmith and Jones"],
    [4, "good for @RealSmith"],
]


@pytest.fixture(scope="module")
def tab():
    """One for all the tests, because a new window takes the browser over a second."""
    assert CHROMIUM, "chromium is not installed"
    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update", "--disable-gpu", "--no-sandbox"]
        page = playwright.chromium.launch(executable_path=CHROMIUM, args=quiet).new_page(reduced_motion="reduce")
        page.set_default_timeout(120_000)
        page.add_init_script(STILL)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("dialog", lambda dialog: (problems.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        yield page, problems


@pytest.fixture
def page(tab, app):
    """Fails the test on a script's error, a dialog, or anything that the content security policy blocks."""
    page, problems = tab
    problems.clear()
    page.set_viewport_size({"width": 1000, "height": 600})
    yield page
    page.goto(f"{app.url}/api/setup")
    page.evaluate("localStorage.clear()")
    assert not problems


def press(page, name):
    """By the keyboard alone."""
    control = page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first
    expect(control).to_be_enabled()
    for _ in range(80):
        if control.evaluate("one => one === document.activeElement"):
            return page.keyboard.press("Enter")
        # Never round the end of the page, where other tests' studies are listed.
        is_behind = control.evaluate("one => one.compareDocumentPosition(document.activeElement) === 4")
        page.keyboard.press("Shift+Tab" if is_behind else "Tab")
    return pytest.fail(f"the keyboard does not reach {name}")


def drop(page, files):
    script = """(files) => {
        const dataTransfer = new DataTransfer();
        for (const [name, text] of Object.entries(files)) {
            dataTransfer.items.add(new File([Uint8Array.from(text, (one) => one.charCodeAt())], name));
        }
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    expect(page.get_by_text("Drop files here")).to_be_visible()
    page.evaluate(script, files)


def name_the_candidates(page):
    for name in ("Smith", "Jones"):
        page.get_by_label("Add a candidate").fill(name)
        page.keyboard.press("Enter")


def sit_down(page, coder):
    page.get_by_label("Your name").fill(coder)
    page.keyboard.press("Enter")
    expect(page.locator(".post")).to_be_visible()


def label(page, answer, count, so_far=0):
    for done in range(so_far + 1, so_far + count + 1):
        text, target = page.locator(".asked").evaluate(
            "asked => ['.post', 'h2 mark'].map((part) => asked.querySelector(part).textContent)"
        )
        page.keyboard.press(str(1 + SENTIMENT.index(answer({"text": text, "target": target}))))
        page.wait_for_selector(f"text=You have labelled {done} post")


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_from_two_files_to_a_corrected_share_that_the_command_line_repeats(page, app, cli):
    posts, truth = aimed_posts(120)
    header, *lines = posts.splitlines()
    page.goto(app.url)
    drop(page, {"north.csv": "\n".join([header, *lines[:60]]), "south.csv": "\n".join([header, *lines[60:]])})
    name_the_candidates(page)
    expect(page.get_by_role("region", name="Jones")).to_contain_text("120 posts")
    page.reload()
    expect(page.get_by_role("region", name="Smith")).to_contain_text("120 posts")
    page.get_by_role("button", name="Next: estimate").click()
    expect(page.get_by_role("radio", name="recommended")).to_be_checked()
    expect(page.locator(".choice", has_text="VADER")).to_contain_text("points on average")
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="Next: label posts").click()

    sit_down(page, "Ann")
    expect(page.locator(".post mark")).to_have_text(page.locator("h2 mark").inner_text().lower())
    first = page.locator(".post").inner_text()
    page.keyboard.press("s")
    expect(page.get_by_text("skipped")).to_be_visible()
    page.keyboard.press("u")
    expect(page.get_by_role("button", name="Undo")).to_be_hidden()
    assert page.locator(".post").inner_text() == first
    # The label arrives, but its reply is lost.
    page.route("**/answers", lambda route: (route.fetch(), route.abort()), times=1)
    label(page, truth, 24)
    expect(page.locator(".precision")).to_contain_text("24 posts labelled. ")
    expect(page.locator(".shares")).to_be_hidden()

    page.get_by_role("button", name="Change").click()
    sit_down(page, "Bo")
    label(page, lambda item: "neutral" if truth(item) != "neutral" else "positive", 1)
    page.get_by_role("link", name="Coders").click()
    page.locator(".dispute").get_by_role("button", name="Positive").click()
    expect(page.get_by_text("0 of 1 to settle")).to_be_visible()
    expect(page.get_by_text("the same label", exact=True)).to_be_visible()
    page.get_by_label("Coder", exact=True).fill("Cy")
    page.get_by_role("button", name="Download a workbook").click()
    expect(page.get_by_label("Coder", exact=True)).to_be_empty()  # so that no upload passes for Cy's
    page.get_by_role("link", name="Posts", exact=True).click()
    with page.expect_response("**/estimate") as started:
        page.get_by_role("button", name="Let the teacher learn").click()
    study = StudyClient(app, started.value.json()["id"])
    learned = study.settled()
    assert learned["job"]["state"] == "done"
    shown = f"{learned['share']['shares']['Smith']:.1f}%"
    page.reload()
    page.get_by_label("Show the share").check()
    expect(page.locator(".shares strong").first).to_have_text(shown)

    with page.expect_response(lambda response: response.request.method == "POST" and response.url.endswith("/report")):
        page.get_by_role("link", name="Results", exact=True).click()
    assert study.settled()["job"]["state"] == "done"
    expect(page.locator(".report h1")).to_contain_text("Smith")
    page.get_by_text("The commands that reproduce this").click()
    for line in page.locator("details > pre").inner_text().splitlines()[:2]:
        repeated = cli(*shlex.split(line)[1:], "--json").json()
        assert f"{repeated.get('voteshare', repeated)['shares']['Smith']:.1f}%" == shown


def test_a_model_that_reads_the_target_brings_its_learning_curve_and_the_report_prints_whole(page, app, aimed):
    study = app.study(("posts.csv", aimed_posts(60)[0]))
    page.goto(f"{app.url}/#{study.id}/estimate")
    page.get_by_role("radio", name="once for each candidate").check()
    page.reload()
    page.get_by_role("button", name="Start").click()
    page.get_by_role("link", name="See the report").click()
    expect(page.locator(".report figure", has_text="Loss by epoch").first).to_be_visible()
    page.locator(".report").get_by_role("link", name="Words").click()
    expect(page.locator(".report").get_by_role("heading", name="Words", exact=True)).to_be_in_viewport()

    pages = page.pdf().count(b"/Type /Page\n")
    page.goto(f"{app.url}{study.path}/downloads/report")
    assert pages == page.pdf().count(b"/Type /Page\n") > 1


def test_from_a_workbook_to_the_cells_of_the_download(page, app):
    workbook = openpyxl.Workbook()
    for row in [["No.", "What they said"], *POSTS]:
        workbook.active.append(row)
    workbook.active["B3"].data_type = "s"
    workbook.save("<i>posts.xlsx")

    page.goto(app.url)
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose files").click()
    chooser.value.set_files("<i>posts.xlsx")
    expect(page.locator("td.chosen").first).to_have_text(MARKUP)
    name_the_candidates(page)
    expect(page.get_by_role("region", name="Smith").get_by_role("status")).to_have_text("1 post")
    page.get_by_role("button", name="Accept @RealSmith").click()
    expect(page.get_by_role("region", name="Smith").get_by_role("status")).to_have_text("3 posts")
    page.get_by_role("link", name="Only add labels").click()
    page.get_by_role("button", name="Add the labels").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download <i>posts.xlsx").click()
    download.value.save_as("back.xlsx")

    sheet = openpyxl.load_workbook("back.xlsx").active
    columns = {name: cells for name, *cells in sheet.iter_cols(values_only=True)}
    assert [list(row[:2]) for row in sheet.values] == [["No.", "What they said"], *POSTS]
    assert sheet["B3"].data_type == "s"
    assert columns["prediction_Smith"] == ["positive", None, "positive", "positive"]


def test_the_sample_by_keyboard_on_a_phone_and_deleting_asks_first(page, app):
    page.set_viewport_size({"width": 340, "height": 700})
    page.goto(app.url)
    page.get_by_label("Post", exact=True).fill("What an awful debate")
    press(page, "Classify it")
    expect(page.locator(".badge")).to_have_text("negative")
    press(page, "Use the synthetic sample")
    expect(page.get_by_role("region", name="Okafor")).to_contain_text("posts")
    assert fits(page)
    press(page, "Next: estimate")
    page.get_by_role("radio", name="VADER").press("Space")
    press(page, "Start")
    press(page, "Next: label posts")
    sit_down(page, "Ann")
    press(page, "Positive")
    expect(page.get_by_role("button", name="Neutral")).to_be_in_viewport()
    expect(page.get_by_text("You have labelled 1 post")).to_be_visible()
    expect(page.locator(".caution")).to_contain_text("synthetic")
    assert fits(page)

    press(page, "All studies")
    for choice, left in [("Keep it", 1), ("Delete", 0)]:
        page.get_by_role("button", name="Delete Synthetic sample").click()
        expect(page.get_by_role("dialog")).to_contain_text("the labels on 1 post will be gone")
        page.get_by_role("dialog").get_by_role("button", name=choice).click()
        expect(page.get_by_role("dialog")).to_be_hidden()
        expect(page.get_by_role("link", name="Synthetic sample", exact=True)).to_have_count(left)


def test_a_mistake_is_explained_and_can_be_put_right(page, app):
    alert = page.get_by_role("alert")
    page.goto(f"{app.url}/#gone")
    expect(alert).to_contain_text("There is no such study")
    page.get_by_role("link", name="All studies").click()
    drop(page, {"posts.csv": "a" * 1_000_001})
    expect(alert).to_contain_text("over the limit of 1 MB")
    drop(page, {"posts.csv": "text,date\ngreat café,03/11/2020"})
    expect(alert).to_contain_text("order of day and month")
    expect(page.locator("td.chosen")).to_have_text("great café")
    page.get_by_label("Encoding").select_option("utf-8")
    expect(alert).to_contain_text("is not utf-8")
    page.get_by_label("Encoding").select_option("cp1252")
    page.get_by_label("Order of day and month").select_option("dmy")
    expect(page.locator(".facts")).to_contain_text("3 Nov 2020")


def test_two_apps_on_one_host_each_keep_their_own_sign_in(page):
    with serving(token="correct-horse-battery") as one, serving(token="another-long-secret") as other:
        for app, token, outcome in [
            (one, "another-long-secret", "That is not this app's token"),
            (one, "“correct-horse-battery”", "no spaces, accents or curly quotes"),
            (one, "correct-horse-battery", "Drop files here"),
            (other, "another-long-secret", "Drop files here"),
        ]:
            page.goto(app.url)
            page.get_by_label("Token").fill(token)
            page.keyboard.press("Enter")
            expect(page.get_by_text(outcome)).to_be_visible()
        page.get_by_role("button", name="Sign out").click()
        expect(page.get_by_text("You have signed out")).to_be_visible()
        page.reload()
        expect(page.get_by_label("Token")).to_be_visible()
        page.goto(one.url)
        expect(page.get_by_text("Drop files here")).to_be_visible()
