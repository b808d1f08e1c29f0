"""What a step means in its context. Names are resolved here, and `syntax.elaboration` makes the terms."""
