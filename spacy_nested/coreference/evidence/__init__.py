"""What the text says of mentions and their candidates, as arrays. Needs no torch or parse."""
