import spacy

from spacy_nested.tokenizing import tokenize


def test_the_tokenizer_never_meets_a_long_run_without_white_space():
    nlp = spacy.blank("en")
    search, lengths = nlp.tokenizer.suffix_search, []
    nlp.tokenizer.suffix_search = lambda text: lengths.append(len(text)) or search(text)
    text = "See " + "😀" * 600 + " and " + "Ann,Bob," * 100 + " now"
    lengths.clear()
    doc = tokenize(nlp, text)
    assert max(lengths) == 50 - 1
    assert [token.text for token in doc] == [
        "See",
        *"😀" * 600,
        "and",
        *["Ann", ",", "Bob", ","] * 100,
        "now",
    ]
    assert doc.text == text
