"""Requests that `order=best` and `order=breadth` need for 90% of the stories on a topic.

python benchmarks/order.py [--scattered]
"""

import argparse
import random

from harness import FULL_SPEED, crawl, serve
from made_up_site import STORY, TOPIC, MadeUpSite

STORIES, ON_TOPIC, SECTIONS = 9600, 500, 20


def make_site(scattered: bool) -> MadeUpSite:
    """The topic shows in 40% of its headlines, and 40% of their related links stay on it.

    Seven in ten of its stories are in two sections, unless they are scattered.
    """
    chance = random.Random(1)
    weights = [1 if scattered or number % SECTIONS not in (7, 13) else 21 for number in range(STORIES)]
    on_topic: set[int] = set()
    while len(on_topic) < ON_TOPIC:
        on_topic.update(chance.choices(range(STORIES), weights))
    in_headline = chance.sample(sorted(on_topic), ON_TOPIC * 2 // 5)
    return MadeUpSite(STORIES, SECTIONS, frozenset(on_topic), frozenset(in_headline), 0.4, not scattered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--scattered", action="store_true", help="neither sections nor URLs tell of the topic"
    )
    site = make_site(parser.parse_args().scattered)
    goal, needed = ON_TOPIC * 9 // 10, {}
    with serve(lambda _: site.page) as server:
        for order in ("best", "breadth"):
            crawl(seeds=server.urls[0], topic=TOPIC, order=order, depth=0, limit=goal, **FULL_SPEED)
            stories = (STORY.fullmatch(path) for _, path in server.requests())
            hits = [count for count, s in enumerate(stories, 1) if s and int(s[1]) - 100_000 in site.on_topic]
            needed[order] = hits[goal - 1]
            print(f"{order}: {needed[order]} requests for {goal} of {ON_TOPIC} stories", flush=True)
    print(f"best needs {needed['best'] / needed['breadth']:.2f} of the requests")


if __name__ == "__main__":
    main()
