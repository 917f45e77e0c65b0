"""The application factory."""

from pathlib import Path

from dash import Dash
from dash_cytoscape import load_extra_layouts

from explorer.api.routes import register_api
from explorer.case_studies.handlers import CASE_SCREEN_NAME, add_uploaded_cases, build_case_study_screens
from explorer.server.config import NetworkConfig
from explorer.services.auth import load_operator_key
from explorer.services.sessions import SessionService
from explorer.studies.config.resources import LoadedStudy
from explorer.web.embedding import EmbeddingAccess
from explorer.web.file_routes import register_file_routes
from explorer.web.page import register_page
from explorer.web.security import SecurityPolicy, install_security_hooks

PACKAGE_DIRECTORY = Path(__file__).parents[1]
# A wheel has the assets inside the package; a checkout has them next to it.
ASSETS_DIRECTORY = (
    PACKAGE_DIRECTORY / "assets" if (PACKAGE_DIRECTORY / "assets").is_dir() else PACKAGE_DIRECTORY.parent / "assets"
)
INDEX_TEMPLATE = """<!DOCTYPE html>
<html lang="en">
<head>{%metas%}<title>{%title%}</title><link rel="icon" href="/assets/icons/logo.svg">{%css%}</head>
<body>{%app_entry%}{%config%}{%scripts%}{%renderer%}</body>
</html>"""
LOOPBACK_CONFIG = NetworkConfig(port=0)


def create_app(
    service: SessionService,
    network: NetworkConfig = LOOPBACK_CONFIG,
    study: LoadedStudy | None = None,
    embedding_token: str = "",
) -> Dash:
    """Return the app with every feature registered.

    Args:
        study: If given, only the operator explores freely.
        embedding_token: If given, the page may be shown in a frame, and every request must present this token.
    """
    load_extra_layouts()  # selects the dash-cytoscape bundle that includes the SVG export
    app = Dash(
        __name__,
        title="Topic Trail",
        update_title="",
        index_string=INDEX_TEMPLATE,
        assets_folder=str(ASSETS_DIRECTORY),
        assets_path_ignore=["^modules$", "^studies$"],  # main.mjs imports the first, and templates link the second
    )
    operator_key = load_operator_key(service.graphs.data_directory)
    policy = SecurityPolicy(
        operator_key,
        network.trusted_hosts,
        network.public_origin,
        has_study=bool(study),
        allows_study_images=bool(study and study.version.study.images),
        embedding=EmbeddingAccess(embedding_token) if embedding_token else None,
    )
    install_security_hooks(app.server, policy)
    feature_screens = build_case_study_screens(service)
    if study:
        from explorer.studies.web.feature import register_study  # scipy.stats takes a second to import

        feature_screens += register_study(app.server, service, study, network.public_origin)
    register_page(app, service, feature_screens)
    register_file_routes(app.server, service, {CASE_SCREEN_NAME: add_uploaded_cases})
    register_api(app.server, service)
    return app
