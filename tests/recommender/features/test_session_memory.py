from recommender.features.session_memory import SLOT_SIZE, build_memory_slots, build_session_sequence


def get_labels(request, entries):
    return [request.get_label(entry.node) for entry in entries]


def test_missing_ignored_key_means_all_other_neighbours(build_request):
    request = build_request({"core": "a", "clicked": ["b"], "dismissed": ["c"]}, {"core": "b"})
    finished, open_topic = build_memory_slots(request, 2)
    assert (sorted(get_labels(request, finished.ignored)), get_labels(request, finished.dismissed)) == (
        ["1993", "d", "e"],
        ["c"],
    )
    assert open_topic.ignored == []


def test_memory_is_first_in_first_out_by_topic_and_by_entity(build_request):
    hub_neighbours = [f"s{index:02}" for index in range(20)]
    request = build_request(
        {"core": "a", "dismissed": ["e"]}, {"core": "b", "ignored": ["d"]}, {"core": "hub", "dismissed": hub_neighbours}
    )
    older, newest = build_memory_slots(request, 2)
    assert get_labels(request, older.ignored) == ["d"]
    assert get_labels(request, newest.dismissed) == hub_neighbours[-SLOT_SIZE:]


def test_later_click_removes_entity_from_negatives(build_request):
    request = build_request({"core": "a", "ignored": ["c", "d"]}, {"core": "b", "clicked": ["c"]})
    assert get_labels(request, build_memory_slots(request, 2)[0].ignored) == ["d"]


def test_sequence_contains_latest_topics_and_skips_unknown_entities(build_request):
    request = build_request({"core": "e"}, {"core": "a", "clicked": ["gone", "c"]}, {"core": "b"})
    sequence = build_session_sequence(request, 2)
    assert (get_labels(request, sequence), [entry.age for entry in sequence]) == (["a", "c", "b"], [1, 1, 0])
