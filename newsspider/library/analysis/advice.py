"""Help with a topic: what an edit would change, which stories to mark, and why a story has its tag."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from heapq import nlargest, nsmallest

from sqlalchemy import Connection, select

from newsspider.library.analysis import answers, models
from newsspider.library.analysis.models import Passage, passages
from newsspider.library.analysis.schema import named_queries, topics
from newsspider.library.analysis.tagger import parse_stored
from newsspider.library.analysis.topics import check_question, check_topic, find_topic, marked, marks_of
from newsspider.library.database import Database, chunks
from newsspider.library.schema import stories, story_topics
from newsspider.library.stories import query
from newsspider.library.stories.story_reader import load_stories
from newsspider.parsing.story import Story, searched_text
from newsspider.text.translation import Phrase, Remark
from newsspider.text.words import Wordage
from newsspider.topics.query import Topic, match_folded
from newsspider.topics.relevance import THRESHOLD, UNKNOWN, TopicJudge, emphasis

PREVIEWED_STORIES = 1000
# One answer teaches about both of two stories that share this much of their words.
_ALIKE = 0.5
# Finding a story's words is slow, so a rough measure picks about so many to be scored.
_WEIGHED = 80
_TELLING_WORDS, _OPENING = 60, 1000


@dataclass(frozen=True)
class Preview:
    kept: int
    gained: int
    lost: int
    gained_stories: list[Story]
    lost_stories: list[Story]
    # The counts are of this many of the newest stories, or of all.
    among: int | None
    # How many would be sent to a model. They are neither kept nor gained until it has answered.
    unasked: int


def preview(
    database: Database, name: str, query: str, match: str, limit: int = 10, question: str = ""
) -> Preview:
    """What `set_topic` would change."""
    with database.reading() as connection:
        topic = check_topic(name, query, match, named_queries(connection))
        marks = marked(connection, topic.name)
        before = set(connection.scalars(select(story_topics.c.story).filter_by(topic=topic.name)))
        among = None
        if match == "mention":
            after = _mentioning(connection, topic, marks, before)
        else:
            newest = select(stories.c.number).order_by(stories.c.number.desc()).limit(PREVIEWED_STORIES + 1)
            numbers = list(connection.scalars(newest))
            among = PREVIEWED_STORIES if len(numbers) > PREVIEWED_STORIES else None
            judge = TopicJudge(
                topic, models.learn_subject(models.sample_for(connection, [topic], marks), topic, marks)
            )
            judged = passages(connection, numbers[:among])
            after = {s.row.number for s in judged if judge.tag(s.words, marks.get(s.row.id))}
            before &= set(numbers[:among])
        unasked = 0
        if question := check_question(question):
            after, unasked = _answered_yes(connection, question, after, marks)

        def newest_of(numbers: Collection[int]) -> list[Story]:
            return load_stories(connection, sorted(numbers, reverse=True)[:limit])

        gained, lost = after - before, before - after
        return Preview(
            len(before & after), len(gained), len(lost), newest_of(gained), newest_of(lost), among, unasked
        )


def ask(database: Database, name: str, limit: int = 10) -> list[Story]:
    """Unmarked stories: for `about` those nearest the line, for `mention` the likeliest false hits."""
    with database.reading() as connection:
        stored = find_topic(connection, name)
        topic, marks = parse_stored(connection, stored.query, stored.name), marked(connection, name)
        sample = models.sample_for(connection, [topic], marks)
        subject = models.subject(connection, stored.name) if stored.match == "about" else UNKNOWN
        its_tags = select(*story_topics.c["story", "relevance"]).filter_by(topic=stored.name)
        sampled = story_topics.c.story.in_([story.row.number for story in sample])
        relevance = {row.story: row.relevance for row in connection.execute(its_tags.where(sampled))}
    unmarked = [story for story in sample if story.row.id not in marks]
    if subject == UNKNOWN:
        taught = [story for story in sample if story.row.id in marks][-_WEIGHED // 2 :]
        subject = models.learn_subject(models.evenly(unmarked, 2 * _WEIGHED) + taught, topic, marks)
    judge, most = TopicJudge(topic, subject), max(limit, _WEIGHED)
    if stored.match == "about":
        doubtful = _near_the_line(
            judge, [s for s in unmarked if not judge.excludes(s.words)], relevance, most
        )
        doubtful.sort(key=lambda story: abs(judge.score(story.words) - THRESHOLD))
    else:
        doubtful = [story for story in unmarked if match_folded(topic, story.words.title, story.words.text)]
        doubtful = nsmallest(most, doubtful, key=lambda story: emphasis(topic, story.words))
        doubtful.sort(key=lambda story: judge.score(story.words))
    return list(query.load_lazily(database, _unlike_first(doubtful, limit)))


def why(connection: Connection, name: str, story: Story) -> Remark:
    """Why the story has this topic's tag, or lacks it."""
    if (mark := marks_of(connection, story.id).get(name)) is not None:
        return Remark(
            Phrase("You marked it as fitting.") if mark else Phrase("You marked it as not fitting.")
        )
    row = connection.execute(select(topics).filter_by(name=name)).first()
    topic, is_about = (
        (parse_stored(connection, row.query, name), row.match == "about") if row else (None, False)
    )
    tag = next((tag for tag in story.topics if tag["name"] == name), None)
    if tag and "reason" in tag:
        return Remark(Phrase("The model says yes: {reason}"), {"reason": tag["reason"]})
    if tag is None and row and row.question:
        if name in answers.pending_topics(connection, [story.id]):
            return Remark(Phrase("It fits the query, and waits for the model's answer."))
        answer = answers.known(connection, row.question, [story.group]).get(story.group)
        if answer and not answer.fits:
            return Remark(Phrase("The model says no: {reason}"), {"reason": answer.reason})
    if tag is None:
        return _why_not(topic, is_about, Wordage(story.title, searched_text(story)))
    if not tag["terms"]:
        return Remark(Phrase("It has none of the words that the topic excludes."))
    if not (topic and is_about):
        return Remark(Phrase("It mentions {terms}."), {"terms": ", ".join(tag["terms"])})
    labels = {term.label for term in topic.wanted}
    terms = ", ".join(term for term in tag["terms"] if term in labels)
    words = ", ".join(term for term in tag["terms"] if term not in labels)
    if not words:
        return Remark(Phrase("It dwells on {terms}."), {"terms": terms})
    if not terms:
        template = Phrase("It has no word of the query, but is like the stories on this subject: {words}.")
        return Remark(template, {"words": words})
    template = Phrase("It mentions {terms}, and is like other stories on this subject: {words}.")
    return Remark(template, {"terms": terms, "words": words})


def _why_not(topic: Topic | None, is_about: bool, story: Wordage) -> Remark:
    terms = ", ".join(t.label for t in topic.wanted if t.occurs(story.title, story.text)) if topic else ""
    if topic and (terms or is_about) and TopicJudge(topic).excludes(story):
        return Remark(Phrase("It has a word that the topic excludes."))
    if terms and is_about:
        return Remark(Phrase("It mentions {terms}, but is mainly about something else."), {"terms": terms})
    return Remark(Phrase("It does not fit the query."))


def _mentioning(
    connection: Connection, topic: Topic, marks: Mapping[str, bool], tagged: set[int]
) -> set[int]:
    numbers = set(connection.scalars(query.selected(connection, query.Selection(topic), stories.c.number)))
    # The index also finds characters that are no word. Those without the tag are the likeliest.
    doubtful = sorted(numbers, key=lambda number: (number not in tagged, number))[-PREVIEWED_STORIES:]
    numbers -= {
        story.row.number for story in passages(connection, doubtful) if not TopicJudge(topic).tag(story.words)
    }
    for ids in chunks(marks):
        for row in connection.execute(select(*stories.c["number", "id"]).where(stories.c.id.in_(ids))):
            (numbers.add if marks[row.id] else numbers.discard)(row.number)
    return numbers


def _near_the_line(
    judge: TopicJudge, candidates: list[Passage], relevance: Mapping[int, float], most: int
) -> list[Passage]:
    """The weakest that have the tag, and the others that have most of the query's or the subject's words."""
    says = {word: idf * weight for word, (idf, weight) in (judge.subject or UNKNOWN).words.items()}
    telling = nlargest(_TELLING_WORDS, says, key=says.__getitem__)

    def likeness(story: Passage) -> float:
        opening = story.words.title + story.words.text[:_OPENING]
        return sum(says[word] for word in telling if word in opening)

    tagged = [story for story in candidates if story.row.number in relevance]
    others = [story for story in candidates if story.row.number not in relevance]
    found = nsmallest(most // 2, tagged, key=lambda story: relevance[story.row.number])
    found += nlargest(most // 2, others, key=lambda story: emphasis(judge.topic, story.words))
    found += nlargest(most, others, key=likeness)
    return list({story.row.number: story for story in found}.values())


def _answered_yes(
    connection: Connection, question: str, numbers: set[int], marks: Collection[str]
) -> tuple[set[int], int]:
    """Or marked. Also gives the number of groups that have no answer."""
    columns = select(*stories.c["number", "id", "group_id"])
    rows = [
        row
        for some in chunks(numbers)
        for row in connection.execute(columns.where(stories.c.number.in_(some)))
    ]
    groups = {row.group_id for row in rows if row.id not in marks}
    known = answers.known(connection, question, groups)
    fitting = {group for group, answer in known.items() if answer.fits}
    kept = {row.number for row in rows if row.id in marks or row.group_id in fitting}
    return kept, len(groups - known.keys())


def _unlike_first(ranked: list[Passage], limit: int) -> list[int]:
    chosen: list[Passage] = []
    passed: list[Passage] = []
    for story in ranked:
        if len(chosen) == limit:
            break
        is_like_one = any(story.words.overlap(other.words) > _ALIKE for other in chosen[-20:])
        (passed if is_like_one else chosen).append(story)
    return [story.row.number for story in (chosen + passed)[:limit]]
