"""The job list and each job's report."""

from typing import Any, cast, get_args

import msgspec
from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Connection,
    bindparam,
    case,
    exists,
    func,
    literal,
    or_,
    outerjoin,
    select,
    tuple_,
)

from dashboard.model.access import KindInNamespace, Viewer, for_viewer
from dashboard.model.report import Attempt, JobState, Overview, Report
from dashboard.model.selector import Requirement
from dashboard.store.columns import Count, Words
from dashboard.store.database import Database
from dashboard.store.errors import NotFound
from dashboard.store.reads.cursors import decode_cursor, encode_cursor
from dashboard.store.reads.findings import FindingsCache
from dashboard.store.reads.progress import with_progress
from dashboard.store.reads.visibility import find_job, logs_visible, per_viewer, rights_in, visible
from dashboard.store.results import JobFilter, JobPage
from dashboard.store.sql import UID, AnyRow, AnySelect, each_combination, each_value, unindexed
from dashboard.store.tables.attempts import AttemptRow
from dashboard.store.tables.jobs import JobRow, LabelRow, ReportRow
from dashboard.store.tables.progress import ProgressRow

_MOST_JOBS, _MOST_ATTEMPTS, _MOST_WORDS, _LONGEST_WORD = 1000, 200, 12, 1000
_FIRST_ATTEMPTS, _MOST_NAMESAKES, _FEW = 20, 20, 500
_ORDER = (JobRow.attention, JobRow.recency, JobRow.uid)
_NEWEST_FIRST = (JobRow.recency, JobRow.closed_at.is_not(None), JobRow.attention, JobRow.uid)
"""Creation times are whole seconds, so a job made again at once ties with the one it replaced."""
_OVERVIEW = msgspec.json.Decoder(Overview)
_KINDS = each_combination(JobRow.uid, JobRow.namespace, JobRow.api_version, JobRow.kind)
_WITH_PROGRESS = outerjoin(ReportRow, ProgressRow, ProgressRow.job_uid == ReportRow.job_uid)
_OVERVIEWS = (
    select(ReportRow.job_uid, ReportRow.overview, ProgressRow.body)
    .select_from(_WITH_PROGRESS)
    .where(ReportRow.job_uid.in_(bindparam("uids", expanding=True)))
)


class Jobs:
    def __init__(self, database: Database, findings: FindingsCache, owner_label: str) -> None:
        self._database, self._findings = database, findings
        self._owner_label, self._owned = owner_label, select(LabelRow.job_uid).where(LabelRow.key == owner_label)

    def search(self, viewer: Viewer, wanted: JobFilter) -> JobFilter:
        """The same filter, quicker to use. A page of rare matches would read all jobs, and in the slowest order."""
        if not wanted.q:
            return wanted
        with self._database.reading() as connection:
            found = connection.scalars(select(JobRow.uid).where(*self._matching(viewer, wanted)).limit(_FEW + 1)).all()
        return msgspec.structs.replace(wanted, found=tuple(found)) if len(found) <= _FEW else wanted

    def page(self, viewer: Viewer, wanted: JobFilter, *, limit: int = 50, cursor: str | None = None) -> JobPage:
        """What needs attention comes first, deleted jobs last, and the newest first among equals."""
        limit = max(1, min(limit, _MOST_JOBS))
        query = self._listed(viewer, wanted).add_columns(JobRow.former)
        if cursor:
            query = query.where(tuple_(*_ORDER) > _position(cursor))
        with self._database.reading() as connection:
            rows = connection.execute(query.order_by(*_ORDER).limit(limit + 1)).all()
            findings = self._findings.current(connection)
            jobs = [findings.added_to(job) for job in _overviews(connection, viewer, list(rows[:limit]))]
        return JobPage(jobs, encode_cursor(tuple(rows[limit - 1][:3])) if len(rows) > limit else None)

    def previous(self, viewer: Viewer, wanted: JobFilter, *, limit: int, cursor: str) -> str | None:
        """The cursor of the page before the one that `cursor` opens. None if that is the first page."""
        query = self._listed(viewer, wanted).where(tuple_(*_ORDER) <= _position(cursor))
        with self._database.reading() as connection:
            row = connection.execute(query.order_by(*(key.desc() for key in _ORDER)).offset(limit).limit(1)).first()
        return encode_cursor(tuple(row)) if row else None

    def counts(self, viewer: Viewer, wanted: JobFilter) -> dict[JobState, int]:
        """By state, whichever states the filter names."""
        state = unindexed(JobRow.state) if wanted.q else JobRow.state
        query = select(state, func.count()).where(*self._matching(viewer, wanted)).group_by(state)
        with self._database.reading() as connection:
            return {cast(JobState, name): count for name, count in connection.execute(query)}

    def namespaces(self, viewer: Viewer) -> list[str]:
        with self._database.reading() as connection:
            return sorted(filter(None, connection.scalars(_namespaces(viewer))))

    def causes(self, viewer: Viewer) -> list[str]:
        with self._database.reading() as connection:
            return sorted(connection.scalars(_causes(viewer)))

    def owners(self, viewer: Viewer) -> list[str]:
        with self._database.reading() as connection:
            return list(filter(None, connection.scalars(_label_values(viewer), {"key": self._owner_label})))

    def kinds(self) -> set[KindInNamespace]:
        """Each namespace, API group and kind that has a job: what a viewer's rights are worked out from."""
        with self._database.reading() as connection:
            return {
                KindInNamespace(row.namespace, row.api_version.rpartition("/")[0], row.kind)
                for row in connection.execute(_KINDS)
            }

    def report(self, viewer: Viewer, namespace: str, name: str, uid: str | None = None) -> Report:
        """Without a UID, of the newest job of that name."""
        query = _report(viewer, by_uid=bool(uid))
        with self._database.reading() as connection:
            job = connection.execute(query, {"namespace": namespace, "name": name, "uid": uid}).first()
            if job is None:
                raise NotFound(f"There is no job {namespace}/{name}{' with that UID' * bool(uid)} that you may see.")
            report = with_progress(msgspec.json.decode(job.body, type=Report), job.progress)
            if report.attempts and len(report.attempts) < report.attempts[-1].number:
                _add_earlier_attempts(connection, report)
            if report.verdict:
                report = self._findings.current(connection).added_to(report)
        return for_viewer(report, rights_in(viewer, job))

    def namesakes(self, viewer: Viewer, namespace: str, name: str, but: str = "") -> list[Overview]:
        """The newest jobs of that name, but for the one with that UID."""
        with self._database.reading() as connection:
            rows = connection.execute(_named(viewer), {"namespace": namespace, "name": name})
            return _overviews(connection, viewer, [row for row in rows if row.uid != but])

    def reads_logs(self, viewer: Viewer, uid: str) -> bool:
        with self._database.reading() as connection:
            return bool(find_job(connection, viewer, uid).reads_logs)

    def _listed(self, viewer: Viewer, wanted: JobFilter) -> AnySelect:
        query = select(*_ORDER).where(*self._matching(viewer, wanted))
        return query.where(unindexed(JobRow.state).in_(wanted.states)) if wanted.states else query

    def _matching(self, viewer: Viewer, wanted: JobFilter) -> list[ColumnElement[bool]]:
        conditions = [visible(viewer)]
        if wanted.found is not None:
            conditions.append(JobRow.uid.in_(wanted.found))
        if wanted.namespaces:
            conditions.append(unindexed(JobRow.namespace).in_(wanted.namespaces))
        if wanted.causes:
            conditions.append(JobRow.cause.in_(wanted.causes))
        if wanted.owners:
            conditions.append(JobRow.uid.in_(self._owned.where(LabelRow.value.in_(wanted.owners))))
        conditions += map(_labelled, wanted.labels)
        words = wanted.q.lower().split()[:_MOST_WORDS]
        return conditions + [self._mentioning(viewer, word[:_LONGEST_WORD]) for word in words]

    def _mentioning(self, viewer: Viewer, word: str) -> ColumnElement[bool]:
        readable = case((logs_visible(viewer), func.coalesce(JobRow.log_words, JobRow.words)), else_=JobRow.words)
        if "/" in word:
            elsewhere = func.lower(JobRow.namespace + "/" + JobRow.name, type_=Words).contains(word, autoescape=True)
        else:
            elsewhere = JobRow.uid.in_(
                self._owned.where(func.lower(LabelRow.value, type_=Words).contains(word, autoescape=True))
            )
        return or_(readable.contains(word, autoescape=True), elsewhere)


def _position(cursor: str) -> ColumnElement[Any]:
    attention, recency, uid = decode_cursor(cursor, tuple[int, int, str])
    return tuple_(literal(attention, Count), literal(recency, Count), literal(uid, Words))


def _labelled(requirement: Requirement) -> ColumnElement[bool]:
    """As `Requirement.allows`."""
    jobs = select(LabelRow.job_uid).where(LabelRow.key == requirement.key)
    if requirement.operator in ("in", "notin"):
        jobs = jobs.where(LabelRow.value.in_(requirement.values))
    elif requirement.operator in (">", "<"):
        number = case((LabelRow.value.regexp_match("^[0-9]{1,18}$"), LabelRow.value.cast(BigInteger)))
        bound = int(requirement.values[0])
        jobs = jobs.where(number > bound if requirement.operator == ">" else number < bound)
    return JobRow.uid.not_in(jobs) if requirement.operator in ("notin", "absent") else JobRow.uid.in_(jobs)


@per_viewer
def _namespaces(viewer: Viewer) -> AnySelect:
    name = each_value(JobRow.namespace).c.value
    query = select(name).where(exists().where(JobRow.namespace == name, visible(viewer)))
    if viewer.jobs is None:
        return query
    return query.where(name.in_(sorted({*viewer.jobs, *(entry.namespace for entry in viewer.kinds)})))


@per_viewer
def _causes(viewer: Viewer) -> AnySelect:
    # Naming every state lets the index find the jobs that have a cause, which are the fewer.
    caused = (JobRow.state.in_(get_args(JobState)), JobRow.cause > "", visible(viewer))
    return select(JobRow.cause).where(*caused).distinct()


@per_viewer
def _label_values(viewer: Viewer) -> AnySelect:
    query = select(LabelRow.value).join_from(LabelRow, JobRow, JobRow.uid == LabelRow.job_uid)
    query = query.where(LabelRow.key == bindparam("key"), visible(viewer))
    return query.distinct().order_by(LabelRow.value).limit(_MOST_JOBS)


@per_viewer
def _named(viewer: Viewer) -> AnySelect:
    named = (JobRow.namespace == bindparam("namespace"), JobRow.name == bindparam("name"), visible(viewer))
    return select(JobRow.uid, JobRow.former).where(*named).order_by(*_NEWEST_FIRST).limit(_MOST_NAMESAKES)


@per_viewer
def _report(viewer: Viewer, *, by_uid: bool) -> AnySelect:
    """The job is chosen first, so that its namesakes' reports are not read."""
    job = (_named(viewer).where(JobRow.uid == UID) if by_uid else _named(viewer)).limit(1).subquery()
    query = select(job.c.former, ReportRow.body, ProgressRow.body.label("progress"))
    return query.select_from(_WITH_PROGRESS.join(job, job.c.uid == ReportRow.job_uid))


def _overviews(connection: Connection, viewer: Viewer, jobs: list[AnyRow]) -> list[Overview]:
    if not jobs:
        return []
    rows = connection.execute(_OVERVIEWS, {"uids": [job.uid for job in jobs]})
    found = {uid: with_progress(_OVERVIEW.decode(overview), progress) for uid, overview, progress in rows}
    return [for_viewer(found[job.uid], rights_in(viewer, job)) for job in jobs]


def _add_earlier_attempts(connection: Connection, report: Report) -> None:
    """Those that the diagnosis has let go of: the first, which show how the trouble began, and the newest."""
    listed = [attempt.number for attempt in report.attempts]
    query = select(AttemptRow.body).where(AttemptRow.job_uid == report.uid, AttemptRow.number.not_in(listed))
    first = connection.scalars(query.order_by(AttemptRow.number).limit(_FIRST_ATTEMPTS))
    bodies = {*first, *connection.scalars(query.order_by(AttemptRow.number.desc()).limit(_MOST_ATTEMPTS))}
    report.attempts += [msgspec.json.decode(body, type=Attempt) for body in bodies]
    report.attempts.sort(key=lambda attempt: attempt.number)
