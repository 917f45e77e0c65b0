import pytest

from tests.support.kgin import FAST_OPTIONS, write_book_dataset, write_dataset


@pytest.mark.parametrize("independence", ["distance", "mutual"])
def test_only_kgin_retrieves_items_without_interactions(run, tmp_path, independence):
    write_book_dataset(tmp_path)
    options = " ".join(f"--set {name}={value}" for name, value in FAST_OPTIONS.items())
    output = run(f"kgin . {options} --set independence={independence} -k 5 --seeds 2")
    recall = {fields[0]: float(fields[2]) for fields in map(str.split, output.splitlines())}
    assert recall["kgin"] > 0.9 > 0.3 > max(recall["mf"], recall["popularity"])


@pytest.mark.parametrize(
    ("assignment", "expected_message"),
    [
        ("depth=4", "depth: .* less than or equal to 3; got '4'"),
        ("dept=2", "dept: .*; choose from width, depth"),
        ("l2=nan", "l2: .* finite"),
        ("independence", "independence: .* 'distance' or 'mutual'"),
    ],
)
def test_invalid_option_is_rejected_with_its_limit(run, assignment, expected_message):
    with pytest.raises(RuntimeError, match=f"cannot take the setting {expected_message}"):
        run(f"kgin . --set {assignment}")


def test_only_popularity_runs_without_a_validation_split(run, tmp_path):
    write_dataset(tmp_path, train="0 1", test="0 2", kg_final="1 0 2")
    assert run("kgin . --method popularity").split() == ["popularity", "recall@20", "1.0000", "NDCG@20", "1.0000"]
    with pytest.raises(RuntimeError, match=r"too few training interactions \(1\)"):
        run("kgin .")


@pytest.mark.parametrize("method", ["kgat", "kgnn-ls", "ckan", "r-gcn"])
def test_baseline_retrieves_items_that_only_the_graph_describes(run, tmp_path, method):
    write_book_dataset(tmp_path)
    options = " ".join(f"--set {name}={value}" for name, value in FAST_OPTIONS.items())
    name, _, recall, *_ = run(f"kgin . --method {method} {options} --set graph_weight=1 -k 5").split()
    assert (name, float(recall) > 0.5) == (method, True)


def test_cke_retrieves_more_such_items_than_matrix_factorisation(run, tmp_path):
    write_book_dataset(tmp_path)
    options = " ".join(f"--set {name}={value}" for name, value in FAST_OPTIONS.items())
    output = run(f"kgin . --method cke --method mf {options} --set graph_weight=1 -k 5")
    cke_recall, mf_recall = (float(line.split()[2]) for line in output.splitlines())
    assert cke_recall > mf_recall
