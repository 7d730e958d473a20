"""The operator's settings, read from HUSTINGS_* environment variables."""

import re
from ipaddress import ip_network
from typing import Annotated, Literal

from platformdirs import user_data_path
from pydantic import BeforeValidator, Field, SecretStr, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from hustings.runtime.embedding import DEFAULT_MODELS
from hustings.schemas.common import Url
from hustings.store.address import parse_address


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
    proposals_per_hour: int = Field(200, ge=1)
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    @field_validator("database_url")
    @classmethod
    def _is_an_address(cls, address: str) -> str:
        parse_address(address)
        return address

    @field_validator("admin_key", mode="before")
    @classmethod
    def _fits_in_a_header(cls, key: str | None) -> str | None:
        if key is not None and not re.fullmatch("[ -~]+", key := key.strip()):
            raise ValueError("A key may hold only printable ASCII characters.")
        return key

    @field_validator("trusted_proxies")
    @classmethod
    def _are_networks(cls, proxies: list[str]) -> list[str]:
        return [str(ip_network(each, strict=False)) for each in proxies]
