"""The operator's settings: `graphs.toml` in the data directory, overridden by environment variables."""

import os
import re
import tomllib
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import quote, unquote, urlsplit, urlunsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, SecretStr, ValidationError

from kg_cache.errors import GraphError
from kg_cache.rdf.terms import is_iri

FILE_NAME = "graphs.toml"
VARIABLE_PREFIX = "TOPICTRAIL_"

Engine = Literal["blazegraph", "qlever", "virtuoso"]

PUBLIC_SERVICES: dict[str, dict[str, Any]] = {
    "wikidata": {
        "url": "https://query-next.wikidata.org/sparql",
        "fallback_url": "https://query.wikidata.org/sparql",
        "search_url": "https://www.wikidata.org/w/api.php",
        "wikipedia_url": "https://{language}.wikipedia.org/w/api.php",
        "title": "Wikidata",
        "requests_per_minute": 180,
        "query_seconds_per_minute": 60,
        "concurrency": 3,
    },
    "dbpedia": {
        "url": "https://dbpedia.org/sparql",
        "search_url": "https://lookup.dbpedia.org/api/search",
        "wikipedia_url": "https://{language}.wikipedia.org/w/api.php",
        "title": "DBpedia",
        "graph": "http://dbpedia.org",
    },
}
# Setting `url` clears these defaults: an operator who names an endpoint expects no request to a public host.
COMPANION_URL_SETTINGS = ("fallback_url", "search_url", "wikipedia_url")


def _validate_http_url(url: str) -> str:
    # The errors of urlsplit quote the URL, which may contain a password.
    with suppress(ValueError):
        parts = urlsplit(url)
        if not url or (parts.scheme in ("http", "https") and parts.hostname and parts.port != 0):
            return url
    raise ValueError("must be an http or https URL")


def _validate_header_value(text: str | SecretStr) -> str | SecretStr:
    if not re.fullmatch("[ -~]*", text.get_secret_value() if isinstance(text, SecretStr) else text):
        raise ValueError("must be one line of ASCII text")
    return text


def _validate_optional_iri(iri: str) -> str:
    if iri and not is_iri(iri):
        raise ValueError("must be a full IRI, such as http://example.org/name")
    return iri


HttpUrl = Annotated[str, AfterValidator(_validate_http_url)]


class EndpointConfig(BaseModel):
    """One section of `graphs.toml`. docs/live-graphs.md describes each field."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    url: HttpUrl = Field(default="", repr=False)
    fallback_url: HttpUrl = ""
    search_url: HttpUrl = ""
    wikipedia_url: HttpUrl = ""
    title: str = ""
    graph: str = ""
    engine: Engine | None = None
    label_property: Annotated[str, AfterValidator(_validate_optional_iri)] = ""
    user: str = ""
    password: SecretStr = SecretStr("")
    token: Annotated[SecretStr, AfterValidator(_validate_header_value)] = SecretStr("")
    requests_per_minute: int = Field(default=600, ge=2)
    query_seconds_per_minute: float = Field(default=0, ge=0)
    concurrency: int = Field(default=4, ge=1)
    deadline_seconds: float = Field(default=20, gt=0, le=600)
    max_rows: int = Field(default=10_000, ge=2000)


class RemoteConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    contact: Annotated[str, AfterValidator(_validate_header_value)] = ""
    cache_megabytes: float = Field(default=500, gt=0)
    cache_days: float = Field(default=7, gt=0)
    services: dict[str, EndpointConfig] = {}

    def get_endpoint_config(self, graph: str) -> EndpointConfig:
        """Return the section for `graph`, a public service's name or a URL, with any credentials moved out of the URL.

        Raises:
            GraphError: If `graph` is a malformed URL.
        """
        own_sections = {config.url: config for name, config in self.services.items() if name not in PUBLIC_SERVICES}
        try:
            config = self.services[graph] if graph in PUBLIC_SERVICES else own_sections.get(graph)
            config = config or EndpointConfig(url=graph)
        except ValidationError:
            raise GraphError("the endpoint's URL is not valid; it needs a host and, if any, a numeric port") from None
        parts = urlsplit(config.url)
        changes: dict[str, object] = {"url": _remove_credentials(config.url)}
        if parts.username:
            changes |= {"user": unquote(parts.username), "password": SecretStr(unquote(parts.password or ""))}
        return config.model_copy(update=changes)


def list_configured_graphs(config: RemoteConfig) -> list[str]:
    """Return every service that has a URL, in the form that `open_graph` takes."""
    return [
        name if name in PUBLIC_SERVICES else section.url for name, section in config.services.items() if section.url
    ]


def load_remote_config(data_directory: Path) -> RemoteConfig:
    """Merge the defaults, `graphs.toml` and the environment variables.

    Raises:
        GraphError: If the file is malformed or a value is invalid.
    """
    path = data_directory / FILE_NAME
    try:
        document = tomllib.loads(path.read_text("utf-8-sig")) if path.exists() else {}
    except (OSError, ValueError) as error:
        raise GraphError(f"{FILE_NAME} cannot be read: {error}") from error
    sections = {name: document.pop(name) for name in list(document) if isinstance(document[name], dict)}
    services = {}
    # The section "endpoint" always exists, so that variables alone can configure one endpoint.
    for name in dict.fromkeys((*PUBLIC_SERVICES, *sections, "endpoint")):
        overrides = sections.get(name, {}) | _read_variables(EndpointConfig, f"{VARIABLE_PREFIX}{name}_")
        cleared = dict.fromkeys(COMPANION_URL_SETTINGS if "url" in overrides else (), "")
        services[name] = PUBLIC_SERVICES.get(name, {}) | cleared | overrides
    try:
        return RemoteConfig.model_validate(
            document | _read_variables(RemoteConfig, VARIABLE_PREFIX) | {"services": services}
        )
    except ValidationError as error:
        issue = error.errors()[0]
        setting = ".".join(map(str, issue["loc"])).removeprefix("services.")
        # Not chained, because the original error quotes the value, which may be a secret.
        raise GraphError(f"the setting {setting} is invalid: {issue['msg'].removeprefix('Value error, ')}") from None


def _remove_credentials(url: str) -> str:
    parts = urlsplit(url)
    path, query = (quote(part, safe="%/:=&?+,;@") for part in (parts.path, parts.query))
    return urlunsplit((parts.scheme, parts.netloc.rpartition("@")[2], path, query, ""))


def _read_variables(model: type[BaseModel], prefix: str) -> dict[str, str]:
    variables = {field: (prefix + field).upper().replace("-", "_") for field in model.model_fields}
    return {field: os.environ[variable] for field, variable in variables.items() if variable in os.environ}
