"""Many concurrent participants, against real server processes."""

from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

from explorer.studies.analysis.comparisons import compare_conditions
from explorer.studies.config.pool import Pool
from tests.support.studies import ParticipantClient, deploy_study, write_study

PERMUTATION_COUNT = 1000


def test_analysis_detects_a_planted_effect_and_keeps_the_false_positive_rate(tmp_path):
    # With one random suggestion per list instead of twenty, a far larger share of the suggestions is clicked.
    conditions = [{"name": name, "ranker": "degree", "k": 20} for name in ("one", "same")]
    conditions.append({"name": "planted", "ranker": "random", "k": 1})
    path = write_study(tmp_path, conditions=conditions, outcomes=["click_through"])
    with deploy_study(path, tmp_path / "data") as server, ThreadPoolExecutor(4) as executor:
        link = server.get_pool_parameters(Pool.SIMULATED)
        exits = executor.map(lambda seed: server.create_simulated_participant(seed).complete_study(link), range(90))
        assert Counter(exits) == {"finished": 90}
        report = server.read_report(Pool.SIMULATED)
    planted = [comparison for comparison in report.comparisons if comparison.second_condition == "planted"]
    assert [(item.is_significant, item.test.difference.mean < 0) for item in planted] == [(True, True)] * 2

    # The first two conditions are identical, so every permutation of their labels is a study with no effect.
    study = report.reference.study.model_copy(update={"conditions": report.reference.study.conditions[:2]})
    scores = [row for row in report.pooled_scores if row.condition != "planted" and row.measure == "click_through"]
    rng, significant_count = Random(0), 0
    for _ in range(PERMUTATION_COUNT):
        labels = rng.sample([row.condition for row in scores], len(scores))
        permuted_scores = (row._replace(condition=label) for row, label in zip(scores, labels, strict=True))
        significant_count += compare_conditions(study, permuted_scores)[0].is_significant
    assert 0.02 < significant_count / PERMUTATION_COUNT < 0.085


def test_arms_stay_balanced_with_200_concurrent_arrivals_and_60_dropouts(database, tmp_path):
    path = write_study(tmp_path, conditions=[{"name": name, "ranker": "degree"} for name in "abcd"], quota=200)
    with deploy_study(path, tmp_path / "data") as server, ThreadPoolExecutor(220) as executor:

        def enrol_all(recruitment_ids):
            clients = list(executor.map(lambda value: server.open_link(PROLIFIC_PID=value), recruitment_ids))
            pairs = zip(recruitment_ids, executor.map(ParticipantClient.agree, clients), strict=True)
            return {recruitment_id: client for recruitment_id, client in pairs if client.heading == "Task 1 of 1"}

        def finish_all(clients):
            assert {*executor.map(lambda client: client.complete_task().heading, clients)} == {"Thank you"}

        # Twenty of them open their link in two browsers.
        clients, repository = enrol_all([f"p{index % 200}" for index in range(220)]), server.repository
        participants = repository.list_participants(Pool.REAL)
        arm_by_id = {repository.get_recruitment_parameters(row)["PROLIFIC_PID"]: row.arm_index for row in participants}
        assert len(participants) == len(arm_by_id) == len(clients) == 200
        assert Counter(arm_by_id.values()) == dict.fromkeys(range(4), 50)

        # The worst case for balance: nearly all dropouts are in one arm.
        dropout_ids = sorted(clients, key=arm_by_id.get)[5:65]
        finish_all([client for recruitment_id, client in clients.items() if recruitment_id not in dropout_ids])
        assert server.open_link().heading == "The study is full"
        server.expire_participants()
        replacements = enrol_all([f"q{index}" for index in range(80)])
        assert len(replacements) == 60
        finish_all(replacements.values())
        assert clients[dropout_ids[0]].reload().heading == "Your place has expired"
        participants = repository.list_participants(Pool.REAL)
        assert Counter(row.arm_index for row in participants if row.status == "finished") == dict.fromkeys(range(4), 50)
        assert sum(row.status == "active" for row in participants) == 60
