"""First use."""

from flask import Blueprint, render_template

pages = Blueprint("start", __name__)


@pages.get("/start")
def show() -> str:
    return render_template("start.html")
