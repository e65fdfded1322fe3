"""`check_dataset`: real items, where the rest of the package generates them."""
