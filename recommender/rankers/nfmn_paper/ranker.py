"""The `nfmn-paper` ranker."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
import torch

from kg_cache.graph.arrays import NamedArrays
from recommender.data.graph_vocabulary import GraphVocabulary
from recommender.features.graph_triples import build_graph_vocabulary, encode_triples
from recommender.features.session_memory import SLOT_SIZE, build_memory_slots, build_session_sequence
from recommender.nn.batches import collate_rows, get_weights, load_weights
from recommender.nn.negative_sampling import build_schedule
from recommender.nn.training import build_targets, compute_listwise_loss, fit_network
from recommender.rankers.baselines.training_budget import TrainingBudget
from recommender.rankers.baselines.tuning import tune_hyperparameters
from recommender.rankers.nfmn_paper.embeddings import find_anchors
from recommender.rankers.nfmn_paper.network import PaperConfig, PaperNetwork, compute_published_loss
from recommender.ranking.protocol import Lessons, RankerState, Scores, add_name_prefix
from recommender.ranking.request import Request

LOSS_FUNCTIONS = {"listwise": compute_listwise_loss, "eq20": compute_published_loss}
# The trials of the neural baselines: three times the default learning rate, and ten times the weight decay.
SEARCH_SPACE = {"learning_rate": (6e-3,), "weight_decay": (0.1,)}


@dataclass(frozen=True)
class PaperRanker:
    name: ClassVar[str] = "nfmn-paper"

    config: PaperConfig
    vocabulary: GraphVocabulary
    network: PaperNetwork

    def score_candidates(self, request: Request) -> Scores:
        inputs = self.encode_request(request)
        with torch.inference_mode():
            values = self.network(collate_rows([inputs]))[0].numpy()
        return Scores(values, lambda candidate_index: self._format_reason(request, inputs, candidate_index))

    def encode_request(self, request: Request) -> NamedArrays:
        """Algorithm 2, lines 4 and 13: extract the session sequence and the negative feedback entities.

        The paper has one type of negative, so a topic's ignored and dismissed entities share a memory slot.
        """
        csg_size, nf_length = self.config.get_window_sizes(request.session.settings)
        sequence = build_session_sequence(request, csg_size)
        slots = build_memory_slots(request, nf_length)
        negative_nodes = [entry.node for slot in slots for entry in (slot.ignored + slot.dismissed)[-SLOT_SIZE:]]
        sequence_nodes = np.array([entry.node for entry in sequence])
        return {
            "sequence_nodes": sequence_nodes,
            "sequence": find_anchors(request.graph, self.vocabulary, sequence_nodes),
            "sequence_ages": np.array([entry.age for entry in sequence]),
            "sequence_mask": np.ones(len(sequence), dtype=bool),
            "memory": find_anchors(request.graph, self.vocabulary, np.array(negative_nodes, dtype=np.int64)),
            "memory_mask": np.ones(len(negative_nodes), dtype=bool),
            "candidates": find_anchors(request.graph, self.vocabulary, request.candidates),
        }

    def get_state(self) -> RankerState:
        weights = add_name_prefix("network.", get_weights(self.network))
        return RankerState(self.config.model_dump(), self.vocabulary.to_arrays() | weights)

    @classmethod
    def from_state(cls, state: RankerState) -> Self:
        config, vocabulary = PaperConfig.model_validate(state.config), GraphVocabulary.from_arrays(state.arrays)
        network = PaperNetwork(config, vocabulary)
        load_weights(network, state.get_arrays_with_prefix("network."))
        return cls(config, vocabulary, network)

    @classmethod
    def train_on_lessons(cls, lessons: Lessons) -> Self:
        """Algorithm 2: train TransE on the graph, then one network for each trial of the baselines' budget."""
        fixed_options = {"entity_bias": True} | lessons.options
        config, graph = PaperConfig.model_validate(fixed_options), lessons.source.get_full_graph()
        budget, vocabulary = TrainingBudget.from_lessons(lessons, SEARCH_SPACE), build_graph_vocabulary(graph)
        torch.manual_seed(lessons.seed)
        untrained = cls(config, vocabulary, PaperNetwork(config, vocabulary))
        if config.without != "knowledge":
            untrained.network.knowledge.train_on_triples(encode_triples(graph, vocabulary))
        train_rows, valid_rows = (
            [untrained.encode_request(example.request) | build_targets(example) for example in examples]
            for examples in (budget.train_examples, budget.valid_examples)
        )

        def run_trial(options: dict[str, Any]) -> tuple[float, Self]:
            torch.manual_seed(lessons.seed)
            trial_config, network = PaperConfig.model_validate(options), deepcopy(untrained.network)
            schedule = build_schedule(len(train_rows), trial_config.learning_rate, trial_config.weight_decay)
            schedule = replace(schedule, length_key="sequence")  # a step samples only a few candidates
            loss = fit_network(network, train_rows, valid_rows, schedule, LOSS_FUNCTIONS[config.loss])
            return -loss, cls(trial_config, vocabulary, network)

        return tune_hyperparameters(budget.search_space, fixed_options, run_trial)

    def _format_reason(self, request: Request, inputs: NamedArrays, candidate_index: int) -> str:
        """Name the session entity that has the largest attention weight for this candidate."""
        if not self.network.uses_attention:
            return "Scored against your whole trail, evenly"
        batch = collate_rows([inputs | {"candidates": inputs["candidates"][candidate_index : candidate_index + 1]}])
        with torch.inference_mode():
            _, attention = self.network.compute_positive_intents(batch, self.network.knowledge(batch["candidates"]))
        node = inputs["sequence_nodes"][int(attention.argmax())]
        return f"Scored against your trail, above all {request.get_label(node)}"
