"""Everything that an operator configures, read from ANNAE_* environment variables."""

import os
from difflib import get_close_matches
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BeforeValidator, Field, HttpUrl, PositiveInt, SecretStr, ValidationError, model_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict


class SetupError(Exception):
    """The operator must fix something first; the message says what."""


def _networks(value: object) -> object:
    return list(map(ip_network, value.replace(",", " ").split())) if isinstance(value, str) else value


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="ANNAE_", env_ignore_empty=True, hide_input_in_errors=True)

    data_dir: Path = Path("data")
    database_url: SecretStr | None = None
    secret_keys: SecretStr | None = None
    model_dir: Path | None = None
    public_url: HttpUrl | None = None
    trusted_proxies: Annotated[list[IPv4Network | IPv6Network], NoDecode, BeforeValidator(_networks)] = []

    rate_limits: bool = True
    max_chats: PositiveInt = 10_000
    bookings_per_address: PositiveInt = 40
    codes_per_day: PositiveInt = 1000

    solapi_api_key: SecretStr | None = None
    solapi_api_secret: SecretStr | None = None
    solapi_sender: str | None = None
    solapi_url: HttpUrl = HttpUrl("https://api.solapi.com")

    metrics_host: str = "127.0.0.1"
    metrics_port: Annotated[int, Field(ge=1, le=65535)] | None = None
    log_level: Annotated[Literal["debug", "info", "warning", "error"], BeforeValidator(str.lower)] = "info"

    @property
    def texting(self) -> bool:
        return self.solapi_api_key is not None

    @property
    def origin(self) -> str | None:
        """The public address, without its closing slash."""
        return str(self.public_url).rstrip("/") if self.public_url else None

    @model_validator(mode="after")
    def _check_together(self) -> Self:
        provider = (self.solapi_api_key, self.solapi_api_secret, self.solapi_sender)
        # A link built from the Host header would let a stranger text patients a link to another site.
        if any(provider) and not (all(provider) and self.public_url):
            raise ValueError(
                "texting needs all of ANNAE_SOLAPI_API_KEY, ANNAE_SOLAPI_API_SECRET, "
                "ANNAE_SOLAPI_SENDER and ANNAE_PUBLIC_URL"
            )
        if self.public_url and (self.public_url.path != "/" or self.public_url.query):
            raise ValueError("ANNAE_PUBLIC_URL must have no path, like https://annae.example.org")
        return self


def load_settings() -> Settings:
    try:
        settings = Settings()
    except ValidationError as error:
        problems = (
            "".join(f"ANNAE_{str(name).upper()}: " for name in problem["loc"][:1])
            + problem["msg"].removeprefix("Value error, ")
            for problem in error.errors()
        )
        raise SetupError("; ".join(problems)) from None
    _refuse_misspellings(settings)
    return settings


def _refuse_misspellings(settings: Settings) -> None:
    """A misspelt ANNAE_DATABASE_URL would otherwise start an empty clinic on the embedded database."""
    unset = [name.upper() for name in Settings.model_fields if name not in settings.model_fields_set]
    for variable in os.environ:
        prefix, _, name = variable.partition("_")
        if prefix != "ANNAE" or name.lower() in Settings.model_fields:
            continue
        if meant := get_close_matches(name, unset, n=1, cutoff=0.87):
            raise SetupError(f"{variable} is not a setting. Did you mean ANNAE_{meant[0]}?")
