"""What each document says about its named entities, and those entities joined across documents."""
