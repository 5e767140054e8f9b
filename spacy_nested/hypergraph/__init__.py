"""Spans to arcs and back, and losses over arcs. Arrays only."""
