"""Measure the frame times while the pointer drags the network of a long session.

python -m benchmarks.panning DATA_DIRECTORY
"""

import math
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from benchmarks.click_to_paint import start_checkout
from benchmarks.speed.datasets import load_dataset
from recommender.data.session_files import serialize_session
from tests.support.browser import CYTOSCAPE_JS, REPOSITORY_ROOT, ExplorerPage, launch_chromium

MOVE_COUNT = 180
RECORD_FRAMES_JS = f"""() => {{
    const times = (window.frameTimes = []);
    {CYTOSCAPE_JS}.on("render", () => times.push(performance.now()));
}}"""


def measure_drag(explorer: ExplorerPage) -> np.ndarray:
    """Drag the background along a circle, and return the intervals between drawn frames in milliseconds."""
    page, box = explorer.page, explorer.page.locator("#canvas").bounding_box()
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    page.evaluate(f"void {CYTOSCAPE_JS}.nodes().panify()")  # so that the drag pans wherever it starts
    page.mouse.move(x, y)
    page.mouse.down()
    page.evaluate(RECORD_FRAMES_JS)
    for angle in np.linspace(0, 4 * math.pi, MOVE_COUNT):
        page.mouse.move(x + 150 * math.sin(angle), y + 100 * (math.cos(angle) - 1))
    frame_times = page.evaluate("window.frameTimes")
    page.mouse.up()
    return np.diff(frame_times)


def measure_panning(
    data_directory: Annotated[Path, typer.Argument(help="Contains wikidata.nt.gz.")],
    work_directory: Annotated[Path | None, typer.Option("--work", help="Keep the graph's index here.")] = None,
) -> None:
    with ExitStack() as stack:
        work_directory = (work_directory or Path(stack.enter_context(tempfile.TemporaryDirectory()))).resolve()
        dataset = load_dataset("extract", data_directory, work_directory)
        browser = stack.enter_context(launch_chromium())
        checkout = start_checkout(stack, browser, REPOSITORY_ROOT, dataset.graph_argument, work_directory)
        checkout.import_session(serialize_session(dataset.long_session), "tab-session")
        explorer = checkout.explorer
        print(f"{len(explorer.get_nodes())} entities, {len(explorer.get_edges())} edges")
        print("| Zoom | Median frame | 95th percentile | Slowest |\n|--:|--:|--:|--:|")
        for _ in range(3):
            intervals, zoom = measure_drag(explorer), explorer.page.evaluate(f"{CYTOSCAPE_JS}.zoom()")
            cells = (f"{value:.0f} ms" for value in np.percentile(intervals, [50, 95, 100]))
            print(f"| {zoom:.2f} | {' | '.join(cells)} |")
            for _ in range(3):
                explorer.click_button("Zoom in")


if __name__ == "__main__":
    typer.run(measure_panning)
