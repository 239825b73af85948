"""How a pasted draft would be read, and what it could link to."""

from typing import Annotated

from fastapi import APIRouter, Form, Response

from app.articles.records import MAX_BODY_LENGTH, MAX_LINE_LENGTH
from app.base.errors import BadInput, NotEnoughData
from app.dashboard.page import ThisPage
from app.links.drafts import LinkDraft, draft_links
from app.prediction.drafts import DraftText, predict_draft

router = APIRouter(prefix="/ui/draft")


@router.get("")
def draft_form(page: ThisPage) -> Response:
    return page.show("draft.html", title="", text="")


# A draft is not published yet, so it stays out of URLs, histories and logs.
@router.post("")
def judge_draft(
    page: ThisPage,
    title: Annotated[str, Form(max_length=MAX_LINE_LENGTH)] = "",
    text: Annotated[str, Form(max_length=MAX_BODY_LENGTH)] = "",
) -> Response:
    if not text.strip():
        raise BadInput("Paste the draft's text first.")
    draft = {"title": title, "html" if text.lstrip().startswith("<") else "text": text}
    prediction, lack = None, None
    try:
        prediction = predict_draft(page.conn, page.site, DraftText.model_validate(draft))
    except NotEnoughData as error:
        lack = error
    links = draft_links(page.conn, page.site, LinkDraft.model_validate(draft))
    return page.show(
        "draft.html", title=title, text=text, prediction=prediction, lack=lack, links=links
    )
