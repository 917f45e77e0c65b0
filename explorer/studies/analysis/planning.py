"""The output of `study check` for a valid study."""

from collections.abc import Iterator
from math import ceil

import numpy as np

from explorer.common.text import format_count
from explorer.studies.analysis.comparisons import get_planned_tests
from explorer.studies.analysis.statistics import ALPHA, POWER, compute_sample_size
from explorer.studies.config.design import build_arms, build_step_sequence
from explorer.studies.config.measures import get_overall_scales
from explorer.studies.config.resources import LoadedStudy
from explorer.studies.config.schema import Study
from kg_cache import Graph
from kg_cache.graph.arrays import sort_distinct


def describe_plan(loaded_study: LoadedStudy, effect_size: float) -> Iterator[str]:
    """Yield lines on the design, the graph, each task, and the sample size that detects `effect_size`."""
    version, source = loaded_study.version, loaded_study.source
    study, graph = version.study, source.graph
    arm_count, step_count = len(build_arms(study)), len(build_step_sequence(study, 0))
    yield f"{study.name}, version {version.id}: no mistakes"
    yield f"Design: {study.design}, with {format_count(arm_count, 'group')} and {step_count} steps"
    yield f"Graph: {source.title}, {source.summary}"
    for task_name, entity in version.starts.items():
        node = graph.get_node(entity)
        neighbours = format_count(len(graph.neighbours[node]), "neighbour")
        hop_count = count_hops_to_boundary(graph, node)
        boundary = "" if hop_count is None else f"; the snapshot's edge is {format_count(hop_count, 'move')} away"
        yield f"Task {task_name}: starts at {graph.get_label(node)}, with {neighbours}{boundary}"
    for scale in get_overall_scales(study):
        yield f"Scale {scale}: scored once and not compared; to score each condition, set when: after_condition"
    if test_count := len(get_planned_tests(study)):
        required_count = compute_required_participants(study, effect_size)
        symbol = "d" if study.design == "between" else "dz"
        yield (
            f"Sample size: {required_count:,} finishers find an effect of {symbol} = {effect_size:g} "
            f"with {POWER:.0%} power, at a level of {ALPHA} over {format_count(test_count, 'test')}"
        )
        if study.quota and study.quota < required_count:
            yield f"The quota of {study.quota:,} is smaller than that"


def compute_required_participants(study: Study, effect_size: float) -> int:
    """Return the number of finishers, rounded up to a multiple of the number of arms."""
    arm_count, is_paired = len(build_arms(study)), study.design != "between"
    size = compute_sample_size(effect_size, len(get_planned_tests(study)), is_paired)
    return arm_count * (ceil(size / arm_count) if is_paired else size)


def count_hops_to_boundary(graph: Graph, start_node: int) -> int | None:
    """Return the distance to the nearest entity whose neighbours the snapshot lacks, or None if none is reachable."""
    if not graph.is_snapshot_boundary.any():
        return None
    frontier, is_visited, hop_count = np.array([start_node]), graph.is_literal.copy(), 0
    while len(frontier):
        if graph.is_snapshot_boundary[frontier].any():
            return hop_count
        is_visited[frontier] = True
        neighbours = sort_distinct(graph.neighbours.take_rows(frontier).values)
        frontier, hop_count = neighbours[~is_visited[neighbours]], hop_count + 1
    return None
