"""The operator's settings, read from HUSTINGS_* environment variables."""

from typing import Annotated

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from hustings.schemas.common import Url
from hustings.studies.embedding import DEFAULT_MODELS


def _split(value: str | list[str]) -> list[str]:
    return [each.strip() for each in value.split(",") if each.strip()] if isinstance(value, str) else value


CommaSeparated = Annotated[list[str], NoDecode, BeforeValidator(_split)]


class Config(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="HUSTINGS_", env_ignore_empty=True, hide_input_in_errors=True
    )

    database_url: str = Field(
        default_factory=lambda: f"sqlite:///{user_data_path('hustings') / 'hustings.db'}", repr=False
    )
    admin_key: SecretStr | None = None
    public_url: Url | None = None
    embedding_models: CommaSeparated = list(DEFAULT_MODELS)
    trusted_proxies: CommaSeparated = []
    new_annotators_per_hour: int = Field(2_000, ge=1)
