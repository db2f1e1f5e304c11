doc: Nothing else.
