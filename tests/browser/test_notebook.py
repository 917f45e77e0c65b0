"""The example notebook runs in a kernel, and its explorer in a frame within another site's page."""

from urllib.parse import urlsplit

import nbformat
import requests
from nbclient import NotebookClient
from playwright.sync_api import expect

from tests.support.browser import REPOSITORY_ROOT
from tests.support.docs import DOCS_DIRECTORY


def get_output(cell, media_type):
    return cell.outputs[-1].data[media_type]


def test_example_notebook_runs_and_its_explorer_returns_the_session(browser, server):
    notebook = nbformat.read(DOCS_DIRECTORY / "example.ipynb", 4)
    client = NotebookClient(notebook, timeout=300, resources={"metadata": {"path": REPOSITORY_ROOT}})

    def evaluate(code):
        notebook.cells.append(nbformat.v4.new_code_cell(code))
        return get_output(client.execute_cell(notebook.cells[-1], len(notebook.cells) - 1), "text/plain").strip("'")

    with client.setup_kernel(), browser.new_context() as context:
        for index, cell in enumerate(notebook.cells):
            client.execute_cell(cell, index)
        _, *html_outputs = (cell.outputs[-1].data.get("text/html") for cell in notebook.cells if cell.get("outputs"))
        page = context.new_page()
        page.goto(f"{server.url}api/v1/graphs")  # any document of 127.0.0.1, which is another site than localhost
        page.set_content("".join(html_outputs))
        films, rivers = (page.frame_locator("iframe").nth(index) for index in range(2))
        label = films.locator(".card strong").first.inner_text()
        films.locator(".card .icon-core").first.click()
        expect(films.locator("#breadcrumbs button")).to_have_text(["Tom Hanks", label])

        expect(rivers.locator("#suggestions")).to_contain_text("Black Sea")
        assert page.locator("table").count() == 4
        assert evaluate("source.search(view.session.topics[-1].core)[0].label") == label
        url = urlsplit(evaluate("view.url"))
        assert requests.get(f"http://127.0.0.1:{url.port}{url.path}").status_code == 403
        assert evaluate("view.close(); len(view.session.topics)") == "2"
