"""Register a study with the web application."""

from flask import Flask

from explorer.services.auth import load_operator_key
from explorer.services.sessions import SessionService
from explorer.studies.config.resources import LoadedStudy
from explorer.studies.participants.context import StudyContext
from explorer.studies.web.dashboard import create_dashboard_blueprint
from explorer.studies.web.participant_routes import create_participant_blueprint
from explorer.studies.web.replay_handlers import build_replay_screen
from explorer.studies.web.task_handlers import build_task_screen
from explorer.web.screen_registry import Screen


def register_study(server: Flask, service: SessionService, study: LoadedStudy, public_origin: str) -> list[Screen]:
    """Store the study's version, add its routes to `server`, and return its screens for `register_page`."""
    context = StudyContext(study, service, load_operator_key(study.data_directory))
    context.repository.save_version(study.version)
    context.pin_resources(study.version)
    server.register_blueprint(create_participant_blueprint(context))
    server.register_blueprint(create_dashboard_blueprint(context, public_origin))
    return [build_task_screen(context), build_replay_screen(context)]
