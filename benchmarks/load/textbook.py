"""The yardstick: a FastAPI route with one async ORM insert and commit for each request."""

import sys
from collections.abc import AsyncIterator
from datetime import datetime
from typing import Annotated, Any

import psycopg
import uvicorn
from fastapi import Depends, FastAPI, Request
from pydantic import BaseModel
from sqlalchemy import DateTime, create_engine, func
from sqlalchemy.dialects.postgresql import JSONB
from sqlalchemy.ext.asyncio import AsyncSession, async_sessionmaker, create_async_engine
from sqlalchemy.orm import DeclarativeBase, Mapped, mapped_column

from app.base.database import database_url


class Base(DeclarativeBase):
    pass


class Event(Base):
    __tablename__ = "textbook_events"
    id: Mapped[int] = mapped_column(primary_key=True)
    received_at: Mapped[datetime] = mapped_column(DateTime(True), server_default=func.now())
    view: Mapped[str]
    seq: Mapped[int]
    url: Mapped[str]
    payload: Mapped[dict[str, Any]] = mapped_column(JSONB)


class EventIn(BaseModel, extra="allow"):
    view: str
    seq: int
    url: str


engine = create_async_engine(
    "postgresql+psycopg://",
    async_creator=lambda: psycopg.AsyncConnection.connect(database_url()),
    pool_size=20,
)
sessions = async_sessionmaker(engine, expire_on_commit=False)
app = FastAPI()


async def get_session() -> AsyncIterator[AsyncSession]:
    async with sessions() as session:
        yield session


@app.post("/collect", status_code=204)
async def collect(request: Request, session: Annotated[AsyncSession, Depends(get_session)]) -> None:
    event = EventIn.model_validate_json(await request.body())
    session.add(Event(view=event.view, seq=event.seq, url=event.url, payload=event.model_extra))
    await session.commit()


if __name__ == "__main__":
    Base.metadata.create_all(
        create_engine("postgresql+psycopg://", creator=lambda: psycopg.connect(database_url()))
    )
    uvicorn.run(app, port=int(sys.argv[1]), log_level="warning", access_log=False)
