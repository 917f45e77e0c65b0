from recommender import Session, Topic


def test_session_is_a_table_of_its_feedback_with_text_escaped():
    session = Session(topics=[Topic(core="<b>", clicked=["x"], ignored=["y"], ranks={"x": 2}), Topic(core="x")])

    rows = [(row["topic"], row["role"], row["entity"], row["rank"]) for row in session.to_records()]

    assert rows == [(0, "core", "<b>", None), (0, "clicked", "x", 2), (0, "ignored", "y", None), (1, "core", "x", None)]
    assert session.to_dataframe().shape == (4, 5)
    assert "&lt;b&gt;" in session._repr_html_() and "<b>" not in session._repr_html_()
