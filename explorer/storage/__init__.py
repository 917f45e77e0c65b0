"""The SQLAlchemy schema, the event store and the migrations."""
