"""The script tag that a site puts on its pages."""

from html import escape

from app.accounts.sites import Site
from app.base.addresses import public_url


def snippet(site: Site, seen_as: str | None = None) -> str:
    source = escape(f"{public_url(seen_as)}/rg.js")
    return f'<script defer src="{source}" data-site="{site.domain}"></script>'
