"""Where a reader came from: the class of the referrer, its host, and the campaign."""

import re
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from urllib.parse import parse_qsl

from app.accounts.sites import Site
from app.base.text import storable

MAX_CAMPAIGN_LENGTH = 100


class Source(IntEnum):
    DIRECT = 0
    INTERNAL = 1
    SEARCH = 2
    SOCIAL = 3
    AGGREGATOR = 4
    AI = 5
    EMAIL = 6
    OTHER = 7


# Hosts with their subdomains, and Android apps. `*` is any country's ending. The first match
# wins, so that Google's mail, news and assistant come before its search.
_KNOWN = {
    Source.EMAIL: """
        mail.google.com com.google.android.gm outlook.live.com outlook.office.com
        outlook.office365.com com.microsoft.office.outlook mail.yahoo.* mail.aol.com
        mail.proton.me mail.yandex.* e.mail.ru mail.qq.com mail.zoho.* app.fastmail.com""",
    Source.AI: """
        chatgpt.com chat.openai.com com.openai.chatgpt perplexity.ai ai.perplexity.app.android
        claude.ai gemini.google.com notebooklm.google.com copilot.microsoft.com copilot.com
        chat.deepseek.com chat.mistral.ai grok.com meta.ai poe.com you.com duck.ai""",
    Source.AGGREGATOR: """
        com.google.android.googlequicksearchbox discover.google.com news.google.* googleapis.com
        com.google.android.apps.magazines apple.news flipboard.com flipboard.app smartnews.com
        newsbreak.com newsbreakapp.com upday.com msn.com news.yahoo.* feedly.com inoreader.com
        newsnow.* drudgereport.com ground.news news.ycombinator.com techmeme.com dailyhunt.in
        dzen.ru toutiao.com""",
    Source.SOCIAL: """
        facebook.com fb.me com.facebook.katana messenger.com instagram.com com.instagram.android
        threads.net threads.com t.co twitter.com x.com com.twitter.android bsky.app
        xyz.blueskyweb.app mastodon.* linkedin.com lnkd.in com.linkedin.android reddit.com
        com.reddit.frontpage youtube.com youtu.be tiktok.com pinterest.* com.pinterest
        snapchat.com whatsapp.com com.whatsapp t.me telegram.org org.telegram.messenger
        discord.com slack.com com.slack tumblr.com quora.com nextdoor.* vk.com weibo.* line.me""",
    Source.OTHER: "docs.google.com drive.google.com sites.google.com classroom.google.com",
    Source.SEARCH: """
        google.* bing.com duckduckgo.com yahoo.* yandex.* ya.ru baidu.com ecosia.org qwant.com
        search.brave.com startpage.com kagi.com naver.com daum.net seznam.cz sogou.com""",
}
_NAMES = {
    Source.EMAIL: "email e-mail mail newsletter",
    Source.SOCIAL: "social facebook instagram twitter linkedin reddit bluesky whatsapp telegram",
    Source.SEARCH: "google bing",
    Source.AGGREGATOR: "flipboard smartnews applenews",
    Source.AI: "chatgpt perplexity",
}
_BY_NAME = {name: source for source, names in _NAMES.items() for name in names.split()}
_CLICK_IDS = {
    Source.SEARCH: "gclid gbraid wbraid msclkid",
    Source.SOCIAL: "fbclid igshid twclid ttclid li_fat_id",
    Source.EMAIL: "mc_cid _hsenc",
}
_BY_CLICK_ID = {name: source for source, names in _CLICK_IDS.items() for name in names.split()}
# Google's app names its search page when the visit came from there, and not from Discover.
_GOOGLE_APP_SEARCH = "android-app://com.google.android.googlequicksearchbox/https/www.google."
_CAMPAIGN_FIELDS = ("utm_campaign", "mtm_campaign", "pk_campaign", "at_campaign")
_REFERRER_HOST = re.compile(r"[a-z][\w+.-]*://(?:[^/?#@]*@)?([\w.-]{1,253})")


def _pattern(hosts: str) -> re.Pattern[str]:
    ending = r"(?:com?\.)?[a-z]{2,6}"
    names = (re.escape(host).replace(r"\*", ending) for host in hosts.split())
    return re.compile(rf"(?:^|\.)(?:{'|'.join(names)})$")


_PATTERNS = {source: _pattern(hosts) for source, hosts in _KNOWN.items()}


@dataclass(frozen=True, slots=True)
class Arrival:
    source: Source
    referrer_host: str | None
    campaign: str | None


def arrival(site: Site, url: str, referrer: str) -> Arrival:
    query = url.partition("#")[0].partition("?")[2]
    tags = {name.lower(): value.strip() for name, value in parse_qsl(query)}
    campaign = next((tags[field] for field in _CAMPAIGN_FIELDS if field in tags), "")
    match = _REFERRER_HOST.match(referrer.lower())
    host = match[1].rstrip(".") if match else ""
    if host in site.hosts:
        source = Source.INTERNAL
    elif _BY_NAME.get(tags.get("utm_medium", "").lower()) is Source.EMAIL:
        source = Source.EMAIL
    elif referrer.startswith(_GOOGLE_APP_SEARCH):
        source = Source.SEARCH
    else:
        source = _source_of(host) or _tagged_source(tags) or _unknown_source(host, tags)
    return Arrival(
        source,
        host.removeprefix("www.") or None,
        storable(campaign[:MAX_CAMPAIGN_LENGTH]) or None,
    )


@lru_cache(maxsize=4096)
def _source_of(host: str) -> Source | None:
    known = (source for source, pattern in _PATTERNS.items() if pattern.search(host))
    return next(known, Source.EMAIL if host.startswith(("mail.", "webmail.")) else None)


def _tagged_source(tags: dict[str, str]) -> Source | None:
    """Apps often send no referrer, but leave their mark on the link."""
    name, medium = tags.get("utm_source", "").lower(), tags.get("utm_medium", "").lower()
    clicked = (source for click_id, source in _BY_CLICK_ID.items() if click_id in tags)
    return _BY_NAME.get(name) or _source_of(name) or _BY_NAME.get(medium) or next(clicked, None)


def _unknown_source(host: str, tags: dict[str, str]) -> Source:
    return Source.OTHER if host or "utm_source" in tags else Source.DIRECT
