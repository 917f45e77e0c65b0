import pytest
from playwright.sync_api import expect

from tests.support.browser import run_server

AMBIGUOUS_TABLE = "Ran,1985,Kurosawa\nIkiru,1952,Kurosawa\n"


@pytest.fixture(scope="module")
def upload_directory(tmp_path_factory):
    return tmp_path_factory.mktemp("uploads")


@pytest.fixture(scope="module")
def upload_server(upload_directory):
    with run_server(upload_directory, "--graph", "starter") as server:
        yield server


def test_cancelled_preview_stores_nothing(visit, upload_server, upload_directory):
    explorer = visit(upload_server.url)

    explorer.drop_file("routes.csv", "source,target,weight\nOban,<b>Mull</b>,3\n")

    expect(explorer.page.locator(".first-facts li")).to_have_text(["Obanlinked to<b>Mull</b>"])
    explorer.page.get_by_role("button", name="Cancel").click()
    expect(explorer.page.locator("dialog")).to_have_count(0)
    assert not list(upload_directory.rglob("routes.csv"))


def test_ambiguous_table_opens_once_its_columns_are_chosen(visit, upload_server):
    explorer = visit(upload_server.url)
    page = explorer.page
    explorer.drop_file("films.csv", AMBIGUOUS_TABLE)
    expect(page.locator(".table-problem")).to_contain_text("state the role of each column")
    expect(page.get_by_role("button", name="Open graph")).to_be_disabled()

    page.get_by_label("Role of column 3").select_option("object")
    expect(page.locator(".first-facts li").first).to_have_text("Ranlinked toKurosawa")
    page.get_by_label("Role of column 3").select_option("subject")
    expect(page.locator(".first-facts li").first).to_contain_text("Kurosawalinked to")
    page.get_by_role("button", name="Open graph").click()

    expect(page.locator("#graphs [aria-pressed=true]")).to_contain_text("films.csv3 entities, 2 facts")
