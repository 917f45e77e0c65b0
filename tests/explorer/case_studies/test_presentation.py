from explorer.case_studies.presentation import compute_slide
from explorer.case_studies.service import SetColumn


def test_slides_follow_the_clicks_and_end_with_the_rows_top_3(open_editor, starter):
    editor = open_editor()
    editor.apply_edit(SetColumn(kind="column", name="without negatives", is_enabled=True))
    case, columns = editor.table.rows[1], editor.service.get_columns()

    slides = [compute_slide(case, starter, columns, step_index, True) for step_index in range(6)]

    assert [slide.action_text.split()[0] for slide in slides] == [
        "Started",
        "Clicked",
        "Clicked",
        "Moved",
        "Clicked",
        "Moved",
    ]
    assert (slides[2].tsg[0].kind, slides[2].tsg[0].label) == ("clicked", "10 Things I Hate About You")
    assert (slides[-1].step_count, [node.click_count for node in slides[-1].csg]) == (6, [3, 2, 0])
    with_negatives, without_negatives, _ = editor.compute_result().rows[1].cells
    for has_negative_feedback, cell in ((True, with_negatives), (False, without_negatives)):
        last_slide = compute_slide(case, starter, columns, 99, has_negative_feedback)
        assert [item.label for item in last_slide.suggestions] == [item.text for item in cell.suggestions]
