from importlib.resources import files

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.studies import TASK, deploy_study, read_archive, start_study_server, write_study

DEGREE_CONDITIONS = [{"name": "only", "ranker": "degree"}]


@pytest.fixture
def serve_study(tmp_path):
    return lambda **overrides: start_study_server(write_study(tmp_path, **overrides), tmp_path / "data")


def click_and_navigate(tab, *button_names):
    for name in button_names:
        with tab.page.expect_navigation():
            tab.page.get_by_role("button", name=name).click()
        tab.wait_until_idle()


def list_serious_violations(page):
    violations = Axe().run(page).response["violations"]
    return [violation["id"] for violation in violations if violation["impact"] in ("serious", "critical")]


@pytest.mark.parametrize("database", ["postgresql"], indirect=True)  # the other tests here run on SQLite
def test_example_study_runs_from_consent_to_export_and_replay(visit, database, tmp_path):
    (tmp_path / "study.yaml").write_bytes((files("explorer.studies") / "example.yaml").read_bytes())
    with deploy_study(tmp_path / "study.yaml", tmp_path / "data") as server:
        tab = visit(server.url + "study?PROLIFIC_PID=5f3a&STUDY_ID=77&SESSION_ID=s9")
        page = tab.page
        click_and_navigate(tab, "I agree")
        page.get_by_label("Yes").check()
        click_and_navigate(tab, "Continue", "Continue", "Start", "Finish this task", "Start")
        expect(page.locator("#banner")).to_contain_text("Find three films")
        expect(page.locator("#clock")).to_contain_text("left")
        expect(page.locator("#jump-search, #tab-memory, #k, #tab-session").locator("visible=true")).to_have_count(0)
        clicked, dismissed = tab.get_suggestion_labels()[:2]
        tab.get_card(clicked).hover()
        page.wait_for_timeout(400)
        tab.click_button(clicked, within="#suggestions")
        tab.click_button(f"Dismiss {dismissed}", within="#suggestions")
        last_labels = tab.get_suggestion_labels()
        page.goto(server.url + "study")
        tab.wait_until_idle()
        assert (tab.get_suggestion_labels(), tab.get_node_labels(".context")) == (last_labels, [clicked])
        click_and_navigate(tab, "Finish this task", "Start", "Finish this task")
        page.get_by_label("Wong Kar-wai").check()
        click_and_navigate(tab, "Continue")
        for _ in ("own questions", "SUS", "TLX"):
            for question in page.locator("fieldset").all():
                question.locator("input").nth(1).check()
            assert list_serious_violations(page) == []
            click_and_navigate(tab, "Continue")
        page.get_by_role("textbox").fill("<b>Good</b> fun")
        click_and_navigate(tab, "Continue")
        expect(page.locator("#code")).to_have_text("TRAIL42")

        operator = visit(server.operator_link)
        row = operator.page.locator(".participants tbody tr")
        expect(row).to_contain_text("finished")
        expect(operator.page.locator("#chart .scatterlayer .point").first).to_be_attached()
        assert operator.page.evaluate("document.getElementById('chart').layout.yaxis.range[1]") <= 1
        assert list_serious_violations(operator.page) == []
        export_link = operator.page.get_by_role("link", name="Export the data")
        tables = read_archive(operator.capture_download(export_link.click))
        [participant] = tables["participants.csv"]
        expect(row).to_contain_text(participant["participant"])
        assert tables["answers.csv"][-1]["answer"] == "<b>Good</b> fun"
        [impression] = [item for item in tables["impressions.csv"] if item["outcome"] == "click"]
        assert impression["rank"] == "1"
        assert int(impression["hover_ms"]) >= 400
        payment_list = operator.capture_download(operator.page.get_by_role("link", name="Recruitment ids").click)
        assert f"{participant['participant']},finished,5f3a,s9,77" in payment_list.decode()

        row.get_by_role("link", name="film night").click()
        operator.page.get_by_role("button", name="Play", exact=True).click()
        expect(operator.page.locator("#banner")).to_contain_text(f"Dismissed {dismissed}", timeout=15_000)
        assert operator.get_suggestion_labels() == last_labels


def test_small_window_is_blocked_and_time_limit_ends_the_task(visit, serve_study):
    conditions = [DEGREE_CONDITIONS[0] | {"views": []}]
    server = serve_study(smallest_window={"width": 900}, tasks=[TASK | {"seconds": 6}], conditions=conditions)
    operator, tab = visit(server.operator_link), visit(server.url, viewport={"width": 800, "height": 700})
    expect(tab.page.get_by_role("button", name="I agree")).to_be_disabled()

    tab.page.set_viewport_size({"width": 1000, "height": 700})
    click_and_navigate(tab, "I agree", "Start")

    expect(tab.page.locator("#graph-container")).to_be_hidden()
    tab.page.set_viewport_size({"width": 800, "height": 700})
    expect(tab.page.locator("#too-small")).to_be_visible()
    expect(tab.page.locator("#code")).to_have_text("DONE1", timeout=20_000)
    expect(operator.page.locator(".participants")).to_contain_text("finished", timeout=20_000)


def test_reload_keeps_unsent_answers_and_withdrawal_deletes_them(visit, serve_study):
    questions = [{"name": "mood", "text": "Good?"}, {"name": "comment", "kind": "text", "text": "More?"}]
    tab = visit(serve_study(questionnaires=[{"when": "before", "questions": questions}]).url)
    click_and_navigate(tab, "I agree")
    tab.page.get_by_label("4").check()
    tab.page.get_by_role("textbox").fill("half a sentence")

    tab.reload()

    expect(tab.page.get_by_label("4")).to_be_checked()
    expect(tab.page.get_by_role("textbox")).to_have_value("half a sentence")
    tab.page.get_by_role("link", name="Withdraw").click()
    click_and_navigate(tab, "Withdraw and delete")
    tab.reload()
    expect(tab.page.locator("h1")).to_have_text("You have withdrawn")
    assert tab.page.evaluate("sessionStorage.length") == 0


def test_offline_click_is_delivered_after_the_time_limit(visit, serve_study):
    server = serve_study(tasks=[TASK | {"seconds": 8}], conditions=DEGREE_CONDITIONS)
    tab = visit(server.url)
    click_and_navigate(tab, "I agree", "Start")
    tab.page.context.set_offline(True)
    tab.page.locator("#suggestions .card button").first.click()
    expect(tab.page.locator("#clock")).to_have_text("0:00 left", timeout=20_000)

    tab.page.context.set_offline(False)

    expect(tab.page.locator("#code")).to_have_text("DONE1", timeout=20_000)
    [row] = server.read_report().participants[0].task_rows
    assert (row.ending, row.clicks) == ("time", 1)


def test_each_double_click_costs_one_step(visit, serve_study):
    tab = visit(serve_study(tasks=[TASK | {"steps": 9}], conditions=DEGREE_CONDITIONS).url)
    click_and_navigate(tab, "I agree", "Start")
    banner = tab.page.locator("#banner")

    tab.page.mouse.dblclick(*tab.hover_node(tab.get_suggestion_labels()[0]), delay=60)
    tab.wait_until_idle()
    expect(banner).to_contain_text("8 steps left")
    tab.page.locator("#suggestions .card button").first.dblclick(delay=60)
    tab.wait_until_idle()
    expect(banner).to_contain_text("7 steps left")
    tab.page.get_by_role("button", name="More suggestions").dblclick(delay=60)
    tab.wait_until_idle()
    expect(banner).to_contain_text("6 steps left")


def test_task_on_a_phone_shows_whole_cards(visit, serve_study):
    task = TASK | {
        "prompt": "Find three films that you would like to watch, and click them.",
        "seconds": 600,
        "steps": 9,
    }
    tab = visit(serve_study(tasks=[task]).url, viewport={"width": 390, "height": 760}, has_touch=True, is_mobile=True)

    click_and_navigate(tab, "I agree", "Start")

    second_card = tab.page.locator("#suggestions .card").nth(1).bounding_box()
    more_button = tab.page.get_by_role("button", name="More suggestions").bounding_box()
    assert tab.page.locator("#workspace").evaluate("element => element.scrollTop") == 0
    expect(tab.page.locator("#clock")).to_be_in_viewport()
    assert second_card["y"] + second_card["height"] <= min(more_button["y"], 760)
