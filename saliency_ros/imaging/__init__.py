"""Pictures: their encodings, files and geometry, and the working frame made from them."""
