from benchmarks.kgin_tuning import FIRST_TRIAL
from recommender.rankers.kgin.user_item.dataset_reader import read_dataset
from recommender.rankers.kgin.user_item.experiment import run_seeds
from recommender.rankers.kgin.user_item.metrics import compute_test_metrics
from recommender.rankers.kgin.user_item.models import UserKgin, build_popularity_embeddings

REPORTED_AUC = 0.8486  # for KGIN, in Zou et al., SIGIR 2022


def test_kgin_exceeds_the_reported_auc_on_lastfm(real_data):
    dataset = read_dataset(real_data / "lastfm")
    (kgin_metrics,) = run_seeds(UserKgin, dataset, FIRST_TRIAL.model_copy(update={"epochs": 8}), seed_count=1, k=20)
    popularity_metrics = compute_test_metrics(build_popularity_embeddings(dataset), dataset, k=20)
    assert kgin_metrics["AUC"] > REPORTED_AUC > popularity_metrics["AUC"]
