"""Graph files that the user of a local server uploads on the page."""

from explorer.domain.errors import InvalidActionError
from explorer.services.auth import Principal
from explorer.services.sessions import SessionService
from kg_cache import ReadOptions, Source, delete_upload, store_upload


def add_uploaded_graph(
    service: SessionService, principal: Principal, file_name: str, content: bytes, options: ReadOptions | None = None
) -> Source:
    """Store and index the file, and offer its graph."""
    principal.require_local()
    source = store_upload(file_name, content, service.graphs.data_directory, options)
    service.offer_graph(source)
    return source


def delete_uploaded_graph(service: SessionService, principal: Principal, graph_key: str) -> None:
    """Delete the file, its index and its learned model. Its sessions stay, and resume if it is uploaded again."""
    principal.require_local()
    source = service.graphs.get_source(graph_key)
    if not source.is_upload:
        raise InvalidActionError(f"{source.title} was not uploaded, so it cannot be deleted here")
    delete_upload(source.key, service.graphs.data_directory)
    service.models.delete_learned_model(source)
    service.graphs.remove_source(source.key)
