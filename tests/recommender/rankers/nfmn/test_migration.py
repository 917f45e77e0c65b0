import torch

from kg_cache import open_graph
from kg_cache.graph.array_files import read_arrays
from recommender import load_model, read_sessions
from recommender.data.model_paths import MODEL_FILE
from recommender.nn.batches import collate_rows
from recommender.rankers.nfmn.migration import OLD_FEATURE_COUNT
from recommender.rankers.nfmn.similarity import SimilarityChannel
from recommender.ranking.request import Request


def test_migrated_network_keeps_old_weights_and_ignores_new_inputs(pytestconfig):
    fixtures = pytestconfig.rootpath / "tests/released/fixtures"
    ranker, source = load_model(fixtures / "models/nfmn").ranker, open_graph(fixtures / "papers.ttl")
    requests = [Request.from_session(session, source) for session in read_sessions(fixtures / "requests.jsonl")]
    batch = collate_rows([ranker.encoder.encode_request(request, ranker.statistics).arrays for request in requests])
    expected = ranker.network(batch)

    batch["candidate_features"][..., OLD_FEATURE_COUNT:] += 1
    batch["candidate_routes"] += 1
    batch["feedback_features"] *= -1
    for name in ("candidate_sequence_similarity", "candidate_memory_similarity", "memory_similarity"):
        batch[name][..., SimilarityChannel.TEXT] += 0.5

    torch.testing.assert_close(ranker.network(batch), expected, atol=1e-4, rtol=0)
    old_arrays, new_arrays = read_arrays(fixtures / "models/nfmn" / MODEL_FILE)[0], ranker.get_state().arrays
    for name in ("network.candidate.0.weight", "network.aggregation.intent.0.weight"):
        assert (new_arrays[name][:, new_arrays[name].any(0)] == old_arrays[name]).all()
