"""Runs: the latest ones, and one site by site."""

from flask import Blueprint, abort, render_template

from newsspider.frontier.answers import Fate
from newsspider.library.analysis.models import last_story
from newsspider.library.files import disk
from newsspider.library.runs import run_reports
from newsspider.web.context import count_pages, page_number, storage

pages = Blueprint("runs", __name__)

_RUNS_A_PAGE = 30
_SITES_A_PAGE = 100
# The files of a larger library take too long to count, so its size is the one that a run recorded.
_MOST_STORIES_MEASURED = 5000


@pages.get("/runs")
def index() -> str:
    page = page_number()
    with storage().database.reading() as connection:
        reports = run_reports.recent_runs(storage(), connection, _RUNS_A_PAGE, (page - 1) * _RUNS_A_PAGE)
        last_page = count_pages(run_reports.count_runs(connection), _RUNS_A_PAGE)
        room = disk.measure(
            storage(), connection, may_count=last_story(connection) < _MOST_STORIES_MEASURED
        ).words
    return render_template("runs.html", reports=reports, room=room, page=page, last_page=last_page)


@pages.get("/runs/<int(max=2147483647):id>")
def show(id: int) -> str:
    with storage().database.reading() as connection:
        report = run_reports.one_run(storage(), connection, id) or abort(404)
        sites = run_reports.site_reports(connection, report.run)
    page = page_number()
    end = page * _SITES_A_PAGE
    shown = sites[end - _SITES_A_PAGE : end]
    return render_template(
        "run.html",
        report=report,
        sites=shown,
        outcomes=Fate,
        page=page,
        last_page=count_pages(len(sites), _SITES_A_PAGE),
    )
