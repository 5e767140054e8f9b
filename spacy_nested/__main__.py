from spacy_nested.cli import main

if __name__ == "__main__":
    main()
