"""The `kgin` ranker."""

from typing import Any, ClassVar, Self

import torch

from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.features.graph_triples import build_graph_vocabulary
from recommender.nn.batches import get_weights, load_weights
from recommender.rankers.baselines.tuning import SearchSpace, tune_hyperparameters
from recommender.rankers.kgin.config import SessionKginConfig
from recommender.rankers.kgin.inference import TrainedKgin
from recommender.rankers.kgin.scoring import RequestScorer
from recommender.rankers.kgin.session_network import SessionKgin
from recommender.rankers.kgin.session_training import EncodedExamples, SessionKginTrainer
from recommender.ranking.examples import build_training_examples
from recommender.ranking.protocol import Lessons, RankerState, Scores, add_name_prefix
from recommender.ranking.request import Request

SEARCH_SPACE: SearchSpace = {"fade": (0.4,)}


class KginRanker(TrainedKgin):
    name: ClassVar[str] = "kgin"

    def score_candidates(self, request: Request) -> Scores:
        scorer = RequestScorer(self, request)
        return Scores(
            scorer.scores, scorer.format_reason, get_intents=scorer.get_intents, explain_score=scorer.explain_score
        )

    def get_state(self) -> RankerState:
        arrays = {"layers": self.entity_layers.numpy(), "link_clicks": self.relation_click_counts}
        weights = add_name_prefix("network.", get_weights(self.network))
        return RankerState(self.config.model_dump(), weights | arrays | self.vocabulary.to_arrays())

    @classmethod
    def from_state(cls, state: RankerState) -> Self:
        config, vocabulary = SessionKginConfig.model_validate(state.config), GraphVocabulary.from_arrays(state.arrays)
        network = SessionKgin(vocabulary.directed_relation_count, config).requires_grad_(False)
        load_weights(network, state.get_arrays_with_prefix("network."))
        return cls(config, vocabulary, network, torch.tensor(state.arrays["layers"]), state.arrays["link_clicks"])

    @classmethod
    def train_on_lessons(cls, lessons: Lessons) -> Self:
        """Train one model for each trial of `SEARCH_SPACE`, and keep the best by validation mean reciprocal rank."""
        graph = lessons.source.get_full_graph()
        vocabulary, splits = build_graph_vocabulary(graph), build_training_examples(lessons)

        def run_trial(options: dict[str, Any]) -> tuple[float, Self]:
            config = SessionKginConfig.model_validate(options)
            train, valid = (EncodedExamples(examples, graph, vocabulary, config.fade) for examples in splits)
            # Each intent needs a distinct clicked relation for its label.
            clicked_relation_count = len(set(train.relations[train.clicked_candidates]))
            config = config.model_copy(update={"intents": min(config.intents, clicked_relation_count)})
            trainer = SessionKginTrainer(train, graph, vocabulary, config, lessons.seed)
            score = trainer.train_with_early_stopping(lambda: trainer.compute_mean_reciprocal_rank(valid)).best_value
            entity_layers = torch.stack(trainer.cpu().requires_grad_(False).compute_entity_layers())
            entity_layers[:, 0] = 0
            return score, cls(config, vocabulary, trainer.kgin, entity_layers, trainer.relation_click_counts)

        return tune_hyperparameters(SEARCH_SPACE, lessons.options, run_trial)
