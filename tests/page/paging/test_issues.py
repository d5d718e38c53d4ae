from datetime import date

import pytest

from newsspider.page.links import Link
from newsspider.page.paging.issues import issue_of

SITE = "http://paper.test"


def front_of(path, links, html=""):
    issue = issue_of(SITE + path, [Link(SITE + link) for link in links], html)
    return issue and issue.on(date(2026, 2, 3)).removeprefix(SITE)


@pytest.mark.parametrize(
    ("front", "folder", "earlier"),
    [
        ("/html/2026-12/25/node_1.htm", "/html/2026-12/25", "/html/2026-02/03/node_1.htm"),
        ("/layout/202612/25/node_01.html", "/content/202612/25", "/layout/202602/03/node_01.html"),
        ("/20261225/A1_20261225.html", "/20261225", "/20260203/A1_20260203.html"),
        ("/2026/3/5/", "/2026/3/5", "/2026/2/3/"),
    ],
)
def test_a_front_page_names_that_of_any_day(front, folder, earlier):
    assert front_of(front, [f"{folder}/content_{number}.htm" for number in range(3)]) == earlier


def test_only_the_first_of_an_issues_pages_is_its_front():
    pages = [f"/2026-12/25/node_{number}.htm" for number in (2, 3, 10)]
    assert [bool(front_of(page, pages)) for page in pages] == [True, False, False]


def test_a_page_in_a_day_folder_that_lists_other_days_is_no_issue():
    links = [f"/2026-12/{day}/{number}.htm" for day in (23, 24, 25) for number in range(3)]
    assert front_of("/2026-12/25/special.htm", links) is None
    assert front_of("/2026-12/25/special.htm", []) is None


def test_a_home_page_with_a_calendar_stands_in_for_todays_front():
    links = [f"/html/2026-12/25/content_{number}.htm" for number in range(3)]
    plain = f'<a href="{links[0]}">'
    assert front_of("/", links, plain) is None
    assert front_of("/", links, plain + '<div id="calendar">') == "/html/2026-02/03/"
    script = '<p>往期</p><script>location = "/html/" + day + "/node_1.htm"</script>'
    assert front_of("/", links, plain + script) == "/html/2026-02/03/node_1.htm"
    assert front_of("/", [*links, "/sports/2026-12/25/1.htm"], plain + script) is None
