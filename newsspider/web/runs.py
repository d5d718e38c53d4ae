"""Runs: the latest ones, and one site by site."""

from flask import Blueprint, abort, render_template

from newsspider.frontier.outcomes import Outcome
from newsspider.library.runs import run_reports
from newsspider.web.context import page_number, storage

pages = Blueprint("runs", __name__)

_RUNS_A_PAGE = 30
_SITES_A_PAGE = 100


@pages.get("/runs")
def index() -> str:
    page = page_number()
    with storage().database.reading() as connection:
        reports = run_reports.recent_runs(connection, _RUNS_A_PAGE + 1, (page - 1) * _RUNS_A_PAGE)
        last_crawl = next((r.run for r in reports if r.run.command == "news" and r.state == "finished"), None)
        sites = run_reports.site_reports(connection, last_crawl) if last_crawl else []
    return render_template(
        "runs.html",
        reports=reports[:_RUNS_A_PAGE],
        last_crawl=last_crawl,
        collapsed=[site.site for site in sites if site.collapsed],
        page=page,
        more=len(reports) > _RUNS_A_PAGE,
    )


@pages.get("/runs/<int(max=2147483647):id>")
def show(id: int) -> str:
    with storage().database.reading() as connection:
        report = run_reports.one_run(connection, id) or abort(404)
        sites = run_reports.site_reports(connection, report.run)
    page = page_number()
    end = page * _SITES_A_PAGE
    shown = sites[end - _SITES_A_PAGE : end]
    return render_template(
        "run.html", report=report, sites=shown, outcomes=Outcome, page=page, more=len(sites) > end
    )
