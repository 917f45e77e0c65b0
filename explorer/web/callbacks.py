"""The page's Dash callbacks."""

from dash import ClientsideFunction, Dash, Input, Output, State

from explorer.common.text import format_sentence
from explorer.services.sessions import SessionService
from explorer.web.responses import REGION_IDS
from explorer.web.security import get_current_principal
from kg_cache import TopicTrailError


def register_rendering_callback(app: Dash) -> None:
    """Distribute each `ActionResponse` to the graph and the regions. See assets/modules/rendering.mjs."""
    properties = [
        ("response-channel", "renderCount"),
        ("graph-key", "data"),
        ("canvas", "elements"),
        *((region_id, "content") for region_id in REGION_IDS),
    ]
    app.clientside_callback(
        ClientsideFunction("topic_trail", "distributeResponse"),
        [Output(*component_property) for component_property in properties],
        Input("response-channel", "response"),
        [State(*component_property) for component_property in properties],
        prevent_initial_call=True,
    )


def register_retraining_callback(app: Dash, service: SessionService) -> None:
    @app.callback(
        Output("retraining-status", "children"),
        Input("retrain", "n_clicks"),
        State("graph-key", "data"),
        running=[
            (Output("retrain", "disabled"), True, False),
            (Output("retrain", "children"), "Learning…", "Learn from the log"),
        ],
        prevent_initial_call=True,
    )
    def retrain_from_log(_click_count: int, graph_key: object) -> str:
        from explorer.services.retraining import retrain_model  # imports SciPy, which the first page does not need

        try:
            get_current_principal().require_operator()
            source = service.graphs.get_source(str(graph_key) if graph_key else None)
            return str(retrain_model(service.models, service.store, source))
        except TopicTrailError as error:
            return format_sentence(error)
        except OSError as error:
            return format_sentence(f"the new model cannot be stored: {error.strerror}")
