"""Minimal studies, servers that run them, and an HTTP client that acts as a participant's browser."""

import csv
import io
import os
import re
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from functools import cached_property
from pathlib import Path
from urllib.parse import urljoin
from zipfile import ZipFile

import yaml
from sqlalchemy import update

from explorer.server.runner import BackgroundServer
from explorer.services.auth import load_operator_key
from explorer.storage.database import DATABASE_VARIABLE
from explorer.storage.event_store import EventStore
from explorer.storage.schema import participants
from explorer.studies.analysis.report import read_report
from explorer.studies.config.loader import read_study
from explorer.studies.config.pool import Pool
from explorer.studies.config.resources import LoadedStudy, load_study
from explorer.studies.participants.context import get_pool_token
from explorer.studies.participants.repository import ParticipantRepository
from explorer.studies.simulation.client import ApiClient
from explorer.studies.simulation.participant import CONSENT_FIELDS, SimulatedParticipant
from tests.support.browser import run_server
from tests.support.load_balancer import run_load_balancer

HIDDEN_FIELD_PATTERN = re.compile(r'type="hidden" name="(\w+)" value="([^"]*)"')
TASK = {"name": "look", "start": "Tom Hanks", "prompt": "Look *around*."}
INTERLEAVED_CONDITIONS = [
    {"name": "alpha", "ranker": "degree", "reasons": False},
    {"name": "beta", "ranker": "nfmn", "reasons": False},
]
MINIMAL_STUDY = {
    "name": "small",
    "title": "A small study",
    "consent": "We record your clicks.",
    "graph": "starter",
    "conditions": [{"name": "alpha", "ranker": "degree"}, {"name": "beta", "ranker": "random"}],
    "tasks": [TASK],
    "exits": {"finished": {"code": "DONE1"}},
}


def write_study(directory, **overrides):
    path = directory / "study.yaml"
    path.write_text(yaml.safe_dump(MINIMAL_STUDY | overrides, sort_keys=False, allow_unicode=True), encoding="utf-8")
    return path


@dataclass
class StudyServer:
    url: str
    loaded_study: LoadedStudy

    @property
    def data_directory(self):
        return self.loaded_study.data_directory

    @property
    def operator_link(self):
        return f"{self.url}?key={load_operator_key(self.data_directory)}"

    @cached_property
    def store(self):
        return EventStore(self.data_directory)

    @property
    def repository(self):
        return ParticipantRepository(self.store.database, self.loaded_study.version.study.name)

    def open_operator_client(self):
        client = ParticipantClient(self.url)
        client.http.get(self.operator_link)
        return client

    def get_pool_parameters(self, pool):
        return {str(pool): get_pool_token(load_operator_key(self.data_directory), pool)}

    def expire_participants(self):
        """Backdate everyone's last activity, for servers in other processes, whose clocks cannot be patched."""
        with self.store.database.begin_transaction() as connection:
            connection.execute(update(participants).values(last_active_at=datetime.now(UTC) - timedelta(hours=1)))

    def read_report(self, pool=Pool.REAL, version_id=None):
        return read_report(self.store, self.loaded_study.version.study.name, pool, version_id)

    def list_statuses(self):
        return [data.status for data in self.read_report().participants]

    def download_archive(self, **parameters):
        return read_archive(self.open_operator_client().open("operator/export.zip", **parameters).page.content)

    def create_simulated_participant(self, seed):
        study, graph = self.loaded_study.version.study, self.loaded_study.source.graph
        return SimulatedParticipant(study, graph, ApiClient(self.url), seed)

    def open_link(self, **parameters):
        """Open the participants' link in a new browser."""
        return ParticipantClient(self.url).open(**parameters)

    def enrol_participant(self, **parameters):
        return self.open_link(**parameters).agree()


def start_study_server(study_path, data_directory):
    """Serve the study from a thread of this process."""
    data_directory.mkdir(exist_ok=True)
    loaded_study = load_study(read_study(study_path), data_directory)
    return StudyServer(BackgroundServer(loaded_study.create_service(), loaded_study).url + "/", loaded_study)


@contextmanager
def deploy_study(study_path, data_directory):
    """Serve the study from one process on SQLite, or from two behind a load balancer on PostgreSQL."""
    data_directory.mkdir(exist_ok=True)
    loaded_study = load_study(read_study(study_path), data_directory)
    with ExitStack() as stack:
        process_count = 2 if DATABASE_VARIABLE in os.environ else 1
        urls = [
            stack.enter_context(run_server(data_directory, "--study", study_path)).url for _ in range(process_count)
        ]
        yield StudyServer(stack.enter_context(run_load_balancer(urls)) if process_count > 1 else urls[0], loaded_study)


class ParticipantClient(ApiClient):
    """`page` is the HTTP response of the latest server-rendered page."""

    @property
    def heading(self):
        return re.search(r"<h1>(.*?)</h1>", self.page.text)[1]

    def open(self, path="study", **parameters):
        self.page = self.http.get(urljoin(self.url, path), params=parameters)
        return self

    def reload(self):
        return self.open(self.page.url)

    def follow_link(self, text):
        return self.open(re.search(f'href="([^"]*)"[^>]*>{text}', self.page.text)[1])

    def submit(self, **fields):
        self.page = self.http.post(self.page.url, dict(HIDDEN_FIELD_PATTERN.findall(self.page.text)) | fields)
        return self

    def agree(self):
        return self.submit(**CONSENT_FIELDS)

    def answer(self, **answers):
        return self.submit(**{f"q-{name}": answer for name, answer in answers.items()})

    def start_task(self):
        return self.submit().load_task()

    def load_task(self, **report):
        self.forget_session()
        self.send_action(task=report)
        return self

    def send_action(self, kind=None, task=None, **fields):
        action = kind and {"kind": kind, **fields}
        return self.send(screen="task", action=action, task=task or {}, seen_ranks=[1, 2, 3])

    def follow_redirect(self):
        return self.open(self.response.redirect_url)

    def finish_task(self):
        self.send_action(task={"done": True})
        return self.follow_redirect()

    def complete_task(self):
        return self.start_task().finish_task()


def read_archive(content):
    """Return the files of a study export by name: each CSV file as a list of dictionaries, the others as text."""
    with ZipFile(io.BytesIO(content)) as archive:
        texts = {Path(name).name: archive.read(name).decode("utf-8-sig") for name in archive.namelist()}
    return {name: list(csv.DictReader(io.StringIO(text))) if ".csv" in name else text for name, text in texts.items()}
