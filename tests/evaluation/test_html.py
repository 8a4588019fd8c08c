"""The report, in a real browser."""

import json
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from support import rlc

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
MARKUP = "</script><img src=x onerror=document.title='broken'>"

pytestmark = pytest.mark.skipif(not BROWSER, reason="no Chromium on PATH")


def test_filters_sorting_paging_and_users_text(toy, toy_slm, toy_policy):
    rlc(
        "train-policy",
        "--config",
        "demo",
        "--data",
        toy,
        "--slm",
        toy_slm,
        "--init",
        toy_policy,
        "--out",
        "tuned",
        "--set",
        "max_steps=2",
    )
    rows = [
        {"text": f"The council closed {n} old roads today.", "compression": f"The council closed {n} roads."}
        for n in range(29)
    ]
    rows.append({"text": f"She typed {MARKUP} twice.", "compression": "She typed."})
    Path("data.jsonl").write_text("\n".join(map(json.dumps, rows)))
    Path("mine.txt").write_text("The council closed 0 old.\n" + "".join(row["compression"] + "\n" for row in rows[1:]))
    rlc("compare", "--data", "data.jsonl", "<b>$x$=mine.txt", "tuned", "--html", "report.html")

    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER, args=OFFLINE).new_page()
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("pageerror", lambda error: events.append(str(error)))
        page.goto(Path("report.html").resolve().as_uri())
        shown = page.locator("#examples tbody tr")
        assert (shown.count(), page.locator("svg").count()) == (50, 3)
        page.click("#next")
        assert shown.count() == 10
        assert MARKUP in shown.last.inner_text()
        assert page.locator("img, b").count() == 0

        page.select_option("#system", label="<b>$x$")
        page.click("th[data-key=f1] button")
        page.click("th[data-key=f1] button")
        assert shown.last.locator("del").all_inner_texts() == ["roads today"]
        page.select_option("#error", "finish")
        assert 0 < shown.count() < 3
        assert all("finish" in text for text in shown.all_inner_texts())
        assert events == [page.url]
