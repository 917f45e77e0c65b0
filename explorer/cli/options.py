"""Options that several commands share. Flags are explicit, so renaming a parameter cannot change them."""

from pathlib import Path
from typing import Annotated

import typer

from kg_cache.storage.filesystem import DATA_DIRECTORY_VARIABLE

DataDirectoryOption = Annotated[
    Path | None,
    typer.Option(
        "--data",
        envvar=DATA_DIRECTORY_VARIABLE,
        help="The directory for indexes, the event log and models. Default: the user's data directory.",
    ),
]
GraphOption = Annotated[str, typer.Option("--graph", help="starter, wikidata, dbpedia, an endpoint's URL or a file.")]
ModelDirectoryOption = Annotated[
    Path | None,
    typer.Option(
        "--model", help="A directory that `train` wrote. Default: the model that `learn` saved, else the shipped one."
    ),
]
ShippedOption = Annotated[bool, typer.Option("--shipped", help="Use the shipped model, even if `learn` saved one.")]
RankerOption = Annotated[
    str | None,
    typer.Option("--ranker", help="A ranker that needs no training, or your own: FILE.py:NAME or MODULE:NAME."),
]
