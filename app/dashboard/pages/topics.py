"""What the site writes about, and how each topic is read."""

from fastapi import APIRouter, Response

from app.base.errors import NotEnoughData
from app.dashboard.page import ThisPage
from app.prediction.topics import list_topics

router = APIRouter()


@router.get("/ui/topics")
def topics(page: ThisPage) -> Response:
    try:
        return page.show("topics.html", found=list_topics(page.conn, page.site))
    except NotEnoughData as lack:
        return page.show("topics.html", found=None, lack=lack)
