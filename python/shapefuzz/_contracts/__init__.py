"""Each contract's keywords, with the executor of its C++ properties or its properties in Python."""
