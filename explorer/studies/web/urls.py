"""The URL paths of a study."""

STUDY_PATH = "/study"  # the participants' link
NEW_PARTICIPANT_PATH = "/study/new"  # the consent form, even if the browser has a participant's cookie
TASK_PATH = "/study/task"
WITHDRAWAL_PATH = "/study/withdraw"
DASHBOARD_PATH = "/operator"


# Both URLs name the participant, so that a tab left open cannot act for the next user of the same browser.
def get_participant_url(participant_id: str) -> str:
    return f"/study/p/{participant_id}"


def get_withdrawal_url(participant_id: str) -> str:
    return f"{WITHDRAWAL_PATH}?participant={participant_id}"
