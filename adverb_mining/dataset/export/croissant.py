"""Croissant 1.0 metadata for the files of a Hugging Face export."""

from datetime import date
from typing import Any
from urllib.parse import quote

from adverb_mining.dataset.export.column_types import MISSING_VALUES, type_names
from adverb_mining.dataset.export.data_files import ClassNames, DataFile
from adverb_mining.dataset.export.licences import Licence
from adverb_mining.dataset.export.publication import Publication

_PARQUET = "application/x-parquet"
# Croissant requires a page and a creator. The card's relative address is true wherever the folder goes.
_CARD_ADDRESS = "README.md"
_NO_CREATOR = "Not stated"
_TERMS = [
    "annotation", "citeAs", "column", "containedIn", "equivalentProperty", "extract", "field", "fileObject",
    "fileProperty", "fileSet", "format", "includes", "isLiveDataset", "jsonPath", "key", "md5", "parentField", "path",
    "recordSet", "references", "regex", "repeated", "replace", "samplingRate", "separator", "source", "subField",
    "transform",
]  # fmt: skip
_CONTEXT = {
    "@language": "en",
    "@vocab": "https://schema.org/",
    "sc": "https://schema.org/",
    "cr": "http://mlcommons.org/croissant/",
    "rai": "http://mlcommons.org/croissant/RAI/",
    "dct": "http://purl.org/dc/terms/",
    "conformsTo": "dct:conformsTo",
    "data": {"@id": "cr:data", "@type": "@json"},
    "examples": {"@id": "cr:examples", "@type": "@json"},
    "dataType": {"@id": "cr:dataType", "@type": "@vocab"},
} | {term: f"cr:{term}" for term in _TERMS}


def croissant_metadata(
    files: list[DataFile], classes: ClassNames, credits: list[str], licence: Licence, publication: Publication
) -> dict[str, Any]:
    """Return the content of croissant.json.

    Args:
        files: The export's files. Each gets a record set.
        classes: The classes of each label column, which get a record set too.
        credits: Whose work each corpus is.
        licence: The export's licence.
        publication: What the user said of its page, its creators and its date.
    """
    record_sets = [_file_records(file, classes) for file in files]
    for column, names in classes.items():
        record_sets.append(_class_records(column, names))
    description = ". ".join(["Actions and how they are done, mined from video captions", *credits, MISSING_VALUES])
    creators = publication.creators or (_NO_CREATOR,)
    day = publication.day or date.today()
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": "adverb-annotations",
        "description": description,
        "version": "1.0.0",
        "url": publication.url or _CARD_ADDRESS,
        "creator": [_creator(name) for name in creators],
        "datePublished": day.isoformat(),
        "license": licence.address,
        "citeAs": 'Doughty and Snoek, "How Do You Do It?", CVPR 2022',
        "distribution": [_file_object(file) for file in files],
        "recordSet": record_sets,
    }


def _creator(name: str) -> dict[str, str]:
    """As in BibTeX, a name in braces is an organisation's."""
    if name.startswith("{") and name.endswith("}"):
        return {"@type": "sc:Organization", "name": name[1:-1]}
    return {"@type": "sc:Person", "name": name}


def _file_object(file: DataFile) -> dict[str, Any]:
    return {
        "@type": "cr:FileObject",
        "@id": quote(file.path),
        "contentUrl": file.path,
        "encodingFormat": _PARQUET,
        "sha256": file.sha256,
    }


def _file_records(file: DataFile, classes: ClassNames) -> dict[str, Any]:
    name = quote(f"{file.config}_{file.part}")
    fields = []
    for column in file.schema:
        field = _field(f"{name}/{column.name}", type_names(column.type).croissant)
        field["source"] = {"fileObject": {"@id": quote(file.path)}, "extract": {"column": column.name}}
        if column.name in classes:
            field["description"] = f"An id of the record set {column.name}."
        fields.append(field)
    return {"@type": "cr:RecordSet", "@id": name, "key": {"@id": f"{name}/row_id"}, "field": fields}


def _class_records(column: str, names: list[str]) -> dict[str, Any]:
    id_field = f"{column}/id"
    name_field = f"{column}/name"
    return {
        "@type": "cr:RecordSet",
        "@id": column,
        "key": {"@id": id_field},
        "field": [_field(id_field, "sc:Integer"), _field(name_field, "sc:Text")],
        "data": [{id_field: number, name_field: name} for number, name in enumerate(names)],
    }


def _field(field_id: str, data_type: str) -> dict[str, Any]:
    return {"@type": "cr:Field", "@id": field_id, "dataType": data_type}
