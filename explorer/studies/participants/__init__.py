"""Enrolment, progress and tasks of participants, independent of HTTP."""
