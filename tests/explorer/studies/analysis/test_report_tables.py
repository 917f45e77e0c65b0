from explorer.studies.analysis.comparisons import compute_click_through_by_rank
from explorer.studies.analysis.report_tables import format_markdown_report
from tests.support.latex import compile_latex
from tests.support.studies import TASK


def test_scale_asked_once_in_a_within_design_is_scored_overall(serve_study):
    server = serve_study(design="within", tasks=[TASK, TASK | {"name": "again"}], questionnaires=[{"use": "sus"}])
    client = server.enrol_participant().complete_task().complete_task()

    client.answer(**{f"sus_{item}": 4 if item % 2 else 2 for item in range(1, 11)})

    assert "| sus | (overall) | 1 | 75.0 |" in format_markdown_report(server.read_report())


def test_comparison_without_variance_is_reported_with_a_note(serve_study):
    answer = {"name": "who", "kind": "choice", "text": "Who?", "options": ["alpha", "beta"], "expect": "alpha"}
    server = serve_study(tasks=[TASK | {"answer": answer}], outcomes=["correct", "dismissals"])
    for _ in range(8):
        client = server.enrol_participant().complete_task()
        client.answer(who=server.read_report().participants[-1].participant_row.group)

    markdown = format_markdown_report(server.read_report())

    assert (
        "| correct | alpha minus beta | 1.00 |  |  |  | 0.029 | 0.029 | No variance: exact permutation test |"
        in markdown
    )
    assert "| dismissals | alpha minus beta | 0.000 |  |  |  |  |  | Not tested: no difference" in markdown
    assert "exact permutation test" in server.open_operator_client().open("operator").page.text


def test_click_through_interval_stays_within_zero_and_one(serve_study):
    server = serve_study(conditions=[{"name": "only", "ranker": "degree"}])
    for clicked_index in (0, 1):
        client = server.enrol_participant().start_task()
        client.send_action("click", entity=client.get_suggested_entities()[clicked_index])
        client.finish_task()
    report = server.read_report()

    rates = compute_click_through_by_rank(report.reference.study, report.participants)

    assert rates["only"][1] == (0.25, 0, 1)


def test_latex_report_with_non_latin_condition_names_compiles(serve_study, tmp_path):
    conditions = [{"name": "Тарковский_1", "ranker": "degree"}, {"name": "王家卫", "ranker": "random"}]
    server = serve_study(design="within", conditions=conditions, tasks=[TASK, TASK | {"name": "again"}])
    for _ in range(2):
        server.enrol_participant().complete_task().complete_task()

    assert "Output written" in compile_latex(server.download_archive()["results.tex"], tmp_path, "lualatex")
