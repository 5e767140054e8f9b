"""Running a pipeline over a stream of texts of any length, and writing what it finds."""
