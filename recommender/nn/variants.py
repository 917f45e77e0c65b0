"""The hyperparameters that the paper varies in its experiments."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from recommender.data.sessions import MAX_WINDOW, Settings


class VariantConfig(BaseModel):
    """Window sizes in topics, and the component that an ablation of Table IV removes."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    csg_size: int = Field(default=MAX_WINDOW, ge=1, le=MAX_WINDOW)
    nf_length: int = Field(default=8, ge=0, le=MAX_WINDOW)
    without: Literal["negatives", "attention", "knowledge"] | None = None

    def get_window_sizes(self, settings: Settings) -> tuple[int, int]:
        """Return (CSG size, NF length). The session's `settings` override the model's defaults."""
        nf_length = self.nf_length if settings.nf_length is None else settings.nf_length
        return settings.csg_size or self.csg_size, 0 if self.without == "negatives" else nf_length
