"""What a server was asked to serve."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from explorer.services.model_registry import ModelRegistry
from explorer.services.sessions import SessionService, open_session_service
from explorer.studies.config.loader import read_study
from explorer.studies.config.resources import LoadedStudy, load_study
from kg_cache import Source, TopicTrailError, open_graph, open_uploads
from kg_cache.remote.config import list_configured_graphs, load_remote_config

PUBLIC_STORAGE_LIMIT_BYTES = 20_000_000  # per visitor


@dataclass(frozen=True)
class ServeOptions:
    data_directory: Path
    graph_names: list[str]  # empty selects the starter graph and every live service
    model_directory: Path | None = None
    use_shipped_model: bool = False
    study_path: Path | None = None
    ranker_name: str | None = None
    compared_names: Sequence[str] = ()  # of the rankers to offer as case-study columns

    def open_service(self, is_public: bool) -> tuple[SessionService, LoadedStudy | None]:
        """Open the graphs, models and database, and return the study too if there is one."""
        if self.study_path:
            study = load_study(read_study(self.study_path), self.data_directory)
            service = study.create_service()
        else:
            service, study = self._open_explorer_service(is_public), None
        for ranker_name in self.compared_names:
            service.models.add_compared_ranker(ranker_name)
        service.models.upgrade_learned_models()
        return replace(service, storage_limit_bytes=PUBLIC_STORAGE_LIMIT_BYTES if is_public else None), study

    def _open_explorer_service(self, is_public: bool) -> SessionService:
        names = self.graph_names or ["starter", *list_configured_graphs(load_remote_config(self.data_directory))]
        source_by_key: dict[str, Source] = {}
        for name in names:
            source = open_graph(name, self.data_directory)
            if (first_source := source_by_key.setdefault(source.key, source)).title != source.title:
                raise TopicTrailError(
                    f"{first_source.title} and {source.title} are copies of one graph; serve only one"
                )
        uploads = [] if is_public else open_uploads(self.data_directory)  # they are private to this machine's user
        sources = [*source_by_key.values(), *(upload for upload in uploads if upload.key not in source_by_key)]
        models = ModelRegistry(
            self.data_directory, sources, self.model_directory, self.use_shipped_model, self.ranker_name
        )
        return open_session_service(sources, self.data_directory, models)
