"""Read a study from YAML, and report the line number of every error."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import get_args

import yaml
from pydantic import ValidationError
from pydantic_core import ErrorDetails

from explorer.studies.config.schema import ExitName, Study, StudySection, normalize_keyword
from explorer.studies.config.validation import KeyPath, ValidationIssue, find_issues, format_suggestion
from kg_cache import TopicTrailError

MAX_FILE_BYTES = 250_000
MAX_VALUE_COUNT = 20_000  # after expanding aliases
MAX_DEPTH = 12
KNOWN_KEYS = {*get_args(ExitName), *(key for section in StudySection.__subclasses__() for key in section.model_fields)}
MESSAGE_BY_ERROR_TYPE = {
    "tuple_type": "expected a list, with a hyphen before each entry",
    "model_type": "expected keys with values",
    "dict_type": "expected keys with values",
    "string_type": "expected text; put it in quotes if it has a colon or starts with a bracket",
    "missing": "this required key is missing",
}


class StudyFileError(TopicTrailError):
    """The message has one line for each error in the file."""


@dataclass(frozen=True)
class StudyFile:
    path: Path
    study: Study
    line_numbers: dict[KeyPath, int]

    def raise_issues(self, issues: Iterable[ValidationIssue]) -> None:
        """Raise `StudyFileError`, unless `issues` is empty."""
        _raise_issues(self.path, self.line_numbers, issues)

    def resolve_path(self, name: str) -> Path:
        """Resolve a path that the file gives, relative to the file's directory."""
        return self.path.parent / Path(name).expanduser()


def read_study(path: Path) -> StudyFile:
    """Parse and validate a study file, without opening its graph or models.

    Raises:
        StudyFileError: If the file exceeds a limit or has errors.
    """
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise StudyFileError(f"{path} is over the limit of {MAX_FILE_BYTES // 1000} kB for a study file")
    line_numbers: dict[KeyPath, int] = {}
    try:
        root = yaml.compose(content, _DepthLimitedLoader)
        if not isinstance(root, yaml.MappingNode):
            raise StudyFileError(f"{path} contains no study; `topictrail study init` writes an example")
        study = Study.model_validate(_convert_node(root, (), line_numbers))
    except yaml.MarkedYAMLError as error:
        raise StudyFileError(f"{path}, {_describe_syntax_error(error)}") from error
    except yaml.YAMLError as error:
        raise StudyFileError(f"{path} is not UTF-8 text; save it as UTF-8") from error
    except ValidationError as error:
        errors = error.errors()
        issues = (_convert_error(details) for details in errors if not _is_secondary_error(details, errors))
        _raise_issues(path, line_numbers, issues)
        raise
    _raise_issues(path, line_numbers, find_issues(study))
    return StudyFile(path, study, line_numbers)


class _DepthLimitedLoader(yaml.BaseLoader):
    """`BaseLoader` leaves every scalar a string, so `no` and `007` are converted only where the schema says so."""

    def fetch_more_tokens(self) -> None:
        if self.flow_level + len(self.indents) > MAX_DEPTH:
            raise yaml.MarkedYAMLError(problem=f"nested over {MAX_DEPTH} levels deep", problem_mark=self.get_mark())
        super().fetch_more_tokens()


def _convert_node(node: yaml.Node, key_path: KeyPath, line_numbers: dict[KeyPath, int]) -> object:
    """Convert `node` to lists, dictionaries and strings, and add the line of each key path to `line_numbers`."""
    line_numbers.setdefault(key_path, node.start_mark.line + 1)
    if len(line_numbers) > MAX_VALUE_COUNT or len(key_path) > MAX_DEPTH:
        raise _build_yaml_error(node, f"a study has at most {MAX_VALUE_COUNT:,} values, nested {MAX_DEPTH} levels deep")
    if isinstance(node, yaml.SequenceNode):
        return [_convert_node(entry, (*key_path, index), line_numbers) for index, entry in enumerate(node.value)]
    if not isinstance(node, yaml.MappingNode):
        return node.value
    mapping = {}
    for key_node, value_node in node.value:
        if not isinstance(key := normalize_keyword(key_node.value), str):
            raise _build_yaml_error(key_node, "text that starts with a bracket needs quotes")
        if (*key_path, key) in line_numbers:
            raise _build_yaml_error(key_node, f"{key} is also given on line {line_numbers[*key_path, key]}")
        line_numbers[*key_path, key] = key_node.start_mark.line + 1
        is_null = value_node.value == "" or (value_node.value in ("null", "~") and value_node.style is None)
        if not is_null:
            mapping[key] = _convert_node(value_node, (*key_path, key), line_numbers)
    return mapping


def _build_yaml_error(node: yaml.Node, message: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=message, problem_mark=node.start_mark)


def _describe_syntax_error(error: yaml.MarkedYAMLError) -> str:
    message = str(error.problem)
    if "mapping values are not allowed" in message:
        message = "unexpected colon: check the indentation, quote text with a colon, and start a title line with #"
    elif "'\\t'" in message:
        message = "indent with spaces, not tabs"
    elif error.context and error.context_mark:
        message += f", {error.context} from line {error.context_mark.line + 1}"
    return f"line {error.problem_mark.line + 1 if error.problem_mark else 1}: {message}"


def _is_secondary_error(details: ErrorDetails, errors: list[ErrorDetails]) -> bool:
    """Pydantic also reports a list as too short if all of its entries are invalid."""
    location = details["loc"]
    return details["type"] == "too_short" and any(
        other["loc"][: len(location)] == location != other["loc"] for other in errors
    )


def _convert_error(details: ErrorDetails) -> ValidationIssue:
    key_path = tuple(part for part in details["loc"] if part != "[key]")
    if details["type"] == "extra_forbidden":
        return key_path, "unknown key" + format_suggestion(str(key_path[-1]), KNOWN_KEYS - {key_path[-1]})
    message = details["msg"].removeprefix("Value error, ").replace("Input should", "it should").replace("Tuple", "it")
    message = message.partition(", unable")[0].replace(" after validation", "")
    return key_path, MESSAGE_BY_ERROR_TYPE.get(details["type"], message)


def _raise_issues(path: Path, line_numbers: dict[KeyPath, int], issues: Iterable[ValidationIssue]) -> None:
    def find_line_number(key_path: KeyPath) -> int:
        return line_numbers.get(key_path) or find_line_number(key_path[:-1])

    def get_last_key(key_path: KeyPath) -> str:
        return next(part for part in reversed(key_path) if isinstance(part, str))

    if errors := sorted({(find_line_number(key_path), get_last_key(key_path), text) for key_path, text in issues}):
        raise StudyFileError("\n".join(f"{path}, line {line}: {key}: {text}" for line, key, text in errors))
