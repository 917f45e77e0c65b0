"""Drive the page in Chromium. The browser tests and the benchmarks share this module."""

import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import sync_playwright

REPOSITORY_ROOT = Path(__file__).parents[2]
APP_COMMAND = (sys.executable, str(REPOSITORY_ROOT / "app.py"))
CYTOSCAPE_JS = "document.getElementById('canvas')._cyreg.cy"
# The graphs refer to images on this host. The browser context serves a local file instead.
IMAGE_HOST_URL = "https://commons.wikimedia.org/"
OFFLINE_FLAGS = [
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-first-run",
]


@contextmanager
def launch_chromium():
    """Launch the system's Chromium if it is installed, else Playwright's."""
    with sync_playwright() as playwright:
        path = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=path, args=OFFLINE_FLAGS)
        yield browser
        browser.close()


@contextmanager
def run_server(data_directory, *options, port=0, command=APP_COMMAND, **popen_options):
    """Run a server in a subprocess. Yields the process, with the server's address as its attribute `url`."""
    arguments = [*command, "--port", str(port), "--data", str(data_directory), *map(str, options)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE, text=True, **popen_options) as process:
        try:
            lines = []
            for line in process.stderr:
                lines.append(line)
                if line.startswith("Topic Trail is at "):
                    process.url = line.split()[-1]
                    break
            else:
                raise RuntimeError("the server did not start:\n" + "".join(lines))
            yield process
        finally:
            process.kill()


class ExplorerPage:
    """The page object of one browser tab. Each method that acts waits until the response is rendered."""

    def __init__(self, page, url):
        self.page, self.errors, self.request_urls = page, [], []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("request", lambda request: self.request_urls.append(request.url))
        page.goto(url)
        self.wait_until_idle()

    @property
    def session_id(self):
        return self.page.url.rpartition("/s/")[2]

    def wait_until_idle(self):
        self.page.wait_for_selector("body[data-screen]:not([data-busy])")
        self.page.evaluate("new Promise(resolve => requestAnimationFrame(() => requestAnimationFrame(resolve)))")
        self.page.wait_for_function(f"!document.getElementById('canvas') || !{CYTOSCAPE_JS}.nodes(':animated').length")

    def reload(self):
        self.page.reload()
        self.wait_until_idle()

    def click_button(self, name, within="body"):
        self.page.locator(within).get_by_role("button", name=name).first.click()
        self.wait_until_idle()

    def click_menu_item(self, name):
        self.page.click("#main-menu summary")
        self.page.locator("#main-menu").locator("a, button", has_text=name).click()
        self.wait_until_idle()

    def capture_download(self, start_download):
        """Call `start_download` and return the bytes of the file that the browser saves."""
        with self.page.expect_download() as download_info:
            start_download()
        return download_info.value.path().read_bytes()

    def export_session(self, format_label):
        self.page.click("#export summary")
        return self.capture_download(lambda: self.click_button(format_label, within="#export"))

    def drop_file(self, name, text):
        script = """([name, text]) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([text], name));
            return transfer;
        }"""
        self.page.dispatch_event("main", "drop", {"dataTransfer": self.page.evaluate_handle(script, [name, text])})
        self.wait_until_idle()

    def search_and_select(self, query, label=None):
        """Type `query` and click the first match that contains `label`, or `query` if that is None."""
        box_name = "jump" if "/s/" in self.page.url else "start"
        self.page.locator(f"#{box_name}-search").fill(query)
        self.page.locator(f"#{box_name}-results [data-query] button", has_text=label or query).first.click()
        self.wait_until_idle()

    def get_suggestion_labels(self):
        return self.page.locator("#suggestions .card strong").all_inner_texts()

    def get_card(self, label):
        return self.page.locator("#suggestions .card").nth(self.get_suggestion_labels().index(label))

    def load_more_until_suggested(self, label):
        while label not in self.get_suggestion_labels():
            assert self.get_suggestion_labels(), f"{label} was never suggested"
            self.click_button("More suggestions")

    def find_neighbour(self, label):
        """Search the neighbours panel for `label` and return the locator of its row."""
        self.click_button("All neighbours", within=".panel-tabs")
        self.page.locator("#neighbour-search").fill(label)
        row = self.page.locator("#neighbours > .rows .row").filter(has=self.page.get_by_text(label, exact=True)).first
        row.wait_for()
        self.wait_until_idle()
        return row

    def explore_neighbour(self, label):
        self._click_in_neighbour_row(label, ".explore")

    def dismiss_neighbour(self, label):
        self._click_in_neighbour_row(label, ".icon-dismiss")

    def open_neighbour_topic(self, label):
        self._click_in_neighbour_row(label, ".icon-core")

    def _click_in_neighbour_row(self, label, selector):
        """Act on a neighbour whether or not the ranker suggests it, and return to the suggestions."""
        self.find_neighbour(label).locator(selector).click()
        self.wait_until_idle()
        if not self.page.locator("#suggestions").count():
            self.click_button("Suggestions", within=".panel-tabs")

    def wait_for_refinement(self):
        """Move the pointer off the list, so that the refined list can replace a provisional one, and wait for it."""
        self.page.mouse.move(0, 0)
        self.page.wait_for_selector(".refinement-pending", state="detached")
        self.wait_until_idle()

    def get_breadcrumbs(self):
        return self.page.locator("#breadcrumbs button").all_inner_texts()

    def get_nodes(self, selector=".entity"):
        """Return each node's data, with its `label` on one line, its model `position` and its `box` on the page."""
        return self.page.evaluate(
            f"""selector => {{
                const origin = {CYTOSCAPE_JS}.container().getBoundingClientRect();
                return {CYTOSCAPE_JS}.nodes(selector).map(node => {{
                    const box = node.renderedBoundingBox({{includeOverlays: false}});
                    return {{
                        ...node.data(),
                        label: (node.data('label') ?? '').replaceAll('\\n', ' '),
                        position: node.position(),
                        centre: [node.renderedPosition('x') + origin.x, node.renderedPosition('y') + origin.y],
                        box: [box.x1 + origin.x, box.y1 + origin.y, box.x2 + origin.x, box.y2 + origin.y],
                    }};
                }});
            }}""",
            selector,
        )

    def get_node_labels(self, selector=".entity"):
        return sorted(node["label"] for node in self.get_nodes(selector))

    def get_edges(self):
        """Return each edge as a sentence: (source name, phrase, target name)."""
        labels = "[edge.source().data('title'), edge.data('phrase'), edge.target().data('title')]"
        return [tuple(edge) for edge in self.page.evaluate(f"{CYTOSCAPE_JS}.edges().map(edge => {labels})")]

    def hover_node(self, label_or_id):
        """Move the pointer to the node's centre and return that point."""
        nodes = self.get_nodes(".entity, .summary")
        centre = next(node["centre"] for node in nodes if label_or_id in map(node.get, ("title", "entity", "id")))
        self.page.mouse.move(*centre)
        return centre

    def click_node(self, label_or_id, **click_options):
        self.page.mouse.click(*self.hover_node(label_or_id), **click_options)
        self.wait_until_idle()
