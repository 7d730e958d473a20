"""The yardstick: a FastAPI endpoint that reads a small body and does nothing, served as Hustings is."""

from fastapi import FastAPI
from pydantic import BaseModel

app = FastAPI()


class Arrival(BaseModel):
    annotator: str


@app.post("/")
async def nothing(arrival: Arrival) -> dict[str, str]:
    return {"annotator": arrival.annotator}
