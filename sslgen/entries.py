"""The notebook output through which a chapter hands its results to the book's builder."""

from typing import Any

MIME_TYPE = "application/vnd.sslgen+json"

# Its "kind" is prose, figure, table, check, claim, self-check or notebook-only.
Entry = dict[str, Any]
