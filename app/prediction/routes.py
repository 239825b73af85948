from typing import Annotated

from fastapi import APIRouter
from fastapi import Query as InQuery

from app.accounts.access import Db, Viewer
from app.articles.path import ARTICLE_PATH, PathArticle
from app.prediction.drafts import DraftPrediction, DraftText, predict_draft
from app.prediction.expectations import EngagementWithPrediction, with_prediction
from app.prediction.topics import TopicList, list_topics
from app.reports.engagement import filtered_engagement
from app.reports.query import Query

router = APIRouter(tags=["Engagement"])


@router.get(f"{ARTICLE_PATH}/engagement", summary="How an article was read, and was expected to be")
def get_engagement(
    conn: Db, site: Viewer, article: PathArticle, query: Annotated[Query, InQuery()]
) -> EngagementWithPrediction:
    return with_prediction(conn, site, article, filtered_engagement(conn, site, article, query))


@router.post("/predict/engagement", summary="Predict how a draft will be read")
def predict_engagement(conn: Db, site: Viewer, draft: DraftText) -> DraftPrediction:
    return predict_draft(conn, site, draft)


@router.get("/topics", summary="List the site's topics, with how each is read")
def get_topics(conn: Db, site: Viewer) -> TopicList:
    return list_topics(conn, site)
