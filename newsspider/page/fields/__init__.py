"""What stands around the text: headline, date, source and authors; and the language."""
