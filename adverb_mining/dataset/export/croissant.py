"""Croissant 1.0 metadata for the files of a Hugging Face export."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import quote

import pyarrow as pa

from adverb_mining.dataset.export.huggingface import DataFile
from adverb_mining.schema import ANNOTATIONS

_TYPES = {pa.string(): "sc:Text", pa.float64(): "sc:Float", pa.int32(): "sc:Integer"}
_PARQUET = "application/x-parquet"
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


def croissant(files: list[DataFile], labels: Mapping[str, list[str]], credits: list[str]) -> dict[str, Any]:
    return {
        "@context": _CONTEXT,
        "@type": "sc:Dataset",
        "conformsTo": "http://mlcommons.org/croissant/1.0",
        "name": "adverb-annotations",
        "description": "Actions and how they are done, mined from video captions. " + ". ".join(credits) + ".",
        "version": "1.0.0",
        "license": "other",
        "citeAs": 'Doughty and Snoek, "How Do You Do It?", CVPR 2022',
        "distribution": [
            {
                "@type": "cr:FileObject",
                "@id": quote(file.path),
                "contentUrl": file.path,
                "encodingFormat": _PARQUET,
                "sha256": file.sha256,
            }
            for file in files
        ],
        "recordSet": [
            *(_records(file, labels) for file in files),
            *(_classes(*entry) for entry in labels.items()),
        ],
    }


def _records(file: DataFile, labels: Mapping[str, list[str]]) -> dict[str, Any]:
    name = quote(f"{file.config}_{file.part}")
    fields = [
        {
            "@type": "cr:Field",
            "@id": f"{name}/{column.name}",
            "dataType": "sc:Integer" if column.name in labels else _TYPES[column.type],
            "source": {"fileObject": {"@id": quote(file.path)}, "extract": {"column": column.name}},
        }
        | ({"description": f"An id of the record set {column.name}."} if column.name in labels else {})
        for column in ANNOTATIONS
    ]
    return {"@type": "cr:RecordSet", "@id": name, "key": {"@id": f"{name}/row_id"}, "field": fields}


def _classes(column: str, names: list[str]) -> dict[str, Any]:
    kinds = {f"{column}/id": "sc:Integer", f"{column}/name": "sc:Text"}
    return {
        "@type": "cr:RecordSet",
        "@id": column,
        "key": {"@id": f"{column}/id"},
        "field": [{"@type": "cr:Field", "@id": field, "dataType": kind} for field, kind in kinds.items()],
        "data": [dict(zip(kinds, entry, strict=True)) for entry in enumerate(names)],
    }
