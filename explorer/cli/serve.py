"""`topictrail serve`"""

import gc
from pathlib import Path
from typing import Annotated

import typer

from explorer.cli.options import DataDirectoryOption, ModelDirectoryOption, RankerOption, ShippedOption
from explorer.server.config import NetworkConfig
from kg_cache import TopicTrailError
from kg_cache.storage.filesystem import get_data_directory


def serve_explorer(
    graph_names: Annotated[
        list[str] | None,
        typer.Option(
            "--graph", help="A graph to offer; repeat it for several. Default: starter and every live service."
        ),
    ] = None,
    model_directory: ModelDirectoryOption = None,
    use_shipped_model: ShippedOption = False,
    ranker_name: RankerOption = None,
    compared_names: Annotated[
        list[str] | None, typer.Option("--compare", help="Offer your own ranker as a case-study column; repeatable.")
    ] = None,
    port: Annotated[
        int, typer.Option("--port", min=0, max=65535, help="0 selects any free port.")
    ] = NetworkConfig.port,
    study_path: Annotated[
        Path | None, typer.Option("--study", help="Run this study. Only the operator can then explore freely.")
    ] = None,
    host: Annotated[str, typer.Option("--host", help="The address to listen on.")] = NetworkConfig.host,
    public_url: Annotated[
        str | None, typer.Option("--public-url", help="The URL at which other people reach the server.")
    ] = None,
    process_count: Annotated[
        int | None,
        typer.Option("--processes", min=1, max=64, help="Workers, with --public-url. Default: one per core, up to 4."),
    ] = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Start the explorer."""
    network = NetworkConfig.from_options(host, port, public_url, process_count)
    if study_path and (graph_names or model_directory or use_shipped_model or ranker_name):
        raise TopicTrailError(
            "a study names its own graph and models; leave out --graph, --model, --ranker and --shipped"
        )
    # Imports create long-lived objects only, so collecting during start-up is wasted. The runner enables it again.
    gc.disable()
    try:
        from explorer.server.runner import run_server
        from explorer.server.serve_options import ServeOptions

        directory = get_data_directory(data_directory)
        options = ServeOptions(
            directory,
            graph_names or [],
            model_directory,
            use_shipped_model,
            study_path,
            ranker_name,
            compared_names or [],
        )
        run_server(options, network)
    finally:
        gc.enable()
