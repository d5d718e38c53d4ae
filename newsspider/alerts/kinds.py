"""The kinds of channel."""

from newsspider.alerts.robots import DingTalk, Feishu, Webhook, WeCom
from newsspider.alerts.service import Service
from newsspider.alerts.through_apprise import ThroughApprise

SERVICES: dict[str, type[Service]] = {
    "webhook": Webhook,
    "wecom": WeCom,
    "dingtalk": DingTalk,
    "feishu": Feishu,
    "apprise": ThroughApprise,
}
