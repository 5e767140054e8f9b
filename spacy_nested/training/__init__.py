"""What `spacy train` and the project's workflows use: readers, the tokenizer, and steps."""
