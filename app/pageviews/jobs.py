from app.accounts.sites import site_by_id
from app.base.database import transaction
from app.base.jobs import job


@job("pageviews.restate_article")
def restate_article(article_id: int) -> None:
    from app.pageviews import restating

    restating.restate_article(article_id)


@job("pageviews.recompute")
def recompute(site_id: int) -> None:
    from app.pageviews import restating

    with transaction() as conn:
        site = site_by_id(conn, site_id)
    restating.recompute(site)
