from fastapi import APIRouter
from pydantic import BaseModel

from app.accounts.access import Admin, Db, Viewer
from app.training.schedule import Training, list_trainings, queue_training
from app.training.store import ModelVersion, list_models

router = APIRouter(tags=["Models"])


class Models(BaseModel):
    models: list[ModelVersion]
    trainings: list[Training]


@router.get("/models", summary="List the site's models, with their scores")
def get_models(conn: Db, site: Viewer) -> Models:
    return Models(models=list_models(conn, site), trainings=list_trainings(conn, site))


@router.post("/models/{kind}/train", status_code=202, summary="Have the worker train a model now")
def train_model(conn: Db, site: Admin, kind: str) -> Models:
    queue_training(conn, site, kind)
    return get_models(conn, site)
