"""The server's page and the report, in a browser with a phone's screen."""

import json

import pytest
from clients import chromium, serving
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from support import run, write_files

WIDTH = 390


@pytest.fixture(scope="module")
def browser():
    with chromium() as window:
        screen = {"width": WIDTH, "height": 844, "deviceScaleFactor": 1, "mobile": False}
        window.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", screen)
        yield window


@pytest.fixture(scope="module")
def server(exported):
    with serving(exported) as running:
        yield running


def texts(browser, selector):
    found = browser.find_elements(By.CSS_SELECTOR, selector)
    return [each.text for each in found if each.is_displayed()]


def awaited(browser, id_):
    return WebDriverWait(browser, 20).until(lambda b: b.find_element(By.ID, id_).text)


def submit(browser, text, id_):
    field = browser.find_element(By.ID, "text")
    browser.execute_script("arguments[0].value = arguments[1]", field, text)  # It types no emoji.
    field.send_keys("\n")
    WebDriverWait(browser, 20).until(lambda b: not b.find_element(By.ID, "busy").text)
    return awaited(browser, id_)


def fits(browser):
    return browser.execute_script("return document.documentElement.scrollWidth") <= WIDTH


def test_the_page_shows_the_request_and_keeps_text_as_text(server, browser):
    browser.get(f"http://127.0.0.1:{server.port}/")
    text = "😀 <img/src=x> play some bebop"
    assert submit(browser, text, "marked") == text
    assert texts(browser, "#intent") == ["play_music"]
    assert texts(browser, "mark")[-1] == "bebop"
    assert texts(browser, "#slots tr:last-child td")[:4] == ["genre", "bebop", "jazz", "synonym"]
    assert not browser.find_elements(By.TAG_NAME, "img") and fits(browser)
    fetched = browser.execute_script("return performance.getEntries().map(e => e.name)")
    assert {each.split("/")[2] for each in fetched if "://" in each} == {f"127.0.0.1:{server.port}"}


def test_the_page_offers_examples_and_says_each_decision_in_words(server, browser):
    browser.get(f"http://127.0.0.1:{server.port}/")
    assert "play_music" in awaited(browser, "intents")
    example = browser.find_element(By.CSS_SELECTOR, "#intents button")
    example.click()
    assert awaited(browser, "decision").startswith("Act.")
    assert texts(browser, "#marked") == [example.text]
    assert submit(browser, "do not play some jazz", "decision") == "Ask before acting."
    (doubt,) = texts(browser, "#doubts li")
    assert "“not”" in doubt and doubt.endswith(".")
    assert submit(browser, "um", "decision").startswith("Rejected: ")
    assert texts(browser, "#intent") == ["Nothing to do"]


def test_the_page_tells_a_missing_token_from_a_wrong_one(exported, browser):
    with serving(exported, WLM_TOKEN="sesame") as guarded:
        browser.get(f"http://127.0.0.1:{guarded.port}/")
        assert awaited(browser, "error") == "Enter the server's token."
        browser.find_element(By.ID, "token").send_keys("ses")
        assert submit(browser, "play some jazz", "error").startswith("That token is wrong")
        browser.find_element(By.ID, "token").send_keys("ame")
        assert submit(browser, "play some jazz", "marked") == "play some jazz"
        assert "play_music" in awaited(browser, "intents")
    assert "cannot be reached" in submit(browser, "play some jazz", "error")


def test_the_page_is_busy_until_a_proxy_fails_or_time_runs_out(server, browser):
    browser.get(f"http://127.0.0.1:{server.port}/")
    awaited(browser, "intents")
    browser.execute_script("fetch = async () => new Response('<h1>Bad</h1>', {status: 502})")
    assert "A proxy answered" in submit(browser, "play some jazz", "error")
    browser.execute_script(
        "window.clock = new AbortController(); AbortSignal.timeout = () => clock.signal;"
        "fetch = (_, {signal}) => new Promise((_, no) => signal.onabort = () => no(signal.reason))"
    )
    browser.find_element(By.ID, "send").click()
    assert awaited(browser, "busy") == "Working…"
    browser.execute_script("clock.abort(new DOMException('', 'TimeoutError'))")
    assert "did not answer within" in awaited(browser, "error")
    assert texts(browser, "#busy") in ([], [""])


def test_the_report_names_its_rows_and_filters_them(exported, browser, tmp_path):
    rows = [
        (
            "a",
            ["play sum jas hmm", "play some jazz", "play some jazz now"],
            "play_music",
            {"genre": "blues"},
        ),
        ("b", ["play some jazz"], "book_train", {"genre": "jazz"}),
        ("c", ["play some folk"], "play_music", {"genre": "folk"}),
    ]
    keys = "id", "hypotheses", "intent", "slots"
    lines = (json.dumps(dict(zip(keys, each, strict=True))) + "\n" for each in rows)
    write_files(tmp_path, heard_jsonl="".join(lines))
    run(f"wlm evaluate {exported} heard.jsonl --report r.html", tmp_path)
    (answer, *_) = run(f"wlm predict {exported} heard.jsonl", tmp_path).json_lines()
    browser.get((tmp_path / "r.html").as_uri())

    def ids():
        return sorted(texts(browser, "#wrong tbody td:first-child div:first-child bdi"))

    assert fits(browser) and texts(browser, "#model")[0].endswith(exported.name)
    assert texts(browser, ".main dt") == ["request accuracy"] and all(texts(browser, ".meaning"))
    assert answer["hypothesis"] == 1 and "hmm" not in texts(browser, "#wrong")[0]
    assert "The labels were not checked" in texts(browser, "body")[0]
    assert texts(browser, "#recommended")[0].startswith("No threshold is recommended")
    assert ids() == ["a", "b"]
    Select(browser.find_element(By.ID, "slot-filter")).select_by_value("genre")
    assert ids() == ["a"]
    Select(browser.find_element(By.ID, "slot-filter")).select_by_index(0)
    Select(browser.find_element(By.ID, "intent-filter")).select_by_value("book_train")
    assert ids() == ["b"]
