"""The server's page, in a real browser."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from depboot.serving import front, running

BROWSER = next(
    filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
)
MARKUP = (
    "\nIl parle du livre.\n\n</textarea><script>document.title = 'run'</script> "
    "<img src=x onerror=\"document.title = 'run'\"> &amp; <b>été</b> {{ 7 * 7 }}"
)

pytestmark = pytest.mark.skipif(not BROWSER, reason="needs Chromium or Chrome")


@pytest.fixture(scope="module")
def opened(contracting, model_of):
    models = {
        "neural": model_of("neural"),
        '"><i>  made-up': contracting,
        "told": model_of("transition", given_tags=True),
    }
    offline = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    with running(models) as address, sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=BROWSER, args=offline).new_page(), address


@pytest.fixture
def page(opened):
    """Each test also checks that the page asks for nothing but itself, and has no complaint."""
    page, address = opened
    asked, complaints = set(), []
    page.on("request", lambda request: asked.add(request.url))
    page.on("console", lambda message: complaints.append(message.text))
    page.goto(address)
    yield page
    assert asked <= {f"{address}/", f"{address}/download"}
    assert [text for text in complaints if "400" not in text] == []


def parse(page, text, model):
    page.get_by_label("Text to parse").fill(text)
    page.get_by_role("combobox").select_option(index=model)
    with page.expect_navigation():
        page.get_by_role("button", name="Parse").click()


def download(page):
    with page.expect_download() as event:
        page.get_by_role("button", name="Download CoNLL-U").click()
    assert event.value.suggested_filename == "parsed.conllu"
    return event.value.path().read_bytes().decode()


def test_markup_is_parsed_drawn_and_downloaded_as_text(page, contracting):
    parse(page, MARKUP, 1)
    parsed = contracting.parse_texts([MARKUP], [None], confidence=True)
    assert page.title() == "depboot" and page.locator("script, img, i").count() == 0
    assert page.get_by_label("Text to parse").input_value() == MARKUP
    assert page.locator("svg").count() == len(parsed)
    drawn = {
        text.strip("\u2066\u2067\u2068\u2069") for text in page.locator("text").all_text_contents()
    }
    assert set(parsed.words["form"]) <= drawn
    assert 0 < page.locator("svg .doubtful").count() < parsed.word_count
    assert download(page) == parsed.to_conllu()


def test_of_a_long_text_the_start_is_drawn_and_all_is_downloaded(page, monkeypatch):
    monkeypatch.setattr(front, "_DRAWN_WORDS", 6)
    page.get_by_label("Each line is one sentence").check()
    parse(page, "Il garde été\n" * 5, 1)
    assert page.locator("svg").count() == 2 and "first 2 of 5" in page.inner_text("main")
    assert download(page).count("# sent_id") == 5


def test_a_fault_is_shown_and_the_text_kept(page):
    parse(page, "Bu bir ev.", 2)
    assert "has no tagger" in page.get_by_role("alert").inner_text()
    assert page.get_by_label("Text to parse").input_value() == "Bu bir ev."
    parse(page, " ", 0)
    assert "no words" in page.inner_text("main")
