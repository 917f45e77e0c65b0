"""A simulated participant, who opens the link, submits the forms and explores over HTTP."""

from statistics import fmean

import numpy as np

from explorer.studies.config.design import build_step_sequence
from explorer.studies.config.schema import Question, Study
from explorer.studies.simulation.client import TIMEOUT_SECONDS, ApiClient
from explorer.studies.web.rendering import ParticipantPage
from explorer.studies.web.urls import STUDY_PATH, TASK_PATH
from kg_cache import Graph, TopicTrailError
from recommender import Topic
from recommender.evaluation.user_simulation import LISTS_PER_TOPIC, SimulatedUser, simulate_feedback
from recommender.ranking.neighbourhood import Neighbourhood

LISTS_PER_TASK = 12
MIN_CORE_DEGREE = 4  # an entity with fewer neighbours is not made the core
CONSENT_FIELDS = {"choice": "agree", "width": "4000", "height": "4000"}


class SimulatedParticipant:
    """Clicks by the hidden preferences of a `SimulatedUser`, and rates by the utility of the last task's lists."""

    def __init__(self, study: Study, graph: Graph, client: ApiClient, seed: int) -> None:
        self._graph, self._client, self._seed = graph, client, seed
        self._rng = np.random.default_rng(seed)
        self._questions = {item.name: item for step in build_step_sequence(study, 0) for item in step.questions}
        self._list_utilities: list[float] = []

    def complete_study(self, link_parameters: dict[str, str]) -> str:
        """Return the name of the exit that was reached, or the heading of any other page without a form."""
        origin = self._client.url.rstrip("/")
        url, form, query = origin + STUDY_PATH, None, link_parameters
        while True:
            response = self._client.http.request(
                "POST" if form else "GET",
                url,
                params=query,
                data=form,
                headers={"Accept": "application/json"},
                timeout=TIMEOUT_SECONDS,
            )
            if response.url.endswith(TASK_PATH):
                url, form, query = origin + self._complete_task(), None, {}
                continue
            if response.headers.get("Content-Type") != "application/json":
                raise TopicTrailError(f"{origin} answered with status {response.status_code} and no study page")
            page = ParticipantPage.model_validate_json(response.content)
            if page.hidden_fields is None or not response.ok:
                return page.exit_name or page.heading
            url, form, query = response.url, page.hidden_fields | self._fill_form(page), {}

    def _complete_task(self) -> str:
        """Return the path that the server redirects to when the task ends."""
        client = self._client
        client.forget_session()
        self._send_action()
        if client.session:
            self._explore(client.session.core)
        while not client.response.redirect_url:
            self._send_action(is_done=True)
        return client.response.redirect_url

    def _explore(self, core: str) -> None:
        start_node = self._graph.get_node(core)
        user = SimulatedUser(self._seed, np.append(self._rng.choice(self._graph.neighbours[start_node], 2), start_node))
        next_cores: list[str] = []
        self._list_utilities.clear()
        for list_number in range(1, LISTS_PER_TASK + 1):
            if self._client.response.redirect_url:
                return
            entities = self._client.get_suggested_entities()
            if next_cores and (not entities or list_number % (LISTS_PER_TOPIC + 1) == 0):
                core, next_cores = next_cores[-1], []
                self._send_action({"kind": "core", "entity": core})
            elif entities:
                next_cores += self._give_feedback(user, core, entities)

    def _give_feedback(self, user: SimulatedUser, core: str, entities: list[str]) -> list[str]:
        """Act on one list. Return the clicked entity if it can be the next core."""
        graph = self._graph
        neighbourhood = Neighbourhood.from_core(graph, graph.get_node(core))
        nodes = np.array([graph.get_node(entity) for entity in entities])
        relation_ids = neighbourhood.directed_relation_ids[neighbourhood.nodes.searchsorted(nodes)]
        utilities = user.compute_utility(graph, nodes, relation_ids)
        self._list_utilities.append(float(utilities.mean()))
        topic = simulate_feedback(Topic(core=core), entities, utilities, self._rng)
        actions = [{"kind": "click", "entity": entity} for entity in topic.clicked]
        actions += [{"kind": "dismiss", "entity": entity} for entity in topic.dismissed]
        self._send_action(actions[0] if actions else {"kind": "more"})
        return [entity for entity in topic.clicked if graph.degree[graph.get_node(entity)] >= MIN_CORE_DEGREE]

    def _send_action(self, action: dict[str, str] | None = None, is_done: bool = False) -> None:
        seen_ranks = list(range(1, len(self._client.get_suggested_entities()) + 1))
        self._client.send(screen="task", action=action, seen_ranks=seen_ranks, task={"done": is_done})
        if notice := self._client.get_notice_text():
            raise TopicTrailError(f"a request of a simulated participant failed: {notice}")

    def _fill_form(self, page: ParticipantPage) -> dict[str, str]:
        if "token" in (page.hidden_fields or ()):
            return CONSENT_FIELDS
        if unknown_names := [name for name in page.question_names if name not in self._questions]:
            raise TopicTrailError(f"the server asks {unknown_names[0]!r}, which the study file lacks; restart it")
        return {f"q-{name}": self._answer_question(self._questions[name]) for name in page.question_names}

    def _answer_question(self, question: Question) -> str:
        if question.expect:
            return next(filter(question.is_expected, question.choices), question.expect[0])
        if question.kind != "likert":
            return str(self._rng.choice(question.options or ["A simulated answer."]))
        satisfaction = np.tanh(fmean(self._list_utilities or [0]) / 2 + self._rng.normal(0, 0.4))
        agreement = -satisfaction if question.reversed or question.scale == "tlx" else satisfaction
        return question.choices[round(float(agreement + 1) / 2 * (question.points - 1))]
