"""The `topictrail study` commands. Slow imports are inside the commands, after the study file is validated."""

import secrets
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from explorer.cli.graphs import DepthOption, SizeOption, save_with_progress
from explorer.cli.options import DataDirectoryOption
from explorer.studies.config.pool import Pool
from kg_cache import TopicTrailError
from kg_cache.storage.filesystem import get_data_directory, write_atomically

if TYPE_CHECKING:
    from explorer.studies.config.resources import LoadedStudy

study_app = typer.Typer(help="Define, rehearse and analyse a user study.", no_args_is_help=True, rich_markup_mode=None)

StudyPathArgument = Annotated[Path, typer.Argument(metavar="FILE", help="The study's YAML file.")]
PoolOption = Annotated[Pool, typer.Option("--pool", help="The kind of participants.")]
VersionOption = Annotated[str | None, typer.Option("--version", help="The id of one version. Default: all versions.")]
CONCURRENT_PARTICIPANTS = 4


@study_app.command("init")
def write_example_study(study_path: StudyPathArgument, data_directory: DataDirectoryOption = None) -> None:
    """Write a working example, on the starter graph."""
    study_path.parent.mkdir(parents=True, exist_ok=True)
    with study_path.open("xb") as file:
        file.write((files("explorer.studies") / "example.yaml").read_bytes())
    print(study_path)


@study_app.command("check")
def check_study(
    study_path: StudyPathArgument,
    effect_size: Annotated[
        float, typer.Option("--effect", min=0.05, max=5, help="The smallest effect of interest, as Cohen's d.")
    ] = 0.5,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Report the line and cause of each error, and estimate the sample size."""
    loaded_study = _load_study(study_path, data_directory)
    from explorer.studies.analysis.planning import describe_plan

    print(*describe_plan(loaded_study, effect_size), sep="\n")


@study_app.command("snapshot")
def save_study_snapshot(
    study_path: StudyPathArgument,
    depth: DepthOption = 3,
    size: SizeOption = 500,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Save the part of a live graph around the tasks' start entities."""
    from explorer.studies.config.loader import read_study
    from explorer.studies.config.resources import get_snapshot_path, resolve_start_entity
    from kg_cache import open_graph
    from kg_cache.remote.source import is_remote_graph

    study_file = read_study(study_path)
    study, output_path = study_file.study, get_snapshot_path(study_file, study_file.study)
    if not is_remote_graph(study.graph):
        raise TopicTrailError(f"{study.graph} is a local graph, and needs no snapshot")
    if output_path.exists():
        raise TopicTrailError(f"{output_path} exists, and a study may be running on it; delete it to create another")
    source = open_graph(study.graph, data_directory)
    seeds = [resolve_start_entity(source, task.start, study.language) for task in study.all_tasks]
    save_with_progress(source, seeds, output_path, depth, size, study.language)


@study_app.command("rehearse")
def rehearse_study(
    study_path: StudyPathArgument,
    participant_count: Annotated[int, typer.Option("--participants", min=1, max=10_000)] = 20,
    server_url: Annotated[
        str | None, typer.Option("--url", help="A server that runs this study. Default: start one.")
    ] = None,
    seed: Annotated[int | None, typer.Option("--seed", min=0, help="Of the preferences. Default: random.")] = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Send simulated participants through the study, and print their results."""
    loaded_study = _load_study(study_path, data_directory)
    from rich.console import Console
    from rich.progress import track

    from explorer.server.runner import BackgroundServer
    from explorer.services.auth import load_operator_key
    from explorer.studies.participants.context import get_pool_token
    from explorer.studies.simulation.client import ApiClient
    from explorer.studies.simulation.participant import SimulatedParticipant

    study = loaded_study.version.study
    url = server_url or BackgroundServer(loaded_study.create_service(), loaded_study).url
    token = get_pool_token(load_operator_key(loaded_study.data_directory), Pool.SIMULATED)
    first_seed = secrets.randbits(48) if seed is None else seed

    def simulate_participant(index: int) -> str:
        participant = SimulatedParticipant(study, loaded_study.source.graph, ApiClient(url), first_seed + index)
        return participant.complete_study({"simulated": token, study.recruitment.id: secrets.token_hex(12)})

    with ThreadPoolExecutor(CONCURRENT_PARTICIPANTS) as executor:
        exits = executor.map(simulate_participant, range(participant_count))
        exit_counts = Counter(track(exits, "Rehearsing", participant_count, console=Console(stderr=True)))
    if exit_name := next((name for name in exit_counts if name != "finished"), None):
        raise TopicTrailError(f"{exit_counts[exit_name]} of the simulated participants were stopped: {exit_name}")
    print_report(study_path, Pool.SIMULATED, loaded_study.version.id, data_directory)


@study_app.command("report")
def print_report(
    study_path: StudyPathArgument,
    pool: PoolOption = Pool.REAL,
    version_id: VersionOption = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Print progress, measures and comparisons as Markdown."""
    study_name = _read_study_name(study_path)
    from explorer.storage.event_store import EventStore
    from explorer.studies.analysis.report import read_report
    from explorer.studies.analysis.report_tables import format_markdown_report

    report = read_report(EventStore(get_data_directory(data_directory)), study_name, pool, version_id)
    print(format_markdown_report(report), end="")


@study_app.command("export")
def export_study(
    study_path: StudyPathArgument,
    archive_path: Annotated[Path, typer.Option("--out", help="The zip file to write.", dir_okay=False)],
    ids_path: Annotated[
        Path | None, typer.Option("--ids", help="A CSV file for the recruitment ids of all versions.", dir_okay=False)
    ] = None,
    pool: PoolOption = Pool.REAL,
    version_id: VersionOption = None,
    data_directory: DataDirectoryOption = None,
) -> None:
    """Write the tidy tables, their codebook, the results and the session file."""
    study_name = _read_study_name(study_path)
    from explorer.storage.event_store import EventStore
    from explorer.studies.analysis.export import build_archive, build_recruitment_csv
    from explorer.studies.analysis.report import read_report
    from explorer.studies.participants.repository import ParticipantRepository

    store = EventStore(get_data_directory(data_directory))
    report = read_report(store, study_name, pool, version_id)
    write_atomically(archive_path, build_archive(report))
    if ids_path:
        write_atomically(ids_path, build_recruitment_csv(ParticipantRepository(store.database, study_name), pool))
    noun = "version" if len(report.versions) == 1 else "versions"
    print(f"{archive_path}: {len(report.participants):,} {pool} participants of {noun} {', '.join(report.versions)}")


def _read_study_name(study_path: Path) -> str:
    from explorer.studies.config.loader import read_study

    return read_study(study_path).study.name


def _load_study(study_path: Path, data_directory: Path | None) -> "LoadedStudy":
    from explorer.studies.config.loader import read_study

    study_file = read_study(study_path)
    from explorer.studies.config.resources import load_study

    return load_study(study_file, get_data_directory(data_directory))
