def get_candidate_labels(request):
    return sorted(map(request.get_label, request.candidates))


def test_candidates_are_neighbours_in_both_directions_and_literal_facts(build_request):
    assert get_candidate_labels(build_request({"core": "a"})) == ["1993", "b", "c", "d", "e"]
    assert get_candidate_labels(build_request({"core": "a", "direction": "in"})) == ["e"]


def test_cores_clicks_and_dismissals_are_excluded_in_later_topics(build_request):
    assert get_candidate_labels(build_request({"core": "a", "clicked": ["c"], "dismissed": ["d"]}, {"core": "b"})) == [
        "hub"
    ]


def test_ignored_entity_is_excluded_only_in_its_topic(build_request):
    assert "c" not in get_candidate_labels(build_request({"core": "a", "ignored": ["c"]}))
    assert "c" in get_candidate_labels(build_request({"core": "a", "ignored": ["c"]}, {"core": "b"}))
