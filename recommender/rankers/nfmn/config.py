"""The hyperparameters of `nfmn`. The field names are `--set` keys, and keys of the model file."""

from pydantic import Field

from recommender.nn.variants import VariantConfig
from recommender.ranking.examples import MAX_TRAINING_EXAMPLES


class NfmnConfig(VariantConfig):
    width: int = 32
    dropout: float = 0.1
    variety: float = 1.0  # `Scores.diversity_weight`
    logged: bool = False  # the model was trained on one graph's logs, and reads their statistics
    max_examples: int = Field(default=MAX_TRAINING_EXAMPLES, ge=1)  # the topics that training samples from a log
