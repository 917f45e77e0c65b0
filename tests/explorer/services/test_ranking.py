"""Provisional and refined lists, on a source whose refinement the test controls."""

import pytest

from explorer.services.neighbours import search_neighbours
from kg_cache import Coverage, Source, open_graph
from kg_cache.source import Subgraph
from recommender import recommend
from tests.support.sessions import OWNER, Tab, create_service
from tests.support.wikidata_ids import REFINEMENT_QUERY, USA

FIRST_NEIGHBOURS = ["urn:a", "urn:b", "urn:c"]


class RefiningSource(Source):
    """Has the neighbours a to c at first. Its refined sample has d to f, and any others that are asked for."""

    key = title = summary = "refining"

    def __init__(self, directory):
        self.directory, self.is_refined, self.prefetched = directory, False, []

    def get_examples(self, language="en"):
        return []

    def search(self, query, language="en", limit=8):
        return []

    def get_neighbourhood_graph(self, core, others=(), language="en"):
        self.is_refined = True
        return self.get_subgraph(core, others, wait=False).graph

    def get_coverage(self, core, language="en"):
        return Coverage(total=6, refining=not self.is_refined)

    def get_subgraph(self, core, others=(), language="en", *, wait=True):
        assert not wait, "the page must not wait for a refinement"
        names = {"urn:d", "urn:e", "urn:f", core, *others} - {"urn:hub"} if self.is_refined else FIRST_NEIGHBOURS
        path = self.directory / f"{'-'.join(sorted(name[4:] for name in names))}.nt"
        path.write_text("".join(f"<urn:hub> <urn:p> <{name}> .\n" for name in sorted(names)))
        return Subgraph(open_graph(path).get_full_graph(), self.get_coverage(core))

    def wait_for_refinement(self, core, others=(), language="en", timeout_seconds=None):
        self.is_refined = True
        return True

    def prefetch(self, entities, language="en", *, urgent=False):
        self.prefetched.append((list(entities), urgent))


@pytest.fixture
def tab(tmp_path):
    return Tab(create_service([RefiningSource(tmp_path)], tmp_path), "urn:hub")


def list_impressions(tab):
    impressions = (impression for _, impression in tab.stored.state.impressions.values())
    return [(sorted(item.entity for item in shown.items), shown.provisional) for shown in impressions]


def test_first_list_does_not_wait_and_is_prefetched_in_rank_order(tab):
    assert (sorted(tab.suggested), tab.result.is_refining) == (FIRST_NEIGHBOURS, True)
    assert tab.result.source.prefetched == [(tab.suggested, False)]


def test_prefetch_on_intent_is_urgent(tab):
    tab.service.prefetch_entity(OWNER, "refining", "urn:b", "en")

    assert tab.result.source.prefetched[-1] == (["urn:b"], True)


def test_provisional_list_stays_until_a_refresh_and_only_displayed_lists_are_logged(tab):
    first_list = tab.suggested
    assert tab.service.wait_for_refinement(OWNER, tab.session_id)

    tab.send(tab.build_request())
    assert (tab.suggested, tab.result.is_refining) == (first_list, True)
    assert list_impressions(tab) == [(FIRST_NEIGHBOURS, True)]

    tab.send(tab.build_request(refresh=True))
    assert not tab.result.is_refining
    assert list_impressions(tab) == [(FIRST_NEIGHBOURS, True), (["urn:d", "urn:e", "urn:f"], False)]


@pytest.mark.parametrize(("displayed_ms", "read_count"), [(300, 0), (2500, 2), (60_000, 3)])
def test_replaced_cards_are_ignored_only_if_there_was_time_to_read_them(tab, displayed_ms, read_count):
    first_list = tab.suggested
    tab.service.wait_for_refinement(OWNER, tab.session_id)

    tab.send(tab.build_request(refresh=True, seen_ranks=(1, 2, 3)).model_copy(update={"displayed_ms": displayed_ms}))
    tab.send_action("core", entity="urn:d", seen_ranks=())

    assert list(tab.topics[0].ignored) == first_list[:read_count]


def test_card_of_the_provisional_list_can_be_clicked_after_the_refinement(tab):
    tab.service.wait_for_refinement(OWNER, tab.session_id)

    tab.send_action("click", entity="urn:a")

    assert (tab.topics[0].clicked, tab.result.is_refining) == (("urn:a",), False)


def test_neighbour_beyond_the_sample_can_be_clicked(tab):
    tab.send_action("click", entity="urn:z")

    assert tab.result.topic.links["urn:z"].relation == "urn:p"


def test_remote_hub_is_listed_before_its_refinement_and_then_agrees_with_recommend(wikidata_proxy, tmp_path):
    source = open_graph("wikidata")
    service = create_service([source], tmp_path)
    with wikidata_proxy.hold_responses(REFINEMENT_QUERY):
        tab = Tab(service, USA)
        assert tab.suggested
        assert tab.result.is_refining

    assert service.wait_for_refinement(OWNER, tab.session_id)
    tab.send(tab.build_request(refresh=True))

    expected = recommend(source, service.models.get_model(source).ranker, tab.result.state.to_ranking_session())
    assert (tab.result.ranking.suggestions, tab.result.is_refining) == (expected, False)


def test_neighbour_that_a_remote_search_finds_outside_the_sample_becomes_a_core(wikidata_proxy, tmp_path):
    tab = Tab(create_service([open_graph("wikidata")], tmp_path), USA)
    (match,) = search_neighbours(tab.result, "Citizen 777", fetch_limit=10).fetched_matches

    tab.send_action("core", entity=match.entity.id, link={"relation": match.relation.iri, "incoming": True})

    assert tab.result.topic.label == "Citizen 777"
    assert tab.result.state.topics[0].links[match.entity.id].relation == match.relation.iri
