"""An OpenAI-compatible service on loopback, which says yes to stories that have the word 召回."""

import json

from tests.support.site import Reply

KEY = "sk-n3ver-to-be-sh0wn"


def saying(content):
    choice = {"index": 0, "finish_reason": "stop", "message": {"role": "assistant", "content": content}}
    return Reply(json.dumps({"object": "chat.completion", "choices": [choice]}), kind="application/json")


def failing(status, **headers):
    """Its body and its headers repeat the key."""
    body = json.dumps({"error": {"message": f"Incorrect API key provided: {KEY}"}})
    return Reply(body, status, "application/json", {"X-Request-Id": KEY} | headers)


class Model:
    """`before` is given each request's body and story, and may give the reply."""

    def __init__(self, site):
        self.site, self.before = site, lambda body, story: None
        self.settings = {"NEWS_MODEL_URL": f"{site.url}/v1", "NEWS_MODEL": "small", "NEWS_MODEL_KEY": KEY}
        site["/v1/chat/completions"] = self._answer

    @property
    def bodies(self):
        return [json.loads(asked.body) for asked in self.site.log]

    @property
    def headlines(self):
        return [json.loads(body["messages"][-1]["content"])["headline"] for body in self.bodies]

    def options(self, **more):
        return [word for name, value in (self.settings | more).items() for word in ("-s", f"{name}={value}")]

    def _answer(self, asked):
        body = json.loads(asked.body)
        story = json.loads(body["messages"][-1]["content"])
        fits = "召回" in story["headline"]
        reason = "<b>涉及召回</b> @all" if fits else "只是日常消息"
        return self.before(body, story) or saying(json.dumps({"answer": fits, "reason": reason}))
