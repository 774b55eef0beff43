"""What knots and words both stand on: the compiler, random streams and threads."""
