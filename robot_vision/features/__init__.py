"""Numbers that describe a picture: grey, HOG, colour, texture."""
