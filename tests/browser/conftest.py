import pytest
from playwright.sync_api import expect

from explorer.storage.event_store import EventStore
from tests.support.browser import IMAGE_HOST_URL, REPOSITORY_ROOT, ExplorerPage, launch_chromium, run_server

expect.set_options(timeout=15_000)  # milliseconds; the default of 5,000 is too short on a loaded machine


@pytest.fixture(scope="session")
def browser():
    with launch_chromium() as browser:
        yield browser


@pytest.fixture(scope="session")
def server(indexes):
    with run_server(indexes, "--graph", "starter") as process:
        yield process


@pytest.fixture
def visit(browser):
    """Open `url` as a new visitor, or in a new tab of `beside`. A script error or an external request fails."""
    explorers = []

    def visit(url, beside=None, **options):
        options = {"viewport": {"width": 1280, "height": 720}} | options
        context = beside.page.context if beside else browser.new_context(**options)
        context.route(
            IMAGE_HOST_URL + "**", lambda route: route.fulfill(path=REPOSITORY_ROOT / "assets" / "icons" / "logo.svg")
        )
        explorers.append(ExplorerPage(context.new_page(), url))
        return explorers[-1]

    yield visit
    for explorer in explorers:
        explorer.page.context.close()
        assert explorer.errors == []
        assert [
            url
            for url in explorer.request_urls
            if not url.startswith(("http://127.0.0.1:", "http://localhost:", "blob:", "data:", IMAGE_HOST_URL))
        ] == []


@pytest.fixture
def explorer(visit, server):
    return visit(server.url)


@pytest.fixture
def read_topics(indexes):
    """Return a function that reads the topics of a page's session from the event log."""
    return lambda explorer: EventStore(indexes).read_session(explorer.session_id).state.to_training_session("").topics
