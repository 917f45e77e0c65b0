"""Events, session state and validation, independent of the database and HTTP."""
