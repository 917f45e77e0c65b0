"""The built-in questionnaires. The items are quoted from their authors, and both are scored from 0 to 100."""

from explorer.studies.config.schema import Instrument, Question, Questionnaire

SUS_ITEMS = (
    "I think that I would like to use this system frequently.",
    "I found the system unnecessarily complex.",
    "I thought the system was easy to use.",
    "I think that I would need the support of a technical person to be able to use this system.",
    "I found the various functions in this system were well integrated.",
    "I thought there was too much inconsistency in this system.",
    "I would imagine that most people would learn to use this system very quickly.",
    "I found the system very cumbersome to use.",
    "I felt very confident using the system.",
    "I needed to learn a lot of things before I could get going with this system.",
)
TLX_ITEMS = {
    "mental": "How mentally demanding was the task?",
    "physical": "How physically demanding was the task?",
    "temporal": "How hurried or rushed was the pace of the task?",
    "performance": "How successful were you in accomplishing what you were asked to do?",
    "effort": "How hard did you have to work to accomplish your level of performance?",
    "frustration": "How insecure, discouraged, irritated, stressed, and annoyed were you?",
}
INSTRUMENTS: dict[Instrument, Questionnaire] = {
    "sus": Questionnaire(
        title="Using the system",
        questions=tuple(
            Question(name=f"sus_{item_number}", text=text, scale="sus", reversed=item_number % 2 == 0)
            for item_number, text in enumerate(SUS_ITEMS, start=1)
        ),
    ),
    "tlx": Questionnaire(
        title="How the task felt",
        questions=tuple(
            Question(
                name=f"tlx_{name}",
                text=text,
                scale="tlx",
                points=21,
                anchors=("Perfect", "Failure") if name == "performance" else ("Very low", "Very high"),
            )
            for name, text in TLX_ITEMS.items()
        ),
    ),
}
CREDITS: dict[Instrument, str] = {
    "sus": "System Usability Scale: John Brooke, 1996. © Digital Equipment Corporation, 1986.",
    "tlx": "NASA Task Load Index: Sandra Hart and Lowell Staveland, 1988. Raw scoring, without weights.",
}


def expand_instrument(questionnaire: Questionnaire) -> Questionnaire:
    """Return `questionnaire` with the items of its instrument, if it uses one, before its own questions."""
    if not questionnaire.use:
        return questionnaire
    instrument = INSTRUMENTS[questionnaire.use]
    title = instrument.title if questionnaire.title == Questionnaire().title else questionnaire.title
    return questionnaire.model_copy(
        update={"title": title, "questions": instrument.questions + questionnaire.questions}
    )


def compute_scale_score(scale: str, mean: float, points: int) -> float:
    """Convert the mean item score to 0-100 for a built-in instrument. Any other scale keeps its mean."""
    return (mean - 1) / (points - 1) * 100 if scale in INSTRUMENTS else mean
