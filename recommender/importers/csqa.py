"""Importer for CSQA (Saha et al., 2018): question answering over Wikidata, one dialogue in each JSON or CSV file."""

import ast
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, StringConstraints, TypeAdapter, model_validator

from kg_cache.rdf.namespaces import WD, WDT
from recommender.importers.corpus import Corpus
from recommender.importers.input_files import ImportFileError, InputFile, read_input_files, translate_validation_error

REQUIRED_COLUMNS = ("speaker", "question_type", "entities_in_utterance", "relations")
CSV_DELIMITERS = ",;\t"


def _parse_labels_by_id(value: Any) -> Any:
    """Convert a JSON list of ids, or a CSV cell with a Python list or dictionary, to a dictionary from id to label."""
    if isinstance(value, str):
        try:
            value = ast.literal_eval(value)
        except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            raise ValueError(f"expected a list or a dictionary of ids, not {value[:40]!r}") from None
    return {str(wikidata_id): "" for wikidata_id in value} if isinstance(value, list) else value


WikidataItemId = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^Q[0-9]+$")]
WikidataPropertyId = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^P[0-9]+$")]


class CsqaTurn(BaseModel):
    """One question or answer. The field names are CSQA's."""

    speaker: Annotated[Literal["USER", "SYSTEM"], BeforeValidator(lambda value: str(value).upper())]
    question_type: str = ""
    utterance: str | float = ""
    entities_in_utterance: Annotated[dict[WikidataItemId, str], BeforeValidator(_parse_labels_by_id)] = {}
    relations: Annotated[dict[WikidataPropertyId, str], BeforeValidator(_parse_labels_by_id)] = {}
    query: str | list[str] = Field(default="", validation_alias=AliasChoices("sparql_query", "active_set"))

    @model_validator(mode="before")
    @classmethod
    def _normalize_fields(cls, fields: Any) -> Any:
        """Normalize keys and text values, and drop empty values so that their defaults apply."""
        if not isinstance(fields, dict):
            return fields
        values = {key: _normalize_text(value) if isinstance(value, str) else value for key, value in fields.items()}
        return {_normalize_column_name(key): value for key, value in values.items() if key and value}


DIALOGUE_ADAPTER = TypeAdapter(list[CsqaTurn])


def read_csqa(paths: Iterable[Path]) -> Corpus:
    """Read one session from each dialogue file.

    As in section V-B of the paper, only simple questions are used. A question's single entity is the core, and its
    answers are the clicks.

    Raises:
        ImportFileError: If a file is unreadable or is not a CSQA dialogue.
    """
    corpus = Corpus()
    for file in read_input_files(paths, (".json", ".csv")):
        turns = _parse_csv_turns(file) if file.name.lower().endswith(".csv") else _parse_json_turns(file)
        corpus.add_dialogue(file.stem, _extract_clicks(corpus, turns))
    return corpus


def _extract_clicks(corpus: Corpus, turns: list[CsqaTurn]) -> Iterator[tuple[str, str]]:
    """Yield the (core, answer) IRIs of each simple question, and add its triples and labels to `corpus`."""
    relations: dict[str, str] = {}
    for question, answer in pairwise(turns):
        if (question.speaker, answer.speaker) != ("USER", "SYSTEM"):
            continue
        # An elliptical question ("And what about …?") inherits the relation of the previous question.
        relations = question.relations or relations
        is_simple = question.question_type.lower().startswith("simple question")
        is_clarification = str(answer.utterance).lower().startswith("did you mean")
        if not is_simple or is_clarification or len(question.entities_in_utterance) != 1 or len(relations) != 1:
            continue
        (core,), (relation,) = question.entities_in_utterance, relations
        entities = question.entities_in_utterance | answer.entities_in_utterance
        for namespace, labels in ((WD, entities), (WDT, relations)):
            corpus.labels.update({namespace + wikidata_id: label for wikidata_id, label in labels.items() if label})
        core_is_object = re.search(rf"{relation}[ ,]+(wd:)?{core}\b", str(answer.query))
        for entity in answer.entities_in_utterance:
            head, tail = (entity, core) if core_is_object else (core, entity)
            corpus.triples.add((WD + head, WDT + relation, WD + tail))
            yield WD + core, WD + entity


def _parse_json_turns(file: InputFile) -> list[CsqaTurn]:
    with translate_validation_error("a CSQA dialogue", file.name):
        return DIALOGUE_ADAPTER.validate_json(file.text)


def _parse_csv_turns(file: InputFile) -> list[CsqaTurn]:
    turns = []
    rows = _read_csv_rows(file)
    _, header = next(rows, (1, []))
    columns = list(map(_normalize_column_name, header))
    if missing_columns := [name for name in REQUIRED_COLUMNS if name not in columns]:
        raise ImportFileError(
            f"{file.name}: the first line lacks {', '.join(missing_columns)}; it must be the row of column names"
        )
    for line_number, cells in rows:
        location = f"{file.name}, line {line_number}"
        if any(cells[len(columns) :]):
            raise ImportFileError(
                f"{location} has {len(cells)} cells, and the header has {len(columns)}; "
                "put double quotes around each cell that contains the delimiter"
            )
        with translate_validation_error("a CSQA turn", location):
            turns.append(CsqaTurn.model_validate(dict(zip(columns, cells, strict=False))))
    return turns


def _read_csv_rows(file: InputFile) -> Iterator[tuple[int, list[str]]]:
    """Yield the first line number and the cells of each row that is not blank."""
    # A cell that lists every answer can exceed the csv module's default limit.
    csv.field_size_limit(max(csv.field_size_limit(), len(file.text)))
    delimiter = max(CSV_DELIMITERS, key=file.text.lstrip().partition("\n")[0].count)
    # Without `strict`, an unclosed quote would turn the rest of the file into one cell.
    lines = (line.rstrip(" \n") + "\n" for line in io.StringIO(file.text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    line_number = 1
    try:
        for cells in reader:
            if any(map(str.strip, cells)):
                yield line_number, cells
            line_number = reader.line_num + 1
    except csv.Error as error:
        raise ImportFileError(
            f"{file.name}, line {line_number} is not valid CSV: {error}; check the double quotes in this row"
        ) from error


def _normalize_text(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).split())


def _normalize_column_name(name: str) -> str:
    return re.sub(r"[- ]", "_", name.strip().lower())
