"""The measures of a study: their names and descriptions."""

from explorer.studies.config.questionnaires import expand_instrument
from explorer.studies.config.schema import Question, Study

TASK_MEASURES = {
    "seconds": "Time from the first list to the end of the task, less the time with the page closed",
    "clicks": "Entities clicked or made the core, less those undone",
    "dismissals": "Entities dismissed, less those undone",
    "click_through": "Suggestions clicked, as a share of the distinct suggestions that were on screen",
    "csg_size": "Topics in the session",
    "tsg_size": "Mean number of context entities in a topic",
    "variety": "Distinct relations among the suggestions clicked",
    "correct": "1 if the task's answer was the expected one, else 0",
}
TEAM_MEASURES = {
    "click_share": "The share of a participant's credited clicks that went to this team",
    "team_clicks": "Clicks on this team's suggestions, per task",
    "team_dismissals": "Dismissals of this team's suggestions, per task",
}
MEASURES = TASK_MEASURES | TEAM_MEASURES
# Stands for the condition of a score that has none. The parentheses make it an invalid name for a real condition.
OVERALL_CONDITION = "(overall)"


def get_comparable_measures(study: Study) -> list[str]:
    """Return the names of the measures that have a value for each condition."""
    if study.design == "interleaving":
        return list(TEAM_MEASURES)
    is_graded = any(task.answer and task.answer.expect for task in study.tasks)
    overall_scales = get_overall_scales(study)
    all_scales = dict.fromkeys(question.scale for question in list_scored_questions(study))
    scales = [scale for scale in all_scales if scale and scale not in overall_scales]
    return [*(name for name in TASK_MEASURES if is_graded or name != "correct"), *scales]


def get_overall_scales(study: Study) -> list[str]:
    """Return the scales that are asked once, about no single condition. They are described but not compared."""
    timings = ("screening", "before") if study.design == "between" else ("screening", "before", "end")
    questionnaires = (expand_instrument(section) for section in study.questionnaires if section.when in timings)
    return list(dict.fromkeys(item.scale for section in questionnaires for item in section.questions if item.scale))


def list_scored_questions(study: Study) -> list[Question]:
    """Return the questions of all questionnaires, and the answers of all tasks except the practice."""
    questions = [question for section in study.questionnaires for question in expand_instrument(section).questions]
    return questions + [task.answer for task in study.tasks if task.answer]
