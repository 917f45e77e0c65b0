from collections import Counter
from itertools import pairwise

import pytest

from explorer.studies.config.design import build_arms, build_balanced_latin_square, build_step_sequence
from explorer.studies.config.schema import Study
from tests.support.studies import MINIMAL_STUDY, TASK


@pytest.mark.parametrize("size", range(2, 9))
def test_latin_square_balances_positions_and_predecessors(size):
    rows = build_balanced_latin_square(size)

    assert all(sorted(row) == list(range(size)) for row in rows)
    assert set(Counter(cell for row in rows for cell in enumerate(row)).values()) == {len(rows) // size}
    pair_counts = Counter(pair for row in rows for pair in pairwise(row))
    assert (len(pair_counts), len(set(pair_counts.values()))) == (size * (size - 1), 1)


def test_within_design_pairs_each_task_with_each_condition_equally_often():
    conditions, tasks = [{"name": name} for name in "abc"], [TASK | {"name": name} for name in "123456"]
    study = Study.model_validate(MINIMAL_STUDY | {"design": "within", "conditions": conditions, "tasks": tasks})

    steps = [step for arm_index in range(len(build_arms(study))) for step in build_step_sequence(study, arm_index)]

    pair_counts = Counter((step.task_name, step.condition_name) for step in steps if step.kind == "explore")
    assert (len(pair_counts), set(pair_counts.values())) == (18, {2})
