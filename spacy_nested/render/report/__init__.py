"""The report: who and what the whole input names, with the sentence behind each claim."""

from spacy_nested.render.report.documents import ReportDocument, encode_document
from spacy_nested.render.report.writing import write_report

__all__ = ["ReportDocument", "encode_document", "write_report"]
