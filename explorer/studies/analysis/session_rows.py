"""Convert the session of one task to rows of the tidy tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from explorer.domain.events import FeedbackAction, HoverDurations, Impression, OpenTopicAction
from explorer.domain.session_state import resolve_undo_redo
from explorer.storage.event_store import StoredSession
from explorer.studies.analysis.export_schema import EventRow, ImpressionRow, TaskRow
from explorer.studies.config.design import StudyStep
from explorer.studies.participants.repository import Absence, CompletedStep
from recommender.data.topic_segmentation import compute_average_tsg_size, get_csg_size

CLICK_OUTCOMES = ("click", "core")
NON_ACTION_KINDS = ("shown", "looked", "undo", "redo")


@dataclass(frozen=True)
class SessionRows:
    session: StoredSession
    version_id: str
    step: StudyStep
    completed_step: CompletedStep | None
    absences: list[Absence]

    @cached_property
    def impressions(self) -> list[ImpressionRow]:
        events = self.session.events
        seen_ranks = {(event.impression_seq, rank) for event in events for rank in event.seen_ranks}
        hover_ms, outcomes = self._sum_hover_durations(), self._get_outcomes()
        impressions = [(event, event.body) for event in events if isinstance(event.body, Impression)]
        end_times = [*(event.at for event, _ in impressions[1:]), self._ended_at]
        rows = []
        for (event, impression), end_time in zip(impressions, end_times, strict=False):
            dwell_seconds = self._get_active_seconds(event.at, min(end_time, self._ended_at))
            for rank, item in enumerate(impression.items, start=1):
                outcome = outcomes.get((event.seq, item.entity), "")
                row = ImpressionRow(
                    participant=self.session.owner,
                    session=self.session.id,
                    condition=self.step.condition_name,
                    list=event.seq,
                    dwell_seconds=dwell_seconds,
                    rank=rank,
                    entity=item.entity,
                    relation=item.relation,
                    score=item.score,
                    team=item.team,
                    seen=int((event.seq, rank) in seen_ranks or bool(outcome)),
                    hover_ms=hover_ms[event.seq, item.entity],
                    outcome=outcome,
                    version=self.version_id,
                )
                rows.append(row)
        return rows

    def get_task_row(self, correct: int | None, is_substituted: bool) -> TaskRow:
        final_state = self.session.state.to_ranking_session()
        seen_entities = {row.entity for row in self.impressions if row.seen}
        clicked_relations = {row.entity: row.relation for row in self.impressions if row.outcome in CLICK_OUTCOMES}
        return TaskRow(
            participant=self.session.owner,
            session=self.session.id,
            task=self.step.task_name,
            condition=self.step.condition_name,
            practice=int(self.step.is_practice),
            ending=self.completed_step.end_reason if self.completed_step else "",
            seconds=self._get_active_seconds(self.session.started_at, self._ended_at),
            clicks=len({entity for topic in final_state.topics for entity in topic.clicked}),
            dismissals=sum(len(topic.dismissed) for topic in final_state.topics),
            click_through=len(clicked_relations) / len(seen_entities) if seen_entities else None,
            csg_size=get_csg_size(final_state),
            tsg_size=compute_average_tsg_size(final_state),
            variety=len(set(clicked_relations.values())),
            correct=correct,
            away_seconds=self._get_away_seconds(self.session.started_at, self._ended_at),
            substituted=int(is_substituted),
            version=self.version_id,
        )

    def get_event_rows(self) -> Iterator[EventRow]:
        effective_seqs = {event.seq for event in resolve_undo_redo(self.session.events)[0]}
        for event in self.session.events:
            yield EventRow(
                participant=self.session.owner,
                session=self.session.id,
                seq=event.seq,
                at=event.at.isoformat(timespec="milliseconds"),
                kind=event.body.kind,
                topic=event.topic_index,
                list=event.impression_seq,
                entity=getattr(event.body, "entity", ""),
                undone=int(event.seq not in effective_seqs and event.body.kind not in NON_ACTION_KINDS),
                detail=event.body.model_dump_json(exclude={"kind", "entity", "items"}),
                version=self.version_id,
            )

    @property
    def _ended_at(self) -> datetime:
        return self.completed_step.ended_at if self.completed_step else self.session.events[-1].at

    def _get_away_seconds(self, start: datetime, end: datetime) -> float:
        overlaps = ((max(start, absence.started_at), min(end, absence.ended_at)) for absence in self.absences)
        return round(sum(get_elapsed_seconds(*overlap) for overlap in overlaps), 3)

    def _get_active_seconds(self, start: datetime, end: datetime) -> float:
        return round(max(get_elapsed_seconds(start, end) - self._get_away_seconds(start, end), 0), 3)

    def _sum_hover_durations(self) -> Counter[tuple[int | None, str]]:
        """Return milliseconds by impression `seq` and entity."""
        totals = Counter[tuple[int | None, str]]()
        for event in self.session.events:
            if isinstance(event.body, HoverDurations):
                for entity, milliseconds in event.body.hovers:
                    totals[event.impression_seq, entity] += milliseconds
        return totals

    def _get_outcomes(self) -> dict[tuple[int | None, str], str]:
        """Return the last action kind by impression `seq` and entity, so a double click (click, core) counts once."""
        return {
            (event.impression_seq, event.body.entity): event.body.kind
            for event in resolve_undo_redo(self.session.events)[0]
            if isinstance(event.body, FeedbackAction | OpenTopicAction) and event.body.kind != "jump"
        }


def get_elapsed_seconds(start: datetime, end: datetime) -> float:
    """Return the interval's length to the millisecond, or 0 if `end` precedes `start`."""
    return round(max((end - start).total_seconds(), 0), 3)
