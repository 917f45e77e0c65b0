"""`nfmn` as a `Ranker`."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import ClassVar, Self

import numpy as np
import torch

from kg_cache.graph.array_files import read_arrays
from kg_cache.graph.arrays import BoolArray
from recommender.data.model_paths import MODEL_FILE, SHIPPED_MODEL_DIRECTORY
from recommender.features.click_statistics import ClickStatistics
from recommender.nn.batches import collate_rows, get_weights, load_weights
from recommender.rankers.nfmn.attribution import ScoredRequest, get_attention_contributions, measure_attributions
from recommender.rankers.nfmn.config import NfmnConfig
from recommender.rankers.nfmn.encoding import RequestEncoder
from recommender.rankers.nfmn.intents import RelationIntents
from recommender.rankers.nfmn.migration import migrate_network_weights
from recommender.rankers.nfmn.network import NfmnNetwork
from recommender.rankers.nfmn.prior import PriorNetwork
from recommender.rankers.nfmn.reasons import ReasonWriter
from recommender.rankers.nfmn.training import train_on_logs
from recommender.ranking.explanations import MemoryView, ScoreExplanation
from recommender.ranking.protocol import Lessons, RankerState, Scores, add_name_prefix
from recommender.ranking.request import Request


@dataclass(frozen=True)
class NfmnRanker:
    name: ClassVar[str] = "nfmn"

    prior: PriorNetwork
    network: NfmnNetwork
    statistics: ClickStatistics | None = None

    @cached_property
    def encoder(self) -> RequestEncoder:
        return RequestEncoder(self.network.config, self.prior)

    def score_candidates(self, request: Request) -> Scores:
        scored, config = self._score_request(request), self.network.config
        sequence, negatives = scored.encoded.sequence, scored.encoded.negatives
        intents = RelationIntents(request, sequence)
        csg_size, nf_length = config.get_window_sizes(request.session.settings)

        def explain_score(candidate_index: int) -> ScoreExplanation:
            intent = intents.get_intent_name(int(request.directed_relation_ids[candidate_index]) // 2)
            return ScoreExplanation(intent, measure_attributions(scored, self._score_request, candidate_index))

        nodes = frozenset(entry.node for entry in sequence + negatives)
        return Scores(
            scored.values,
            ReasonWriter(scored, self.statistics).write_reason,
            diversity_weight=config.variety,
            get_intents=partial(intents.list_intents, scored.values, scored.pull),
            explain_score=explain_score,
            memory=MemoryView(csg_size, nf_length, nodes, partial(get_attention_contributions, scored)),
            withheld=_mark_withheld_literals(scored),
            demoted=_mark_just_ignored(request) if nf_length > 1 else None,
        )

    def get_state(self) -> RankerState:
        arrays = add_name_prefix("prior.", get_weights(self.prior))
        arrays |= add_name_prefix("network.", get_weights(self.network))
        if self.statistics:
            arrays |= add_name_prefix("tally.", self.statistics.to_arrays())
        return RankerState(self.network.config.model_dump(), arrays)

    @classmethod
    def from_state(cls, state: RankerState) -> Self:
        """A state of release 0.1 has no prior: it gets the shipped one, and its network weights are migrated."""
        prior_weights = state.get_arrays_with_prefix("prior.")
        network_weights = state.get_arrays_with_prefix("network.")
        config = NfmnConfig.model_validate(state.config)
        if not prior_weights:
            network_weights = migrate_network_weights(network_weights, config.logged)
            prior_weights = _read_shipped_state().get_arrays_with_prefix("prior.")
        prior, network = PriorNetwork(), NfmnNetwork(config)
        load_weights(prior, prior_weights)
        load_weights(network, network_weights)
        statistics = state.get_arrays_with_prefix("tally.")
        return cls(prior, network, ClickStatistics.from_arrays(statistics) if statistics else None)

    @classmethod
    def train_on_lessons(cls, lessons: Lessons) -> Self:
        shipped = cls.from_state(_read_shipped_state())
        return cls(shipped.prior, *train_on_logs(lessons, shipped.prior, shipped.network))

    def _score_request(self, request: Request) -> ScoredRequest:
        encoded = self.encoder.encode_request(request, self.statistics)
        intents = RelationIntents(request, encoded.sequence)
        with torch.inference_mode():
            terms = self.network.compute_terms(collate_rows([encoded.arrays]))
            terms = terms._replace(pull=terms.pull * torch.from_numpy(intents.compute_pull_scales())[:, None])
            shortlist_scores = terms.compute_total()[0].numpy()
        # The other candidates follow the shortlist, in the order of their first-stage scores.
        values = encoded.first_stage_scores - encoded.first_stage_scores.max() + shortlist_scores.min() - 1
        values[encoded.shortlist] = shortlist_scores
        steering = intents.compute_steering_bonus()
        push = terms.push[0, :, : len(encoded.negatives)].numpy()
        return ScoredRequest(
            request, encoded, values + steering, steering, terms.history[0].numpy(), terms.pull[0].numpy(), push
        )


def _read_shipped_state() -> RankerState:
    return RankerState(arrays=read_arrays(SHIPPED_MODEL_DIRECTORY / MODEL_FILE)[0])


def _mark_withheld_literals(scored: ScoredRequest) -> BoolArray | None:
    """Mark literal facts, unless the session clicked one, steered towards them, or has no other candidate left."""
    request, is_literal = scored.request, scored.request.graph.is_literal
    literal_candidates = is_literal[request.candidates]
    if literal_candidates.all() or any(is_literal[entry.node] for entry in scored.encoded.sequence):
        return None
    return literal_candidates & (scored.steering <= 0)


def _mark_just_ignored(request: Request) -> BoolArray | None:
    """Mark the candidates that were displayed and ignored in the previous topic."""
    ignored = [entity for topic in request.session.topics[-2:-1] for entity in topic.ignored or ()]
    return np.isin(request.candidates, request.get_nodes(ignored)) if ignored else None
